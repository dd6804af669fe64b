"""Finding secrets in text, and replacing them.

Redact before cutting or shortening: half a secret may no longer look like one. Every pattern starts
with a literal, which the regex engine finds quickly, and none can backtrack far, so time is linear.
Most are compiled only once a text holds that literal, which spares a hook the time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from sessionbrowser.base import limits
from sessionbrowser.base.text import clean

MARK = "[REDACTED]"

Span = tuple[int, int]
# password: any literal. secret: any literal that is not very short. maybe: only one that looks random.
Sensitivity = Literal["password", "secret", "maybe"]


class Redactor:
    """Replaces secrets with `[REDACTED]`. `count` is how many it has replaced so far."""

    def __init__(self) -> None:
        self.count = 0

    def text(self, text: str) -> str:
        # A colour code can stand inside a secret, and cleaning would join the halves again.
        if _INVISIBLE.search(text) and (spans := find_secrets(plain := clean(text))):
            return self._replace(plain, spans)
        return self._replace(text, find_secrets(text))

    def value(self, value: Any) -> Any:
        """A copy of JSON-like data: keys and texts are redacted, as is what a key like `password` holds."""
        return self._value(value, "", 0)

    def _replace(self, text: str, spans: list[Span]) -> str:
        parts, done = list[str](), 0
        for start, end in spans:
            parts += text[done:start], MARK
            done = end
        self.count += len(spans)
        return "".join(parts) + text[done:] if spans else text

    def _value(self, value: Any, name: str, depth: int) -> Any:
        if isinstance(value, dict | list | tuple) and depth >= limits.NESTING_DEPTH:
            return f"[nested deeper than the limit of {limits.NESTING_DEPTH}]"
        if isinstance(value, dict):
            copy: dict[Any, Any] = {}
            for key, item in value.items():
                label = value.get("name", "") if key == "value" else key  # {"name": …, "value": …}
                shown = self.text(key) if isinstance(key, str) else key
                shown = f"{shown} {len(copy) + 1}" if shown in copy else shown
                copy[shown] = self._value(item, label if isinstance(label, str) else "", depth + 1)
            return copy
        if isinstance(value, list | tuple):
            flags = (item if isinstance(item, str) and item.startswith("--") else name for item in value)
            names = [name, *flags]  # In a command's arguments, a flag names what follows it.
            return [self._value(item, label, depth + 1) for item, label in zip(value, names, strict=False)]
        if type(value) in (str, int) and (level := _sensitivity(name[-80:])):
            text = str(value)
            if _is_secret(text, level) and not _SCHEME.match(text) and not text.startswith("--"):
                return self._replace(text, [(0, len(text))])
        if not isinstance(value, str):
            return value
        if name.lower().endswith(("authorization", "cookie")):
            return self.text(f"{name}: {value}")[len(name) + 2 :]
        return self.text(value)


def find_secrets(text: str) -> list[Span]:
    """Where the secrets are, in order and without overlaps."""
    if len(text) < 8:
        return []
    merged: list[Span] = []
    for start, end in sorted((*_keys(text), *_private_keys(text), *_in_context(text), *_assigned(text))):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


_pattern = cache(re.compile)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


# Keys that their shape gives away


@cache
def _word(prefix: str, rest: str) -> re.Pattern[str]:
    """`prefix` at the start of a word, which an escape such as `\\n` or `%3D` also begins."""
    start = re.escape(prefix)
    before = rf"(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start})"
    return re.compile(f"{start}(?:{before})(?:{rest})", re.ASCII)


def _run(least: int, characters: str = r"\w-") -> str:
    """At least so many characters, or fewer before the ellipsis of a title that was cut short."""
    return rf"(?:[{characters}]{{{least},}}+|[{characters}]{{4,}}+(?=…))"


_ALNUM = "A-Za-z0-9"
_KEY_SHAPES = {
    "sk-": rf"(?:ant|proj|or|svcacct|admin)-{_run(8)}|{_run(16)}",  # OpenAI, Anthropic and others
    "sk_": rf"(?:live|test)_{_run(10, _ALNUM)}|{_run(32, _ALNUM)}",  # Stripe, ElevenLabs
    "rk_": rf"(?:live|test)_{_run(10, _ALNUM)}",
    "whsec_": _run(20, _ALNUM + "+/="),
    "gh": rf"[pousr]_{_run(20, _ALNUM)}",
    "github_pat_": _run(20),
    "gl": rf"(?:pat|rt|dt|ptt)-{_run(20)}",
    "AKIA": _run(16, "A-Z0-9"),
    "ASIA": r"[A-Z0-9]{16}\b",
    "AIza": _run(30),
    "ya29.": _run(20, r"\w.-"),
    "GOCSPX-": _run(20),
    "xox": rf"[abeoprs]-{_run(10)}",
    "xapp-": rf"\d-{_run(10)}",
    "xai-": _run(32, _ALNUM),
    "nvapi-": _run(20),
    "hf_": _run(30, _ALNUM),
    "gsk_": _run(30, _ALNUM),
    "r8_": _run(30, _ALNUM),
    "pplx-": _run(30, _ALNUM),
    "npm_": _run(30, _ALNUM),
    "pypi-": rf"Ag{_run(30)}",
    "SG.": r"[\w-]{16,32}\.[\w-]{16,}+",
    "dop_v1_": _run(40),
    "dckr_pat_": _run(20),
    "shp": r"(?:at|ss|ca|pa)_[0-9a-fA-F]{32}",
    "lin_api_": _run(30),
    "AGE-SECRET-KEY-": _run(30),
    "eyJ": r"[\w-]{8,}+(?:\.[\w-]*+){0,4}",  # A JWT, if it has its dots.
}


def _keys(text: str) -> Iterator[Span]:
    for prefix, rest in _KEY_SHAPES.items():
        for found in _word(prefix, rest).finditer(text) if prefix in text else ():
            key = found[0].rstrip(".")
            if key.startswith("eyJ") and "." not in key:
                continue
            if not re.fullmatch(r"[a-z]{1,15}(?:[-_][a-z]{1,15})++", key):  # `sk-fading-circle-dot`
                yield found.start(), found.start() + len(key)


_ARMOUR = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_BODY = re.compile(r"[A-Za-z0-9+/=]{16}")
# A line of a key, perhaps behind a line number, a file name or a header; then a last, shorter one.
_CUT_BODY = re.compile(
    r"(?:(?s:.){0,100}?[A-Za-z0-9+/=]{40,}+)*+"
    r"(?:(?:\\[nr]|[^A-Za-z]){1,16}?[A-Za-z0-9+/=]{8,}+(?! [A-Za-z]))?"
)
_LONGEST_KEY = 20_000


def _private_keys(text: str) -> Iterator[Span]:
    marks = list(_ARMOUR.finditer(text)) if "PRIVATE KEY" in text else []
    for number, mark in enumerate(marks):
        if mark[1] == "BEGIN":
            following = marks[number + 1] if number + 1 < len(marks) else None
            limit = following.start() if following else len(text)
            if following and following[1] == "END" and limit - mark.end() < _LONGEST_KEY:
                body = text[mark.end() : limit]
                if _BODY.search(body) or re.fullmatch(r"(?:\\n|\s)++[\w+/=]{4,}+(?:\\n|\s)*+", body):
                    yield mark.start(), following.end()
            elif (rest := _CUT_BODY.match(text, mark.end(), limit)) and rest[0]:
                yield mark.start(), rest.end()
        else:  # Its beginning may have been cut off.
            floor = max(marks[number - 1].end() if number else 0, mark.start() - _LONGEST_KEY)
            if (rest := _CUT_BODY.match(text[floor : mark.start()][::-1])) and len(rest[0]) > 40:
                yield mark.start() - rest.end(), mark.end()


# Secrets that their place gives away

_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"\\]{1,200}))"""
_SAID = r"""(?: is|\*{0,2}[:：]\*{0,2}) ?["'`]?(?=[\w+/-]{0,60}\d[A-Za-z0-9])([A-Za-z0-9][\w+/=-]{15,}+)"""
# After "is", only a value with a digit: a plain word there is usually prose.
_SAID_IN_CJK = (
    r"""(?: ?[:：=]|[是为為は](?= ?[!-~]{0,60}\d)) ?["'`]?([!#-&*+\--:=?-Z^_a-z~]{6,200}+)(?![(\[])"""
)
_PLACES = (
    ("://", r"""://[^\s:/?#"'<>]{0,100}+:(?!\d{1,5}[/?#…])([^\s"'<>]{1,200})(?:(?<!/)@(?=[\w\[$%{])|…)"""),
    ("://", r"://([A-Za-z0-9_-]{24,200}+)@"),
    ("hooks.slack", r"hooks\.slack\.com/\w{1,20}/([\w/]{20,}+)"),
    ("discord", r"discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{20,}+)"),
    ("api.telegram", r"api\.telegram\.org/bot(\d{1,20}:[\w-]{20,}+)"),
    ("Bearer ", r"Bearer (?=[\w.~+/=-]{0,40}\d)([\w.~+/=-]{12,}+)"),
    ("curl", r"""curl\b[^\n|;]{0,300}? (?:-u|--user)[ =]?["']?[^\s:"']{0,100}+:([^\s"']{1,200})"""),
    ("mysql", rf"mysql(?:dump|admin)? [^\n|;]{{0,200}}?(?<= )-p{_ARGUMENT}"),
    ("sshpass", rf"sshpass -p ?{_ARGUMENT}"),
    ("docker login", rf"docker login [^\n|;]{{0,200}}?(?<= )-p {_ARGUMENT}"),
    ("IDENTIFIED", r"IDENTIFIED BY '([^'\n]{1,200})'"),
    ("login ", r"login \S{1,100}\s{1,20}password (\S{1,200})(?=\s*+$|\r?\n)"),  # .netrc
    *((key, rf"{key}(?<=(?i:api|ret|ess){key}){_SAID}") for key in (" key", " Key")),  # API, secret, access
    *((name, name + _SAID_IN_CJK) for name in ("密码", "密碼", "口令", "密钥", "令牌", "パスワード")),
)


