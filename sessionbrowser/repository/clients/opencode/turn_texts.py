"""Whole texts for edits that lack them, from the diff that version 1 stores for each turn.

That diff compares snapshots of the project at the turn's start and end. So it gives the text before
a file's first edit only if nothing changed the file earlier in the turn, and the text after its last
edit only if nothing changed it later.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sessionbrowser.model import FileEdit, Message
from sessionbrowser.model.transcript import project_path
from sessionbrowser.repository.clients.opencode.edits import action_of, whole_texts
from sessionbrowser.repository.clients.opencode.messages import SHELL_TOOLS, decode
from sessionbrowser.repository.clients.opencode.records import Record, SessionRecords
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.tool_input import hunks_in

_Place = tuple[str, int]  # A record's id, and which of its edits.
_UNSEEN: _Place = ("", 0)  # A change that no edit accounts for: a command's, or the person's.


class _Turn(NamedTuple):
    id: str
    diffs: dict[str, Json]
    changes: dict[str, list[_Place]]  # For each file, in order.


class TurnTexts:
    """It remembers one turn, as messages are mostly fetched in order."""

    def __init__(self) -> None:
        self._turn: _Turn | None = None
        self._ids: list[str] = []

    def complete(self, records: SessionRecords, record: Record, messages: list[Message]) -> None:
        edits = _edits(messages)
        prompt_id = as_text(record.info.get("parentID"))
        if not prompt_id or all(edit.before is not None or edit.action == "create" for edit in edits):
            return
        if self._turn is None or self._turn.id != prompt_id:
            self._turn = self._read_turn(records, prompt_id)
        for number, edit in enumerate(edits):
            path, place = _in_repository(record, edit.path), (record.id, number)
            diff, changes = self._turn.diffs.get(path), self._turn.changes.get(path)
            if diff and changes and edit.before is None and not edit.moved_to:
                _fill(edit, diff, first=changes[0] == place, last=changes[-1] == place)

    def _read_turn(self, records: SessionRecords, prompt_id: str) -> _Turn:
        turn = _Turn(prompt_id, {}, {})
        self._ids = self._ids or records.message_ids()
        if prompt_id not in self._ids:
            return turn
        diffs = as_objects(as_object(records.record(prompt_id).info.get("summary")).get("diffs"))
        turn.diffs.update((as_text(diff.get("file")), diff) for diff in diffs)
        later = map(records.record, self._ids[self._ids.index(prompt_id) + 1 :] if diffs else ())
        for step in takewhile(lambda step: step.type == "assistant", later):
            for path, place in _changes(step):
                turn.changes.setdefault(path, []).append(place)
        return turn


def _changes(step: Record) -> Iterator[tuple[str, _Place]]:
    messages = decode(step)
    edited = [_in_repository(step, edit.path) for edit in _edits(messages)]
    listed = [part.get("files") for part in step.parts if part.get("type") == "patch"]
    touched = {
        _in_repository(step, as_text(path)) for paths in listed if type(paths) is list for path in paths
    }
    # The calls of one step run at once, so a command among them may come before an edit or after it.
    has_command = any(message.tool and message.tool.name in SHELL_TOOLS for message in messages)
    unseen = [(path, _UNSEEN) for path in touched if has_command or path not in edited]
    yield from unseen
    yield from ((path, (step.id, number)) for number, path in enumerate(edited))
    yield from unseen


def _fill(edit: FileEdit, diff: Json, *, first: bool, last: bool) -> None:
    patch = hunks_in(diff.get("patch"))
    texts = whole_texts(patch) if patch else (as_text(diff.get("before")), as_text(diff.get("after")))
    if not texts or not any(texts):  # A binary file, or one whose name git had quoted.
        return
    if first and action_of(diff) == "create":
        edit.action = "create" if edit.action == "write" else edit.action
    elif first and edit.action != "create":
        edit.before = texts[0]
        edit.action = "update" if edit.action == "write" else edit.action
    if last and edit.after is None and edit.action == "update":
        edit.after = texts[1]
    if edit.before is not None and edit.after is not None:
        edit.patch, edit.replacements, edit.exact = None, (), True


def _edits(messages: list[Message]) -> list[FileEdit]:
    return [edit for message in messages if message.tool for edit in message.tool.edits]


def _in_repository(step: Record, path: str) -> str:
    place = as_object(step.info.get("path"))
    folder = as_text(place.get("cwd"))
    relative = project_path(path, folder)
    is_absolute = relative.startswith("/") or relative[1:2] == ":"
    return project_path(relative if is_absolute else f"{folder}/{relative}", as_text(place.get("root")))
