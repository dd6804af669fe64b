"""Joining each tool call to its results, which Codex reports up to twice and in either order."""

from collections.abc import Collection, Sequence
from zlib import crc32

from sessionbrowser.model import Kind, Message, Todo, ToolCall
from sessionbrowser.repository.clients.codex.history import Place
from sessionbrowser.repository.clients.codex.tools import PATCH_APPLIED, SCRIPT, without_exit_code
from sessionbrowser.repository.entries import ANSWERED, CONFIRMED, DECLINED, FAILED
from sessionbrowser.repository.outline import Outline

_FAILURE_ONLY, _OUTPUT, _UNDER_ITS_COMMAND = range(3)  # The parts that the report of a run decodes to.


def fingerprint(text: str) -> int:
    return crc32(text.strip().encode("utf-8", "replace"))


class Calls:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._script: int | None = None  # The latest `exec`, which owns the runs that have no call.
        self._shown_in_script: set[int] = set()
        self._runs: dict[int, tuple[Place, int]] = {}  # An unanswered call: where its run is, how long.
        self._plans: dict[int, tuple[Todo, ...]] = {}

    def called(self, entry: int, call: ToolCall) -> None:
        if call.name == SCRIPT:
            self._script = entry
            self._shown_in_script.clear()
        if call.todos is not None:
            self._plans[entry] = call.todos

    def answered(self, results: Sequence[Message], place: Place) -> None:
        """What the model was given."""
        outline, first = self.outline, results[0]
        result = _tool(first)
        entry = outline.calls.get(result.id)
        if entry is None:
            entry = outline.add(first, place)
        elif not self._answer(entry, result, place):
            return
        for part in range(1, len(results)):
            printed = without_exit_code(_tool(results[part]).output or "")
            if _tool(results[part]).output and fingerprint(printed) not in self._shown_in_script:
                outline.attach(entry, results[part], place, part)

    def _answer(self, entry: int, result: ToolCall, place: Place) -> bool:
        """Join a result to its call. False if that has one already."""
        outline, output = self.outline, result.output or ""
        flags = outline.entries.flags[entry]
        if flags & ANSWERED and outline.entries.names[entry] != SCRIPT:
            return False
        if entry in outline.entries.paths and not flags & CONFIRMED and PATCH_APPLIED not in output:
            result.failed = True
        run = self._runs.pop(entry, None)
        if run and run[1] > len(output):  # The model's copy was cut short.
            outline.add_result(entry, 0, run[0], _OUTPUT)
        else:
            outline.add_result(entry, 0, place)
        outline.note_tool(entry, result)
        return True

    def ran(self, forms: Sequence[Message], place: Place) -> None:
        """What the screen was told of a command or of a call to an MCP server."""
        outline, run = self.outline, _tool(forms[_OUTPUT])
        entry = outline.calls.get(run.id)
        if entry is None:
            self._shown_in_script.add(fingerprint(without_exit_code(run.output or "")))
            self._join_script(forms[_UNDER_ITS_COMMAND], place, _UNDER_ITS_COMMAND)
            return
        if run.failed:
            self.outline.add_result(entry, FAILED | (0 if run.ran else DECLINED), place, _FAILURE_ONLY)
        if not self.outline.entries.flags[entry] & ANSWERED:
            self._runs[entry] = place, len(run.output or "")

    def changed_files(self, forms: Sequence[Message], place: Place) -> None:
        entry = self.outline.calls.get(_tool(forms[0]).id)
        if entry is None:
            self._join_script(forms[1], place, 1)
        else:
            self.outline.attach(entry, forms[0], place)

    def started_subagent(self, notes: Sequence[Message], place: Place) -> None:
        for note in notes:
            entry = self.outline.calls.get(_tool(note).id, self._script)
            if entry is not None:
                self.outline.attach(entry, note, place)

    def _join_script(self, result: Message, place: Place, part: int) -> None:
        if self._script is None:
            result.kind, _tool(result).name = Kind.SHELL, "apply_patch" if _tool(result).edits else "shell"
            self.outline.add(result, place, part)
        else:
            self.outline.attach(self._script, result, place, part)

    def todos(self, rewound: Collection[int]) -> list[Todo]:
        """The last plan. One set by a script stands even if the script went on to fail."""
        entries = self.outline.entries
        for entry, plan in reversed(self._plans.items()):
            if entry not in rewound and (entries.names[entry] == SCRIPT or not entries.flags[entry] & FAILED):
                return list(plan)
        return []


def _tool(message: Message) -> ToolCall:
    assert message.tool
    return message.tool