def _in_context(text: str) -> Iterator[Span]:
    for literal, place in _PLACES:
        for found in _pattern(place).finditer(text) if literal in text else ():
            if found.lastindex and not _PLACEHOLDER.match(found[found.lastindex]):
                yield found.span(found.lastindex)


# Secrets that their name gives away

_AFTER_NAME = (
    r"(?P<tail>\w{0,30}+)(?P<sign>"
    r"""(?:\\{0,3}["'`]\]?|\*\*)?[ \t]{0,40}+"""
    r"(?::[ ]?(?:str|string|&str)[ ]?=|:=|=>|=(?![=~])|:(?!:))(?:\*\*(?= ))?"
    r"""|["'],(?= ?["'])|>(?=[^<\s]{1,200}</)| is(?= )|(?= ))[ \t]{0,40}+"""
)
_NAMES = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie", "sig")
_NAME_START = re.compile(r"[A-Za-z0-9_-]*+")
_QUOTED = re.compile(r"""[bru]?(\\{0,3}(?:"{3}|["'`]))((?:(?!\1)(?:\\.|[^\n])){0,4000}+)""")
_BARE = re.compile(r"""(?:[^\s"'`\\<,;&]|[,;&<](?![\s"'/]|$|&|[\w .-]{1,30}=))++""")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey|bot) +")
_PLACEHOLDER = re.compile(
    r"\[REDACTED|\$[{(]|\$[A-Z_][A-Z_0-9]*+$|\$[a-z_]++$|\$\d$|\$env:"
    r"|#?\{[{\w.\[\]'\"]*+\}|\{\{|<[^>]*+>?$|%\(?\w*+\)?[s%]?$"
    r"|(?i:your[-_ ]|[x*.•…_#-]++$|(?:none|null|nil|true|false|undefined|required|optional|string)$)"
    r"|.{0,12}\.\.\.$"
)
_CODE = re.compile(
    r"[!&*@]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+[(\[<]"  # A call, an index or a generic type.
    r"|[A-Za-z_$]++(?:(?:\??\.|::|->)[A-Za-z_]++\d?)++[!?:.]?$|[(\[{|>]|\.{0,2}/[\w./-]*+$|~/"
)
_TYPES = re.compile(
    r"(?i)(?:(?:secret)?(?:str|bytes)|bool(?:ean)?|number|int|any|text|unknown|await|new)\W?$"
)
_QUALIFIERS = "api|access|secret|private|auth|signing|encryption|master|license|account|subscription"
_LEVELS: tuple[tuple[Sensitivity | None, re.Pattern[str]], ...] = (
    (None, re.compile(r"(?:public|page|next|continuation|cache|sort|primary|foreign)_?(?:key|token)$")),
    (
        "password",
        re.compile(r"(?:pass_?(?:word|wd|phrase)s?|(?:db|user|admin|smtp|mail|ssh)_?pass|._pwd)$"),
    ),
    ("secret", re.compile(rf"(?:secret|(?:{_QUALIFIERS}|refresh|bearer|bot)_?(?:key|token)s?)$")),
    ("maybe", re.compile(r"(?:token|._key|(?:^|_)(?:pass|pwd|auth|authorization|credentials?|secrets))$")),
)
_NAME_ENDING = re.compile(r"(?:_?\d+|_(?:prod|production|dev|test|staging|live|value|base|b64|old|new))+$")


