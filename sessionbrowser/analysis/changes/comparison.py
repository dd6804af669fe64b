"""Where two sessions part, and how their results differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

from sessionbrowser.analysis.changes.edits import edit_calls, net_changes, related_edits
from sessionbrowser.analysis.changes.net_change import compare_texts
from sessionbrowser.analysis.changes.patches import OPPOSITE_MARKS
from sessionbrowser.analysis.forks.conversation import NO_PROMPT, NO_REPLY, prompt_positions
from sessionbrowser.model import FileEdit, Kind, Transcript, Turn
from sessionbrowser.model.diffs.changes import FileChange, Hunk, Origin, Status
from sessionbrowser.model.diffs.line_differences import Line
from sessionbrowser.model.totals.comparison import ComparedFile, Comparison, Side

# What a fork into another client puts where its source has nothing, without the spaces.
_STAND_INS = ("", *("".join(text.split()) for text in (NO_PROMPT, NO_REPLY)))
_TOLD_AS_TEXT = (Kind.TOOL, Kind.SHELL, Kind.COMPACTION)


def compare(a: Transcript, b: Transcript) -> Comparison:
    common = common_turns(a, b)
    paths_a, paths_b = set(a.session.files_changed), set(b.session.files_changed)
    changes_a, changes_b = _changes(a), _changes(b)
    files = []
    for path in sorted(paths_a | paths_b):
        in_a, in_b = changes_a.get(path), changes_b.get(path)
        if path in paths_a and path in paths_b:
            files.append(_compare_results(path, in_a, in_b))
        else:
            files.append(ComparedFile(path, "only_a" if path in paths_a else "only_b", in_a, in_b))
    return Comparison(_side(a, common), _side(b, common), common, files)


def _side(transcript: Transcript, common: int) -> Side:
    tools = Counter(call.name for call in transcript.calls().values())
    parting = transcript.turns[common] if common < len(transcript.turns) else None
    return Side(transcript.session, parting, dict(tools.most_common()))


def common_turns(a: Transcript, b: Transcript) -> int:
    if not (a.turns and b.turns):
        return 0
    asked_a, asked_b = set(prompt_positions(a)), set(prompt_positions(b))
    edited_a, edited_b = a.edited_paths(), b.edited_paths()
    same_client = a.session.client == b.session.client
    for count, (turn_a, turn_b) in enumerate(zip(a.turns, b.turns, strict=False)):
        ours, theirs = _Reading(a, turn_a, asked_a, edited_a), _Reading(b, turn_b, asked_b, edited_b)
        if not ours.matches(theirs, same_client):
            return count
    return min(len(a.turns), len(b.turns))


class _Reading:
    """What was said and done in one turn, loaded only as far as it takes to tell it from another."""

    def __init__(
        self, transcript: Transcript, turn: Turn, asked: Container[int], edited: Container[int]
    ) -> None:
        self._transcript = transcript
        messages = ((position, transcript.peek(position)) for position in range(turn.start, turn.end))
        live = [(position, message) for position, message in messages if not message.rewound]
        self._stamps = [(message.id, message.time) for _, message in live]
        self._opening = [position for position, _ in live if position in asked]
        self._replies = [position for position, message in live if message.kind is Kind.REPLY]
        self._edits = [position for position, _ in live if position in edited]
        self._tools = [m.tool.name for _, m in live if m.kind is Kind.TOOL and m.tool]
        self._has_more_than_words = any(message.kind in _TOLD_AS_TEXT for _, message in live)

    def matches(self, other: _Reading, same_client: bool) -> bool:
        """A fork into another client may hold tool calls as text, so replies need only be contained."""
        if same_client and self._stamps == other._stamps and any(time for _, time in self._stamps):
            return True  # A client's own copy, which need not be read.
        if self._texts(self._opening) != other._texts(other._opening):
            return False
        ours, theirs = self._texts(self._replies), other._texts(other._replies)
        if self._tools and other._tools:
            if same_client and self._tools != other._tools:
                return False
            if self._edits and other._edits and self._edit_inputs() != other._edit_inputs():
                return False
        return (
            "".join(ours) == "".join(theirs)
            or (self._has_more_than_words and not other._has_more_than_words and _within(ours, theirs))
            or (other._has_more_than_words and not self._has_more_than_words and _within(theirs, ours))
        )

    def _texts(self, positions: Sequence[int]) -> list[str]:
        texts = ("".join(message.text.split()) for message in self._transcript.load(positions))
        return [text for text in texts if text not in _STAND_INS]

    def _edit_inputs(self) -> list[Any]:
        return [message.tool.input for message in self._transcript.load(self._edits) if message.tool]


def _within(parts: Sequence[str], whole: Sequence[str]) -> bool:
    joined = "".join(whole)
    return all(part in joined for part in parts)


def _changes(transcript: Transcript) -> dict[str, FileChange]:
    groups = related_edits(edit_calls(transcript), transcript.session.project, None)
    files = net_changes(groups, keep_results=True).files
    return {file.old_path: file for file in files if file.old_path} | {file.path: file for file in files}


def _compare_results(path: str, a: FileChange | None, b: FileChange | None) -> ComparedFile:
    if a is None or b is None:  # One of them put the file back as it was, so the other's change is all.
        difference = b or (a and _undone(a))
        return ComparedFile(path, "different" if difference else "same", a, b, difference)
    gone_a, gone_b = (change.status == "deleted" or change.path != path for change in (a, b))
    text_a, text_b = "" if gone_a else a.result, "" if gone_b else b.result
    if text_a is not None and text_b is not None:
        hunks, whole = compare_texts(text_a, text_b), True
    else:
        hunks, whole = [] if gone_a or gone_b else _undo_and_redo(a.hunks, b.hunks), False
    if not hunks and gone_a == gone_b:
        return ComparedFile(path, "same" if whole or (a.hunks and b.hunks) else "unknown", a, b)
    status: Status = "created" if gone_a else "deleted" if gone_b else "modified"
    return ComparedFile(path, "different", a, b, FileChange(path, status, hunks, partial=not whole))


def _undone(change: FileChange) -> FileChange:
    opposite: dict[Status, Status] = {"created": "deleted", "written": "deleted", "deleted": "created"}
    path, old_path = (change.old_path, change.path) if change.old_path else (change.path, None)
    status = opposite.get(change.status, change.status)
    return FileChange(path, status, _undo_and_redo(change.hunks, ()), old_path, partial=change.partial)


def _undo_and_redo(undone: Sequence[Hunk], done: Sequence[Hunk]) -> list[Hunk]:
    """From one result to the other by way of the text that both began with. What both did cancels."""
    backwards = [
        replace(hunk, lines=[Line(OPPOSITE_MARKS[line.mark], line.text) for line in hunk.lines])
        for hunk in reversed(undone)
    ]
    # Hunk by hunk, each meets a text in which those above it are made, so its new number is its place.
    patches = (replace(hunk, old_start=hunk.new_start).patch for hunk in (*backwards, *done))
    edits = ((Origin(0, 0, 0), FileEdit("file", "update", patch=patch)) for patch in patches)
    return [replace(hunk, origins=()) for file in net_changes([edits]).files for hunk in file.hunks]
