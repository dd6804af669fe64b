"""The todo list that `TaskCreate` and `TaskUpdate` change one item at a time."""

import re
from collections.abc import Collection

from sessionbrowser.model import Kind, Todo, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_text

TASK_TOOLS = frozenset(("TaskCreate", "TaskUpdate", "TodoWrite"))
LISTED_FIELDS = ("subject", "status")
ALL_FIELDS = (*LISTED_FIELDS, "description", "activeForm", "owner")


class Tasks:
    def __init__(self, fields: tuple[str, ...] = LISTED_FIELDS) -> None:
        self._fields = fields
        self.waiting: dict[str, tuple[int, str, str, Json]] = {}  # By call id, until the result comes.
        self._changes: list[tuple[int, str, str, Json]] = []  # Entry, tool, task id, and the fields set.

    def note(self, entry: int, kind: Kind, tool: ToolCall, record: Json) -> None:
        """Take in any call or result."""
        if tool.name in TASK_TOOLS and kind is Kind.TOOL:
            arguments = as_object(tool.input)
            fields = {name: arguments[name] for name in self._fields if as_text(arguments.get(name))}
            self.waiting[tool.id] = (entry, tool.name, str(arguments.get("taskId", "")), fields)
        elif tool.id in self.waiting:
            entry, name, task_id, fields = self.waiting.pop(tool.id)
            details = as_object(record.get("toolUseResult"))
            if name == "TaskCreate":
                numbered = re.search(r"#(\w+)", tool.output or "")  # All that a subagent's result says.
                task_id = str(
                    as_object(details.get("task")).get("id") or (numbered[1] if numbered else tool.id)
                )
            if not tool.failed and details.get("success") is not False:
                self._changes.append((entry, name, task_id, fields))

    def current(self, rewound: Collection[int] = ()) -> dict[str, Json]:
        """Each task's fields, by its id."""
        tasks: dict[str, Json] = {}
        for entry, tool, task_id, fields in self._changes:
            if entry in rewound:
                continue
            if tool == "TaskCreate":
                tasks[task_id] = {"subject": "", "status": "pending"} | fields
            elif fields.get("status") == "deleted":
                tasks.pop(task_id, None)
            elif task_id in tasks:
                tasks[task_id] |= fields
        return tasks

    def todos(self, rewound: Collection[int]) -> list[Todo] | None:
        """None if there are no tasks, or if `TodoWrite` had the last word."""
        tools = (tool for entry, tool, _, _ in reversed(self._changes) if entry not in rewound)
        if next(tools, "TodoWrite") == "TodoWrite":
            return None
        return [Todo(task["subject"], task["status"]) for task in self.current(rewound).values()]
