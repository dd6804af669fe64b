"""Compact Markdown for a model's context. Text is redacted before it is cut, and a cut says so."""

from collections.abc import Iterable, Mapping, Sequence

from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import one_line
from sessionbrowser.errors import UsageError
from sessionbrowser.model import Session, Tokens
from sessionbrowser.model.totals.stats import Group, ToolUse
from sessionbrowser.model.usage import TOKEN_KINDS, cost_in_words

# Codex cuts the middle out of an answer past about 40,000 bytes. The rest is for headings and notes.
ANSWER_BYTES = 36_000
_MOST_BYTES = 39_000
UNKNOWN = "–"


def line(text: str, limit: int | None = None) -> str:
    return one_line(Redactor().text(text), limit)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, cells))} |" for cells in lines)


def _cell(value: object) -> str:
    return line(str(value)).replace("|", "\\|") if value not in (None, "") else UNKNOWN


def reference(session: Session) -> str:
    """What to pass as `session_id`. A subagent's own id can repeat under other parents."""
    return session.key if session.relation == "subagent" else session.id


def named(session: Session) -> str:
    return f"{line(session.title, 120)} ({reference(session)})"


def cost(of: Session | Group) -> str:
    return cost_in_words(of.cost_usd, of.cost_estimated, of.unpriced_models)


def token_counts(tokens: Tokens | None) -> str:
    if tokens is None:
        return "not recorded"
    return ", ".join(f"{getattr(tokens, kind):,} {kind.replace('_', ' ')}" for kind in TOKEN_KINDS)


def tool_counts(tools: Iterable[ToolUse]) -> str:
    return ", ".join(
        f"{use.name} {use.calls:,}" + f" ({use.failed:,} failed)" * bool(use.failed) for use in tools
    )


def fact_list(facts: Mapping[str, str | None]) -> str:
    """Without the facts that are empty."""
    return "\n".join(f"- {label}: {line(value)}" for label, value in facts.items() if value)


def fitting(blocks: Iterable[str]) -> list[str]:
    """As many of the first blocks as fit in an answer, and at least one."""
    taken, size = list[str](), 0
    for block in blocks:
        if (size := size + _size(block) + 2) > ANSWER_BYTES and taken:
            break
        taken.append(block)
    return taken


def rest(noun: str, offset: int, shown: int, total: int) -> str:
    """What to say after a part of a list."""
    if offset + shown >= total:
        return f"There is nothing at offset={offset}: the total is {total:,}." if total and not shown else ""
    return (
        f"Showing {noun} {offset + 1}–{offset + shown} of {total:,}. For more, pass offset={offset + shown}."
    )


def page(parts: Iterable[str], start: int) -> tuple[str, str]:
    """One answer's worth of a long, redacted text, and what to say after it. The rest is not read."""
    text, passed = "", 0
    for part in parts:
        text += part[max(start - passed, 0) :]
        passed += len(part)
        if len(head := _head(text)) < len(text):
            return head, f"[Cut here. For the rest, repeat the call with text_offset={start + len(head)}.]"
    if start and not text:
        raise UsageError(f"text_offset is past the end: the text has {passed} characters.")
    return text, ""


def within_limit(answer: str) -> str:
    """A last net, for an answer that has no pages."""
    if _size(answer) <= _MOST_BYTES:
        return answer
    return f"{_head(answer)}\n[Cut at {ANSWER_BYTES:,} of {_size(answer):,} bytes. Ask for less at a time.]"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _head(text: str) -> str:
    """As much as fits in an answer, in whole lines if they are short."""
    end = len(text[:ANSWER_BYTES].encode(errors="replace")[:ANSWER_BYTES].decode(errors="ignore"))
    return text if end == len(text) else text[: text.rfind("\n", end // 2, end) + 1 or end]


def paged(text: str, start: int) -> str:
    return paragraphs(*page([Redactor().text(text)], start))
