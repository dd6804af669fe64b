"""Reading a session's file: whose each record is, and what the session is called and came from."""

import re
import zlib

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind, Message, Problem
from sessionbrowser.repository.clients.claude_code.layout import is_subagent, meta_path, side_folder, stem
from sessionbrowser.repository.clients.claude_code.records import decode
from sessionbrowser.repository.clients.claude_code.thread import Thread
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_object, as_text, as_time
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.formats.blocks import unknown_block_type
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import LineReader
from sessionbrowser.repository.source import Source

_TREE_TYPES = frozenset(("user", "assistant", "system", "attachment", "progress"))
_BOOKKEEPING = frozenset(
    (
        "agent-color",
        "agent-name",
        "agent-setting",
        "atis-latch",
        "attribution-snapshot",
        "bridge-session",
        "call-started",
        "content-replacement",
        "cost-state",
        "declined-call",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "pr-link",
        "queue-operation",
        "tag",
        "tools-used",
        "worktree-state",
    )
)
_SUMMARIES_UNTIL = (2, 1, 70)  # From about here on, a session's title is an `ai-title` in its own file.
_PROMPT, _UNKNOWN = Kind.PROMPT, Kind.UNKNOWN


class ClaudeCodeReader(LineReader):
    def __init__(self, source: Source) -> None:
        super().__init__()
        outline = Outline(stem(source))
        self.outlines.append(outline)
        self.main = Thread(outline)
        self.is_subagent = is_subagent(source)
        if self.is_subagent:
            outline.relation = "subagent"
            outline.parent_id = side_folder(source).name if source.key.count("/") > 1 else None
        self.sidechains: list[Thread] = []
        self._sidechain_of: dict[str, Thread] = {}  # By a record's uuid.
        self._launches: list[tuple[int, int, str, str]] = []  # Task's checksum, entry, description, agent.
        self.backups: dict[str, str] = {}  # By the uuid of the call that was about to edit the file.
        self._custom_title = self._ai_title = ""
        self._first_version: str | None = None
        self._has_own_record = False  # A file that was merely renamed has none, and is no fork.
        self._copied_from: str | None = None
        self._inherited_until: float | None = None
        self._own_since: float | None = None

    def take(self, record: Json, locator: tuple[int, int]) -> None:
        record_type = as_text(record.get("type"))
        uuid = as_text(record.get("uuid"))
        if record_type not in _TREE_TYPES:
            self._take_note(record_type, record)
            if not uuid or "parentUuid" not in record:
                return
        uuid = uuid or f"{self.main.outline.id}@{locator[0]}"
        if uuid in self.main.tree.nodes or uuid in self._sidechain_of:
            return
        messages = decode(record, whole=False)
        inline = record.get("isSidechain") is True and not self.is_subagent
        thread = self._sidechain(uuid, record, messages) if inline else self.main
        thread.add(uuid, record, messages, self._with_backup(record, messages, locator))
        if self._first_version is None:
            self._first_version = thread.outline.version
        inherited = self._note_lineage(record, messages, inline)
        if record_type == "assistant":
            thread.meter.take(uuid, record, thread.last_time, thread.outline.branch, inherited)
        if not messages and record_type in ("user", "assistant"):
            self._check_content(record)
        for message in messages:
            if message.kind is _UNKNOWN:
                self.note_unknown(unknown_block_type(message), thread.outline.version)
            elif (tool := message.tool) and tool.name == "Task" and not inline:
                self._note_launch(self.main.outline.calls[tool.id], as_object(tool.input))

    def _take_note(self, record_type: str, record: Json) -> None:
        outline = self.main.outline
        if record_type in _BOOKKEEPING or record_type.startswith("api-request"):
            return
        if record_type == "custom-title":
            self._custom_title = as_text(record.get("customTitle"))
            if "forkedFrom" in record:  # Ours says when the fork was made.
                self._own_since = as_time(record.get("timestamp"))
        elif record_type == "relocated":  # By `/cd`.
            outline.project = as_text(record.get("relocatedCwd")) or outline.project
        elif record_type == "ai-title":
            self._ai_title = as_text(record.get("aiTitle"))
        elif record_type == "summary":
            if summary := as_text(record.get("summary")):
                outline.titles_for_others[as_text(record.get("leafUuid")) or outline.id] = summary
        elif record_type == "file-history-delta":
            if name := as_text(as_object(record.get("backup")).get("backupFileName")):
                self.backups[as_text(record.get("messageId"))] = name
        elif record_type:
            self.note_unknown(record_type, outline.version)
        else:
            self.skip("a record has no type")

    def _check_content(self, record: Json) -> None:
        content = as_object(record.get("message")).get("content")
        if type(content) not in (str, list):
            self.skip("a message's content is neither text nor a list")

    def _with_backup(self, record: Json, messages: list[Message], locator: tuple[int, int]) -> Locator:
        """Where an edit's result lacks the text before it, name the client's copy of that text."""
        if self.backups and messages and (tool := messages[0].tool) and tool.edits and not tool.name:
            outline = self.main.outline
            call = outline.calls.get(tool.id)
            backup = None if call is None else self.backups.pop(outline.entries.ids[call], None)
            if backup and not as_object(record.get("toolUseResult")).get("originalFile"):
                return (*locator, backup)
        return locator

    def _note_lineage(self, record: Json, messages: list[Message], inline: bool) -> bool:
        """Whether the record is a copy of another session's. The last such session is the parent."""
        outline, stated = self.main.outline, record.get("sessionId")
        if self.is_subagent:
            outline.parent_id = outline.parent_id or as_text(stated)
        origin = record.get("requestSessionId")
        if "forkedFrom" in record:
            origin = as_object(record["forkedFrom"]).get("sessionId")
        elif origin is None and not self.is_subagent and record.get("type") == "assistant":
            origin = stated  # Version 1 copies a resumed session's records into a new file as they are.
        if self.is_subagent:
            return bool(origin) and origin != stated
        copied = origin != outline.id and bool(as_text(origin))
        if inline:
            return copied
        self._has_own_record |= stated == outline.id
        if copied:
            self._copied_from = origin
            self._inherited_until, self._own_since = as_time(record.get("timestamp")), None
        elif self._inherited_until and not self._own_since and messages and messages[0].kind is _PROMPT:
            self._own_since = messages[0].time
        return copied

    def _note_launch(self, entry: int, arguments: Json) -> None:
        description, agent = as_text(arguments.get("description")), as_text(arguments.get("subagent_type"))
        self._launches.append((_checksum(as_text(arguments.get("prompt"))), entry, description, agent))

    def _sidechain(self, uuid: str, record: Json, messages: list[Message]) -> Thread:
        """The subagent that a record belongs to. Nothing but its task ties it to the call that started it."""
        thread = self._sidechain_of.get(as_text(record.get("parentUuid") or record.get("logicalParentUuid")))
        task = messages[0].text if messages and messages[0].kind is Kind.TASK else None
        if thread is None and self.sidechains and task is None:
            thread = self.sidechains[-1]
        if thread is None:
            outline = Outline(uuid)
            outline.parent_id, outline.relation = self.main.outline.id, "subagent"
            checksum = _checksum(task or "")
            if launch := next((launch for launch in self._launches if launch[0] == checksum), None):
                self._launches.remove(launch)
                _, entry, outline.title, outline.agent = launch
                self.main.outline.entries.children[entry] = uuid
            self.outlines.append(outline)
            self.sidechains.append(thread := Thread(outline))
        self._sidechain_of[uuid] = thread
        return thread

    def finish(self, source: Source) -> None:
        for thread in (self.main, *self.sidechains):
            thread.finish()
        outline = self.main.outline
        if self._copied_from and self._has_own_record:
            outline.parent_id, outline.relation = self._copied_from, "fork"
            outline.created = self._own_since or self._inherited_until
        if self.is_subagent:
            self._read_meta(meta_path(source.path))
        else:
            self._choose_title()

    def _choose_title(self) -> None:
        outline, nodes = self.main.outline, self.main.tree.nodes
        chosen, summaries = self._custom_title.strip() or self._ai_title.strip(), outline.titles_for_others
        latest_leaf = max(summaries.keys() & nodes.keys(), key=nodes.__getitem__, default=outline.id)
        outline.title, outline.title_is_guess = chosen or summaries.get(latest_leaf), not chosen
        version = tuple(map(int, re.findall(r"\d{1,9}", self._first_version or "")))
        outline.title_anchors = list(nodes) if not chosen and version < _SUMMARIES_UNTIL else []

    def _read_meta(self, path: str) -> None:
        self.problems[:] = [problem for problem in self.problems if problem.path != path]
        try:
            meta = as_object(parse(read_bytes(path)))
        except FileNotFoundError:
            meta = {}
        except (OSError, ValueError, StoreError):
            meta = {}
            self.problems.append(Problem(path, None, "cannot be read as JSON"))
        outline = self.main.outline
        outline.title, outline.agent = as_text(meta.get("description")), as_text(meta.get("agentType"))


def _checksum(task: str) -> int:
    return zlib.crc32(task.strip().encode())
