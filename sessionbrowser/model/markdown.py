"""Putting any text into Markdown so that it stays text."""

import re
from collections.abc import Iterable

from sessionbrowser.base.text import clean, one_line
from sessionbrowser.model.message import Todo

_TODO_FORMS = {
    "completed": "- [x] {}",
    "in_progress": "- [ ] {} (in progress)",
    "cancelled": "- [ ] {} (cancelled)",
}


def fenced(text: str, language: str = "") -> str:
    """A code block whose fence is longer than any inside it."""
    text = clean(text).strip("\n")
    fence = "`" * max((len(run) + 1 for run in re.findall("```+", text)), default=3)
    return f"{fence}{language}\n{text}\n{fence}"


def code_span(text: str) -> str:
    text = one_line(text)
    ticks = "`" * max((len(run) + 1 for run in re.findall("`+", text)), default=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`" * bool(text)


def inline(text: str) -> str:
    """One line, for a heading, a list item or a table cell. Only what could be read as markup is escaped."""
    line = re.sub(
        r"[\\`*|]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<=\])[(\[:]|^[#>+-]|#$", r"\\\g<0>", one_line(text)
    )
    return re.sub(r"&(?=#?\w+;)", "&amp;", line).replace("<", "&lt;")


def checklist(todos: Iterable[Todo]) -> str:
    return "\n".join(_TODO_FORMS.get(todo.status, "- [ ] {}").format(inline(todo.text)) for todo in todos)
