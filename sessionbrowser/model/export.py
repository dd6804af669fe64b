"""What an export holds, and the export itself."""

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

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise UsageError(f"{self.format!r} is not a format. Choose from {', '.join(FORMATS)}.")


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
