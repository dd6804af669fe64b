"""Secrets that their name gives away: `DB_PASSWORD=…`, `"api_key": "…"`, `--token …`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sessionbrowser.base.redaction.names import (
    STEMS,
    Sensitivity,
    is_secret,
    kind_of,
    looks_random,
    sensitivity,
)
from sessionbrowser.base.redaction.places import MARGIN
from sessionbrowser.base.redaction.secret import Secret

Span = tuple[int, int]

SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey|bot) +")
_AFTER_STEM = (
    r"(?P<tail>[\w-]{0,40}+)(?P<sign>"
    # The name is itself a value, and the secret stands under `value`: Kubernetes, Terraform, XML.
    r"""(?P<pair>\\?["']?,?(?:[ \t]{1,80}+#[^\n]{0,200}+)?"""
    # Between them, the margins of a diff, a comment, or grep's and other numbered lines.
    r"""(?:\s|\\n|[-+#]|\d{1,7}[\t:|-]|(?<=\n)(?!value)[\w./-]{1,200}[:-](?=\d{1,7}[:-]|\s)){0,80}+"""
    r"""\\?["']?(?:parameter)?value\\?["']? {0,20}[:=]"""
    r"|</(?:key|name)>\s{0,80}+<(?:string|value)>)"
    r"""|(?:\\{0,3}["'`]\]?|\*\*)?[ \t]{0,40}+"""
    r"(?::[ ]?(?:str|string|&str)[ ]?=|:=|\?=|:-|=>|=(?![=~])|:(?!:)|\|(?= \S++ ++\|))(?:\*\*(?= ))?"
    r"""|["'],(?= ?["'])|>(?=[^<\n]{1,200}</)| is(?= )|(?=[ \t]))[ \t]{0,40}+"""
)
_NAME_START = re.compile(r"[A-Za-z0-9_-]*+")
_QUOTED = re.compile(r"""[bru]?(\\{0,3}(?:"{3}|["'`]))((?:(?!\1)(?:\\.|[^\n])){0,4000}+)""")
_BARE = re.compile(r"""(?:[^\s"'`\\<,;&]|[,;&<](?![\s"'/]|$|&|[\w .-]{1,30}=))++""")
_SHELL_WORD = re.compile(r"""(?:[^\s"'`\\<,;&]|[,;&<](?![\s"'/&]|$)(?!(?<=[,;])\w{1,30}=))++""")
_COOKIES = re.compile(r"""[\w.-]{1,100}=[^\n"'\\]{8,}+""")
_SETTER = re.compile(r"(?:\bENV|\bsetx?(?: -[a-z]{1,3})?|\bsetenv|\bconfig(?: --\w++)?) (?:\S*[.:])?$")
_LINE_START = re.compile(rf"(?:^|\n|\\n)(?:[\w./-]++:)?{MARGIN}[ \t]*+(?:[-#] |export |ENV )?[\w.]*+$")
_REST_OF_LINE = re.compile(r"(?:(?!\\[nr]|[ \t]++#)[^\r\n]){1,200}+(?=$|[\r\n \t]|\\[nr])")
_BLOCK = re.compile(rf"[|>][-+]?\r?\n{MARGIN}( ++)(\S.*+(?:\n{MARGIN}\1.*+)*+)")
_LINE_END = re.compile(r"""[ \t]*+(?:$|[\r\n#"'<|]|\\n|[;&]\w)""")

_WORD = r"[A-Za-z_$]++(?:\d{1,4}+[A-Za-z_]*+)?"  # An identifier that a person made up.
_CODE = re.compile(
    rf"[!&*@]?{_WORD}(?:(?:\??\.|::|->){_WORD})*+[(\[<]"  # A call, an index or a generic type.
    rf"|{_WORD}(?:(?:\??\.|::|->){_WORD})++[!?:.]?$|[(\[{{|>]|\.{{0,2}}/[\w./-]*+$|~/"
)
_NEVER_CODE = re.compile(r"[)\]}][A-Za-z0-9@#$%^]|^[^(\[{]*+[(\[{][^)\]}]*[@#^]")
_SURELY_CODE = re.compile(
    r"""(?:self|process|os|settings|config|env)\.|[\w.]++[(\[](?:["')]|.*,$)|[.~]?/\w*+/"""
)
_TYPES = re.compile(
    r"(?i)&?(?:(?:secret)?(?:str|bytes)|bool(?:ean)?|number|int|any|text|unknown|await|new)\W?$"
)
# What shows that the words after a value are no part of it: a command, or else code or a sentence.
_COMMAND = re.compile(
    r"\s(?:--?\w|\w++=|[|&]{2}|[|<>\\]++(?:\s|$)|\.?/)|; "
    r"|\s(?:psql|pg_\w++|mysql|docker|npm|npx|yarn|node|python3?|pytest|make|go|cargo|bash|sh|uv)\b"
)
_PROSE = re.compile(
    r"\s(?:[=?+*/]++(?:\s|$)|\([^)]*+\)$)|[,;:.{(\[\\]$|, |^![a-z]++ |(?<!\S)(?i:the|an?|to|for|of|is|if"
    r"|or|in|as|be|it|not|from|with|when|then|used?|optional|required|await|new|passwords?)(?!\S)"
)
# After "password" and a space, digits mark a value, unless they end a term or a word in mid-sentence.
_SPOKEN_PASSWORD = re.compile(
    r"""(?i)(?:(?:was|to|[057]) )?["'`]?"""
    r"""(?!(?:sha|md|aes|rsa|utf|base|argon|pbkdf|u?int|oauth|v)\d)(?=[a-z][\w!@#$%^&*+]{5})"""
    r"""(?=[a-z!@#$%^&*+]{1,40}+\d(?:[a-z\d!@#$%^&*+]|[.,"'`]|[ \t]*+(?:$|[\r\n])))"""
    r"""([a-z\d!@#$%^&*+]{6,64}+)(?=$|[\s,;)"'`…]|\.(?!\w))"""
)
_REPLACED_VALUE = re.compile(r"""[^\n]{0,4000}+\n\+[ \t]*+["']?value["']? *+[:=][ \t]*+""")  # In a diff.
_NEXT_LINE = re.compile(rf"""\r?\n{MARGIN}[ \t]++["']?([^\s"':]++)["']?,?(?=\r?\n|$)""")


class _Assignment(NamedTuple):
    name: str
    sign: str  # Empty where only a space follows the name.
    before: str  # Some of the text in front of the name.
    at: int  # Where the value starts.
    is_tight: bool  # Written as a shell, a URL or XML has it, where a bare word is no variable.


@cache
def _after(stem: str) -> re.Pattern[str]:
    return re.compile(stem + _AFTER_STEM, re.ASCII)


def assigned_secrets(text: str) -> Iterator[Secret]:
    text = text.replace("：", ":")  # As typed among Chinese or Japanese.
    # Unlike `text.lower()`, this keeps every offset. An arrow follows a line's number.
    lowered = text.replace("→", "\t").encode("ascii", "replace").lower().decode()
    for stem in [stem for stem in (*STEMS, "cookie", "sig") if stem in lowered]:
        done = 0
        for found in _after(stem).finditer(lowered):
            if found.start() >= done and (assignment := _assignment(text, found)):
                span, done = _value(text, assignment)
                spans = [span]
                if found["pair"] and (new := _REPLACED_VALUE.match(text, assignment.at)):
                    spans.append(_value(text, assignment._replace(at=new.end()))[0])
                yield from (Secret(*span, kind_of(assignment.name)) for span in spans if span)


def _assignment(text: str, found: re.Match[str]) -> _Assignment | None:
    head = _NAME_START.match(text[max(0, found.start() - 60) : found.start()][::-1])
    start = found.start() - (head.end() if head else 0)
    start += text[start - 1 : start + 1] in ("\\n", "\\t")
    name, before = text[start : found.end("tail")], text[max(0, start - 80) : start]
    sign, at = found["sign"], found.end()
    if found["pair"]:
        return _Assignment(name, ">" if sign.endswith(">") else ":", sign * ("," in sign), at, is_tight=True)
    if not sign:
        is_set = name.startswith("--") or _SETTER.search(before)
        is_sql = name == "PASSWORD" and text.startswith(("'", '"'), at)
        is_prose = _PROSE.match(text, at) or text.startswith(
            ("-", "requires ", "option", "flag", "argument"), at
        )
        return _Assignment(name, sign, before, at, is_tight=bool(is_sql or (is_set and not is_prose)))
    if sign.endswith(","):  # Arguments: `define("API_KEY", …)`, `["--token", …]`.
        is_lookup = before.endswith(("('", '("')) and (
            name.isupper() or "-" in name or "env" in before[-24:].lower()
        )
        if not name.startswith("--") and not is_lookup:
            return None
    is_shell = name.isupper() or name.startswith("--") or before.endswith(("?", "&"))
    is_tight = sign == ">" or (is_shell and sign in ("=", ":-") and text[at - 1] != " ")
    return _Assignment(name, sign, before, at, is_tight)


def _value(text: str, assignment: _Assignment) -> tuple[Span | None, int]:
    """The secret that is assigned here, if it is one, and how far that took reading."""
    name, sign, before, at, _ = assignment
    lowered, level = name.lower(), sensitivity(name)
    if before.endswith(("?", "&")) and (lowered in ("key", "sig") or lowered.endswith("signature")):
        level = "maybe"
    if not level and lowered not in ("cookie", "set-cookie"):
        return None, at
    quoted = _QUOTED.match(text, at)
    start = quoted.start(2) if quoted else at
    if not level:
        cookies = _COOKIES.match(text, start)
        return (cookies.span(), cookies.end()) if cookies and ":" in sign else (None, at)
    if sign.endswith("|"):  # A table's row may as well be its heading.
        level = "likely"
    if not sign and not assignment.is_tight:  # Only a space lies between: "API_KEY 9f86d0…".
        return _value_after_space(text, assignment, level), at
    if sign.endswith(":") and level != "maybe" and (below := _NEXT_LINE.match(text, at)):
        return (below.span(1) if is_secret(below[1], "likely") and not _CODE.match(below[1]) else None), at
    if scheme := SCHEME.match(text, start):
        return _bare_value(text, assignment._replace(at=scheme.end(), is_tight=True), "secret")
    if quoted:
        closed = text.startswith(quoted[1], quoted.end())
        # In `input("Password: ")` the quote ends a string, and what follows it is code.
        opens = not re.match(r"\s|[),;](?:\s|$|[),;.])", quoted[2]) and (closed or " " not in quoted[2])
        return (quoted.span(2) if opens and is_secret(quoted[2], level) else None), at
    if sign == ":" and (block := _BLOCK.match(text, at)):
        is_one = is_secret(block[2].partition("\n")[0], level) and level != "maybe"
        return (block.span(2) if is_one else None), block.end() if is_one else at
    is_free_text = level == "password" or (level == "secret" and assignment.is_tight and "SECRET" in name)
    if is_free_text and (span := _whole_password(text, assignment)):
        return span, at
    return _bare_value(text, assignment, level)


def _value_after_space(text: str, assignment: _Assignment, level: Sensitivity) -> Span | None:
    is_sought = re.search(r"\b(?:grep|rg) [^\n|]*+$", assignment.before)  # Then a file's name follows.
    if level == "password" and not is_sought and (spoken := _SPOKEN_PASSWORD.match(text, assignment.at)):
        return spoken.span(1)
    word = _BARE.match(text, assignment.at)
    is_one = level in ("password", "secret") and word and word[0].isalnum() and len(word[0]) >= 12
    return word.span() if word and is_one and looks_random(word[0]) else None


def _whole_password(text: str, assignment: _Assignment) -> Span | None:
    """On a line of its own in a settings file, a password may hold anything: brackets, `&`, spaces."""
    _, sign, before, at, is_tight = assignment
    if sign == ">":
        value = text[at : at + 200].partition("</")[0]
    elif is_tight and sign == "=" and before.endswith(("'", '"')):  # -e 'DB_PASSWORD=…'
        value = text[at : at + 200].partition(before[-1])[0].partition("\n")[0]
    elif (
        sign.strip() in ("=", ":") and _LINE_START.search(before) and (line := _REST_OF_LINE.match(text, at))
    ):
        value = line[0].rstrip()
    else:
        return None
    is_more = " " in value and (_COMMAND.search(value) or (not is_tight and _PROSE.search(value)))
    if not is_secret(value, "password") or _TYPES.match(value.partition(" ")[0]) or _SURELY_CODE.match(value):
        return None
    if is_more or re.search(r"""["'`][,)}\]]*+$|;[\w ]++=""", value):
        return None
    is_spaced = sign.endswith("=") and text[at - 1] == " "
    if _CODE.match(value) and not is_tight and not _NEVER_CODE.search(value):
        is_odd_call = not is_spaced and re.fullmatch(r"(?=.*\d)\w*+[(\[][^\s.,]*[^\s,;]", value)
        return (at, at + len(value)) if is_odd_call else None
    is_plain = re.fullmatch(r"[\w.]++[!?]?[,;)]*+", value)  # It may be a variable.
    return None if is_plain else (at, at + len(value))


def _bare_value(text: str, assignment: _Assignment, level: Sensitivity) -> tuple[Span | None, int]:
    name, sign, before, at, is_tight = assignment
    is_in_shell = is_tight and name.isupper() and not before.endswith(("?", "&"))
    if not (bare := (_SHELL_WORD if is_in_shell else _BARE).match(text, at)):
        return None, at
    value = _without_closers(bare[0])
    is_one = is_secret(value, level) and not _TYPES.match(value) and not bare[0].endswith("...")
    if is_one and _CODE.match(value) and not _NEVER_CODE.search(value):
        is_one = is_tight and not _SURELY_CODE.match(text[at : bare.end() + 1]) and value[0] not in "([{|>"
    elif is_one and not is_tight and re.fullmatch(rf"{_WORD}[!?]?", value) and not looks_random(value):
        # A bare word is as likely a variable or prose, unless it is all that the setting holds.
        is_declared = re.search(r"\b(?:const|let|var) $|(?:self|this)\.$", before)
        letters = value.rstrip("0123456789").lower()
        is_variable = is_declared or letters in name.lower() or ("_" in value and "=" in sign)
        is_variable = is_variable or (value.lower() != value and sensitivity(value) is not None)
        is_all = _LINE_END.match(text, bare.end()) and value == bare[0] and len(value) >= 6 and sign != " is"
        is_one = not is_variable and bool(is_all or re.search(r"\d", value))
    return ((at, at + len(value)) if is_one else None), bare.end() if len(value) > 200 else at


def _without_closers(value: str) -> str:
    """Without the full stop or the brackets that close what the value stands in."""
    value = value.rstrip(".:")
    while value.endswith((")", "]", "}")) and len(value) < 400:
        if value.count("([{"[")]}".index(value[-1])]) >= value.count(value[-1]):
            break
        value = value[:-1].rstrip(".:")
    return value
