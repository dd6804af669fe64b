"""The todo list that `TaskCreate` and `TaskUpdate` change one item at a time."""

from __future__ import annotations

import re
from collections.abc import Collection

from sessionbrowser.model import Todo, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_text

TASK_TOOLS = frozenset(("TaskCreate", "TaskUpdate", "TodoWrite"))


class Tasks:
    def __init__(self) -> None:
        self.waiting: dict[str, tuple[int, str, str, str, str]] = {}  # By call id, until the result comes.
        self._changes: list[tuple[int, str, str, str, str]] = []  # Entry, tool, task id, subject, status.

    def note_call(self, entry: int, call: ToolCall) -> None:
        arguments = as_object(call.input)
        subject, status = as_text(arguments.get("subject")), as_text(arguments.get("status"))
        self.waiting[call.id] = (entry, call.name, str(arguments.get("taskId", "")), subject, status)

    def note_result(self, result: ToolCall, details: Json) -> None:
        entry, tool, task_id, subject, status = self.waiting.pop(result.id)
        if result.failed or details.get("success") is False:
            return
        if tool == "TaskCreate":
            numbered = re.search(r"#(\w+)", result.output or "")  # All that a subagent's result says.
            task_id = str(
                as_object(details.get("task")).get("id") or (numbered[1] if numbered else result.id)
            )
        self._changes.append((entry, tool, task_id, subject, status))

    def todos(self, rewound: Collection[int]) -> list[Todo] | None:
        """None if there are no tasks, or if `TodoWrite` had the last word."""
        tasks: dict[str, Todo] = {}
        last_tool = "TodoWrite"
        for entry, tool, task_id, subject, status in self._changes:
            if entry in rewound:
                continue
            last_tool = tool
            if tool == "TaskCreate":
                tasks[task_id] = Todo(subject, "pending")
            elif status == "deleted":
                tasks.pop(task_id, None)
            elif task := tasks.get(task_id):
                tasks[task_id] = Todo(subject or task.text, status or task.status)
        return None if last_tool == "TodoWrite" else list(tasks.values())