def _sensitivity(name: str) -> Sensitivity | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name.strip("-_")).lower()
    words = _NAME_ENDING.sub("", words)
    level = next((level for level, ending in _LEVELS if ending.search(words)), None)
    if name == "PASS":  # What a test runner prints.
        return None
    if level == "maybe" and name.isupper() and words.endswith(("_token", "_pass")):
        return "secret"
    return level


def _is_secret(value: str, level: Sensitivity) -> bool:
    """Whether a literal under a sensitive name is more than a label or a stand-in."""
    if len(value) < {"password": 3, "secret": 6, "maybe": 8}[level] or _PLACEHOLDER.match(value):
        return False
    if re.fullmatch(r"[A-Z]++(?:_[A-Z]++)++", value) and _sensitivity(value[-80:]):  # A variable's name.
        return False
    if level == "maybe":
        mixed = re.search(r"\d[A-Za-z]|[A-Za-z]\d{3}", value) or re.fullmatch(r"[A-Za-z0-9+/=]{32,}", value)
        return bool(mixed) and not re.search(r"\s|^[./~]|://|\.[a-z]{2,4}$", value)
    return " " not in value or not re.search(r"(?i)password|secret|token|\bkey\b", value)


def _assigned(text: str) -> Iterator[Span]:
    text = text.replace("：", ":")  # As typed among Chinese or Japanese.
    lowered = (
        text.encode("ascii", "replace").lower().decode()
    )  # Unlike `text.lower()`, it keeps every offset.
    for word in _NAMES:
        done = 0
        for found in _pattern(word + _AFTER_NAME, re.ASCII).finditer(lowered) if word in lowered else ():
            if found.start() < done:
                continue
            sign, end = found["sign"], found.end("tail")
            head = _NAME_START.match(text[max(0, found.start() - 60) : found.start()][::-1])
            start = found.start() - (head.end() if head else 0)
            start += text[start - 1 : start + 1] in ("\\n", "\\t")
            name, before = text[start:end], text[max(0, start - 4) : start]
            if not sign and not (name.startswith("--") or name == "PASSWORD" or before == "ENV "):
                continue
            if sign.endswith(",") and not (name.startswith("--") or (name.isupper() and "(" in before)):
                continue
            span, done = _value_at(text, found.end(), name, sign, in_url=before.endswith(("?", "&")))
            if span:
                yield span


