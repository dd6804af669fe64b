"""Picking the few sentences that matter out of a prompt or a reply."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sessionbrowser.analysis.state import phrases
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import clean, fold, one_line

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_ANY_WORD = re.compile(rf"[{_HAN}]+|[^\W\d_{_HAN}]{{3,}}")
_WIDE = re.compile(f"[{_HAN}]")
_NARROW_WORD = re.compile(r"[^\W\d_]{3,}")
_CUE_END = re.compile("[:：,，] ?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\.\.\.)(?<! vs\.) +|(?<=[。！？]) *")
_BULLET = re.compile(r"(?:[-*•+]|\d{1,2}[.)])\s+(?:\[ \]\s*)?|\d{1,2}、")
# Pasted output, markup, a table, a quotation, a ticked box, or the path of a dropped image.
_NOT_PROSE = re.compile(
    r"""[|>$➜❯{}<│─⎿]|\[[\w :-]+\]|[-*] \[x\]|['"]?[/~].*\.(?:png|jpe?g)['"]?$|at \S+ \("""
)
_MOST_READ = 12_000


class Sentence(NamedTuple):
    text: str
    folded: str  # Without its filler.
    heading: str  # What stands above it, folded, if it opens an entry in a list.
    listed: bool

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def leads_in(self) -> bool:
        return self.text.endswith((":", "："))


def hide_secrets(text: str) -> str:
    return clean(Redactor().text(text))


def sentences(text: str) -> list[Sentence]:
    """The prose in a text, redacted, without code blocks, headings and pasted output."""
    found, heading = [], ""
    for line in _lines(hide_secrets(text)[:_MOST_READ]):
        bullet = _BULLET.match(line)
        is_heading = bool(re.match(r"#+ |\*\*[^*]+\*\*:?$", line))
        line = one_line(line[bullet.end() if bullet else 0 :].replace("**", "").replace("’", "'"))
        if not bullet:
            heading = fold(line).lstrip("# ")
        if not is_heading:
            for index, part in enumerate(filter(None, _SENTENCE_END.split(line))):
                above = heading if bullet and not index else ""
                found.append(Sentence(part, fold(without_filler(part)), above, bool(bullet)))
    return found


def _lines(text: str) -> Iterator[str]:
    in_code = False
    for line in map(str.strip, text.split("\n")):
        if line.startswith(("```", "~~~")):
            in_code = in_code != (line.count("```") < 2)
        elif line and not in_code and not _NOT_PROSE.match(line):
            yield line


def without_filler(text: str) -> str:
    found = phrases.FILLER.match(text)
    return text[found.end() :] if found else text


def _is_narrow(text: str) -> bool:
    return text.isascii() or max(text) < _HAN[0]


def weight(text: str) -> int:
    """Roughly how many words it has."""
    return len(text.split()) + (0 if _is_narrow(text) else len(_WIDE.findall(text)) // 2)


def keywords(text: str) -> list[str]:
    """Word stems, and pairs of Chinese characters."""
    found: list[str] = []
    text = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    narrow = _is_narrow(text)
    for word in (_NARROW_WORD if narrow else _ANY_WORD).findall(text):
        if not narrow and _WIDE.match(word):
            found += (
                pair for at in range(len(word) - 1) if (pair := word[at : at + 2]) not in phrases.COMMON
            )
        elif word not in phrases.COMMON:
            found.append(word.removesuffix("s")[:5])
    return list(dict.fromkeys(found))


def share(text: str, other: str) -> float:
    """How much of what `text` is about is also in `other`."""
    own = _topic(text)
    return len(own & _topic(other)) / len(own) if own else 0


@lru_cache(maxsize=256)  # Each new item is compared with all the others.
def _topic(text: str) -> frozenset[str]:
    return frozenset(keywords(text))


def shorten(text: str, limit: int) -> str:
    """Cut between words where there are any."""
    line = one_line(text, limit)
    if line.endswith("…") and (space := line.rfind(" ")) > limit * 0.7:
        return line[:space].rstrip(",;:") + "…"
    return line


def safe_text(text: str, limit: int) -> str:
    """Redacted first, as a cut could leave half a secret."""
    return shorten(hide_secrets(text), limit)


def _join(parts: list[str], limit: int) -> str:
    """As many whole sentences as fit, unless that is too little to go by."""
    text = ""
    for part in parts:
        if len(text) + len(part) >= limit and len(text) > limit // 2 and not text.endswith(":"):
            break
        text += (
            part if not text or text[-1] in "。！？：" else f" {part}" if text[-1] in ".!?:…" else f"; {part}"
        )
    return shorten(text, limit)


def request(prompt: list[Sentence]) -> str:
    """What a prompt asks for. Empty if it only nods."""
    said = [each for each in prompt if not phrases.NOD.match(each.folded)]
    if sum(len(each.text) for each in said) > 400:  # The ask often comes after the background.
        asks = [each for each in said[1:] if phrases.REQUEST.search(fold(each.text))]
        said = [said[0]._replace(text=shorten(said[0].text, 220)), *(asks or said[1:])]
    return _join([each.text for each in said], 400)


def title(prompt: list[Sentence]) -> str:
    said = [each for each in prompt if not phrases.NOD.match(each.folded)]
    telling = [
        each for each in said[:6] if weight(each.folded) > (5 if phrases.NEW_TOPIC.search(each.folded) else 3)
    ]
    asks = [each for each in said[:6] if weight(each.text) > 3 and phrases.REQUEST.search(fold(each.text))]
    if not (best := next(iter(asks or telling or said[-1:]), None)):
        return ""
    if best is not said[0] and not asks and phrases.FOLLOW_UP.match(best.folded):
        best = best._replace(text=f"{said[said.index(best) - 1].text} {best.text}")  # It names the subject.
    text = without_filler(best.text)
    if re.search(r"(?i)you|puedes|podr", best.text.removesuffix(text)):  # A polite order is no question.
        text = text.rstrip("?")
    cue, *rest = _CUE_END.split(text, maxsplit=1)
    if rest and rest[0] and weight(cue) <= 5 and phrases.NEW_TOPIC.search(fold(cue)):
        text = without_filler(rest[0])
    text = shorten(text.rstrip(".。:："), 80)
    return text.capitalize()[0] + text[1:] if re.match(r"[^\W\dA-Z_]+(?:'\w+)? ", text) else text


def gist(reply: list[Sentence]) -> str:
    """How a reply begins, less its cheering and any colon that leads to code."""
    parts: list[str] = []
    for each, following in zip(reply, [*reply[1:], None], strict=False):
        if each.leads_in and weight(each.folded) <= 12 and re.search(r"summar|resumen|总结", each.folded):
            continue
        if parts and any(phrases.PENDING_HEADING.match(text) for text in (each.heading, each.folded) if text):
            break
        if each.folded and not phrases.NOD.match(each.folded):
            dangling = each.leads_in and not (following and following.listed)
            if not dangling or weight(each.text) > 5:
                parts.append(each.text[:-1] + "." if dangling else each.text)
    return _join(parts[:12], 300)
