"""Completing records from the files beside them: spilled tool output, and copies of edited files."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, ToolCall
from sessionbrowser.repository.clients.claude_code.layout import side_folder
from sessionbrowser.repository.clients.claude_code.records import decode
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_object
from sessionbrowser.repository.files import KEPT_SUFFIX, open_bytes, read_bytes
from sessionbrowser.repository.formats.located import record_at
from sessionbrowser.repository.source import Source

SPILL_FOLDER = "tool-results"
_SPILLED = re.compile(r"<persisted-output>\n[^\n]*?saved to: ([^\n]+)")
_PLAIN_NAME = re.compile(r"[\w-][\w.@-]*")


class SideFiles:
    """A name in a record is only ever used as a name within one of the client's folders, never as a path."""

    def __init__(self, root: Path, source: Source) -> None:
        self.root, self.source = root, source

    def fetch(self, locators: Iterable[Locator], *, whole: bool) -> Iterator[list[Message]]:
        """A locator is an offset and a length, and for some edits the name of the file's earlier copy."""
        with open_bytes(self.source.path) as file:
            for offset, length, *backup in locators:
                record = record_at(file, offset, length)
                if backup and whole:
                    self.add_original(record, backup[0])
                messages = decode(record, whole=whole)
                for message in messages:
                    if (tool := message.tool) and (stated := spilled_path(tool)):
                        data = self.spilled(stated)
                        tool.output = tool.output if data is None else data.decode("utf-8", "replace")
                yield messages

    def spilled(self, stated: str) -> bytes | None:
        """The whole output. The root may have moved, and a fork's still lies in its original's folder."""
        parts, side = re.split(r"[\\/]", stated), side_folder(self.source)
        places = [(side, [SPILL_FOLDER, parts[-1]])]
        if parts[-2:-1] == [SPILL_FOLDER]:
            places += [(side.parent, parts[-3:]), (self.root / "projects", parts[-4:])]
        return next((data for place in places if (data := _read(*place)) is not None), None)

    def add_original(self, record: Json, backup: str) -> None:
        """The record of an edit leaves out the earlier text of a large file."""
        data = _read(self.root / "file-history", [side_folder(self.source).name, backup])
        if data is not None:
            as_object(record.get("toolUseResult"))["originalFile"] = data.decode("utf-8", "replace")


def spilled_path(tool: ToolCall) -> str | None:
    """Where the client says that it put a result that was too long for the record."""
    found = _SPILLED.match(tool.output) if tool.output and tool.output.startswith("<persisted") else None
    return found[1].strip() if found else None


def _read(folder: Path, names: list[str]) -> bytes | None:
    if not all(map(_PLAIN_NAME.fullmatch, names)):
        return None
    path = os.path.join(folder, *names)
    if not any(
        os.path.isfile(stored) and not os.path.islink(stored) for stored in (path, path + KEPT_SUFFIX)
    ):
        return None
    try:
        return read_bytes(path)
    except (OSError, StoreError):
        return None