def _value_at(text: str, at: int, name: str, sign: str, *, in_url: bool) -> tuple[Span | None, int]:
    """The secret that is assigned to `name` here, if it is one, and how far that took reading."""
    lowered, level = name.lower(), _sensitivity(name)
    if in_url and (lowered in ("key", "sig") or lowered.endswith("signature")):
        level = "maybe"
    if not level and lowered not in ("cookie", "set-cookie"):
        return None, at
    quoted = _QUOTED.match(text, at)
    start = quoted.start(2) if quoted else at
    if not level:
        cookies = re.compile(r"""[\w.-]{1,100}=[^\n"'\\]{8,}+""").match(text, start)
        return (cookies.span(), cookies.end()) if cookies and ":" in sign else (None, at)
    if scheme := _SCHEME.match(text, start):
        start, quoted, level = scheme.end(), None, "secret"
    if quoted:
        closed = text.startswith(quoted[1], quoted.end())
        # In `input("Password: ")` the quote ends a string, and what follows it is code.
        opens = not re.match(r"[\s),;]", quoted[2]) and (closed or " " not in quoted[2])
        return (quoted.span(2) if opens and _is_secret(quoted[2], level) else None), at
    if not (bare := _BARE.match(text, start)):
        return None, at
    value = bare[0].rstrip(")]}.:") if bare[0][0] not in "$[{" else bare[0]
    tight = bool(scheme) or (sign in ("=", "", ">") and (text[at - 1] != " " or not sign))
    shell = tight and (name.isupper() or name.startswith("--") or in_url or bool(scheme) or sign == ">")
    secret = _is_secret(value, level) and not _TYPES.match(value) and not bare[0].endswith("...")
    if name == "PASSWORD" and not sign:  # SQL quotes its passwords.
        return None, at
    if secret and _CODE.match(value):
        secret = shell and not re.match(r"[\w.]++[(\[]|[(\[{./~]|(?:self|process|os|settings)\.", value)
    elif secret and re.fullmatch(
        r"[A-Za-z_]++[!?]?|[\d.]++" if level != "password" else r"[A-Za-z_]++", value
    ):
        # A bare word is as likely a variable or prose, unless it is all that the setting holds.
        ends = re.compile(r"""[ \t]*+(?:$|[\r\n#"']|\\n|[;&]\w)""").match(text, bare.end())
        variable = value != bare[0] or value.lower() in lowered or ("_" in value and "=" in sign)
        secret = shell or bool(ends and not variable and len(value) >= 6 and sign != " is")
    return ((start, start + len(value)) if secret else None), bare.end() if len(value) > 200 else at
