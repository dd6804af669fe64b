"""What an export holds, and the export itself."""

from __future__ import annotations

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from sessionbrowser.base import limits
from sessionbrowser.base.text import plural, short_size
from sessionbrowser.errors import SessionBrowserError, UsageError

SUFFIXES = {"markdown": ".md", "json": ".json", "html": ".html"}
FORMATS = tuple(SUFFIXES)


class FileInTheWayError(SessionBrowserError):
    """There is a file at the path, which only `force` replaces."""


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: str = "markdown"
    turns: str | None = None  # As people type it: `3`, `2-5`, `4-` or `-2`. None is all of them.
    todos: bool = True
    transcript: bool = True
    tool_output: bool = True
    redact: bool = True


class Export(ABC):
    """A document that is written while it is iterated over, so that its size does not matter."""

    options: ExportOptions

    @abstractmethod
    def __iter__(self) -> Iterator[str]: ...

    @property
    @abstractmethod
    def redacted(self) -> int:
        """How many secrets were replaced. It is final once the whole document has been read."""

    @property
    def redaction_note(self) -> str:
        if not self.options.redact:
            return "Secrets were not redacted."
        return f"Redacted {plural(self.redacted, 'secret')}."

    def text(self) -> str:
        return "".join(self)

    def clipboard_text(self) -> str:
        parts, size = [], 0
        for part in self:
            parts.append(part)
            if (size := size + len(part)) > limits.CLIPBOARD_CHARACTERS:
                most = short_size(limits.CLIPBOARD_CHARACTERS)
                raise SessionBrowserError(f"Over {most} is too much to copy. Save a file, or fewer turns.")
        return "".join(parts)


def format_of(path: str) -> str | None:
    """The format that a file's name asks for."""
    endings = {suffix: name for name, suffix in SUFFIXES.items()} | {".htm": "html", ".markdown": "markdown"}
    return next((name for suffix, name in endings.items() if path.lower().endswith(suffix)), None)


def turn_range(typed: str | None, count: int) -> range:
    """The turn numbers that were typed, in a session of `count` turns."""
    text = unicodedata.normalize("NFKC", typed or "").strip().lower()
    if text in ("", "all"):
        return range(1, count + 1)
    found = re.fullmatch(r"(\d{1,9})? *([-\u2010-\u2015\u2212:~]|\.\.|to)? *(\d{1,9})?", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise UsageError(f"{typed!r} is not a range of turns. Write it like 3, 2-5, 4- or -2.")
    first = int(found[1] or 1)
    last = int(found[3] or count) if found[2] else first
    if not 1 <= first <= count:
        raise UsageError(f"There is no turn {first}: the session has {plural(count, 'turn')}.")
    if last < first:
        raise UsageError(f"The range starts ({first}) after it ends ({last}).")
    return range(first, min(last, count) + 1)
