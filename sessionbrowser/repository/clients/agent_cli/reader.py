"""The agent loads its messages in file order, so there are no branches to work out."""

from pathlib import Path

from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.agent_cli.records import FORK_KEY, decode
from sessionbrowser.repository.fields import Json, as_text, as_time
from sessionbrowser.repository.formats.blocks import unknown_block_type
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import LineReader
from sessionbrowser.repository.source import Source


class AgentCliReader(LineReader):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.outline = Outline(Path(source.path).stem)
        self.outline.records_usage = False
        self.outlines.append(self.outline)
        self._seen: set[str] = set()

    def take(self, record: Json, locator: tuple[int, int]) -> None:
        record_type = as_text(record.get("type"))
        if record_type == "message":
            self._take_message(record, locator)
        elif record_type == "metadata":
            self._take_metadata(record)
        elif record_type:
            self.note_unknown(record_type, None)
        else:
            self.skip("a record has no type")

    def _take_message(self, record: Json, locator: tuple[int, int]) -> None:
        if type(record.get("content")) not in (str, list):
            self.skip("a message's content is neither text nor a list")
            return
        if uuid := as_text(record.get("uuid")):
            if uuid in self._seen:
                return
            self._seen.add(uuid)
        self.outline.project = self.outline.project or as_text(record.get("cwd"))
        for part, message in enumerate(decode(record)):
            self.outline.add(message, locator, part)
            if message.kind is Kind.UNKNOWN:
                self.note_unknown(unknown_block_type(message), None)

    def _take_metadata(self, record: Json) -> None:
        outline, key, value = self.outline, record.get("key"), as_text(record.get("value"))
        if key == "title":
            outline.title = value
        elif key == FORK_KEY:
            outline.parent_id, outline.relation = value, "fork"
            outline.created = as_time(record.get("timestamp"))
