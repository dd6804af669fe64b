"""One line that says what a tool call did.

Clients name their tools freely and add new ones all the time, so a call is judged by the shape of its
input. Its name only settles what the shape leaves open, such as whether a path was read or listed.
"""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.message import FileEdit, ToolCall, ToolKind
from sessionbrowser.model.transcript import project_path

TARGET_LENGTH = 160

COMMAND_KEYS = ("command", "cmd")
PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path", "file")
_CHANGE_KEYS = ("old_string", "oldString", "oldText", "old_str", "edits", "new_source")
_AGENT_KEYS = ("subagent_type", "agent_name", "agent_type", "task_name", "agent")
_TELLING_KEYS = ("subject", "title", "summary", "description", "query", "question", "plan", "skill", "name")
_PATH_VERBS = {
    "read": "Read",
    "view": "Read",
    "ls": "List",
    "list": "List",
    "write": "Write",
    "create": "Write",
    "edit": "Edit",
    "delete": "Delete",
}
_EDIT_VERBS = {"create": "Create", "update": "Edit", "delete": "Delete", "write": "Write"}
_VERBS = {  # The usual one comes first.
    ToolKind.SHELL: ("Run",),
    ToolKind.EDIT: ("Edit", "Write", "Create", "Delete", "Move"),
    ToolKind.READ: ("Read",),
    ToolKind.SEARCH: ("Search", "Find", "List"),
    ToolKind.WEB: ("Fetch", "Search web"),
    ToolKind.TODO: ("Todos",),
    ToolKind.AGENT: ("Subagent",),
}
_KIND_OF_VERB = {verb: kind for kind, verbs in _VERBS.items() for verb in verbs}
_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd")


@dataclass(frozen=True, slots=True)
class CallSummary:
    """Every text is clean and on one line."""

    verb: str  # Run, Read, Edit, Search and so on, or the tool's own name.
    target: str = ""
    outcome: str = ""  # "failed", "12 lines", "2 of 5 done". Empty if there is nothing to add.
    failed: bool = False
    added: int = 0
    removed: int = 0

    @property
    def change(self) -> str:
        """`+12 -3`, leaving out a zero."""
        return " ".join(f"{sign}{n}" for sign, n in (("+", self.added), ("-", self.removed)) if n)

    def __str__(self) -> str:
        action = " ".join(filter(None, (self.verb, self.target, self.change)))
        return f"{action} · {self.outcome}" if self.outcome else action


def describe_call(tool: ToolCall, project: str | None = None) -> CallSummary:
    """What happened, with paths relative to `project`."""
    added = removed = 0
    if tool.edits:
        verb, target = _edit_action(tool.edits, project)
        signs = [line[0] for edit in tool.edits for line in edit_lines(edit)]
        added, removed = signs.count("+"), signs.count("-")
    else:
        verb, target = _action(tool, project)
    failure = "failed" if tool.ran else "declined"
    outcome = failure if tool.failed else "" if tool.edits else _outcome(tool, verb)
    return CallSummary(
        one_line(verb, 60) or "Tool", one_line(target, TARGET_LENGTH), outcome, tool.failed, added, removed
    )


def tool_kind(tool: ToolCall) -> ToolKind:
    """The kind that its client gave the call, or else the one that its input suggests."""
    if tool.kind:
        return tool.kind
    return ToolKind.EDIT if tool.edits else _KIND_OF_VERB.get(_guess(tool, None)[0], ToolKind.OTHER)


def command_of(tool_input: Any) -> str:
    """The shell command in a call's input, without a `bash -lc` around it. Empty if there is none."""
    if not isinstance(tool_input, dict):
        return ""
    action = tool_input.get("action")
    fields = action if isinstance(action, dict) else tool_input
    if isinstance(commands := fields.get("commands"), list):
        return "\n".join(each if isinstance(each, str) else command_of(each) for each in commands)
    command = next((fields[key] for key in COMMAND_KEYS if fields.get(key)), "")
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = ["…" if isinstance(word, list | dict) else str(word) for word in command]
    program = re.split(r"[/\\]", words[0])[-1].lower().removesuffix(".exe")
    if program in _SHELLS and len(words) > 2 and re.fullmatch(r"(?i)[-/](\w*c|command)", words[-2]):
        return words[-1]
    return shlex.join(words)


def _edit_action(edits: tuple[FileEdit, ...], project: str | None) -> tuple[str, str]:
    first, paths = edits[0], [edit.path for edit in edits]
    if first.moved_to and len(edits) == 1:
        return "Move", f"{project_path(first.path, project)} → {project_path(first.moved_to, project)}"
    alike = all(edit.action == first.action for edit in edits)
    return _EDIT_VERBS[first.action] if alike else "Edit", _some_paths(paths, project)


def _some_paths(paths: list[str], project: str | None) -> str:
    names = list(dict.fromkeys(project_path(path, project) for path in paths))
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more files"


def _action(tool: ToolCall, project: str | None) -> tuple[str, str]:
    verb, target = _guess(tool, project)
    if tool.kind in (None, _KIND_OF_VERB.get(verb, ToolKind.OTHER)):
        return verb, target
    return _VERBS[tool.kind][0] if tool.kind in _VERBS else tool.name, target


def _guess(tool: ToolCall, project: str | None) -> tuple[str, str]:
    fields = tool.input if isinstance(tool.input, dict) else {}
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", tool.name[:200])
    named = {word.lower() for word in words}
    command, path = command_of(fields), _first(fields, *PATH_KEYS)
    script = (
        tool.input if isinstance(tool.input, str) else _first(fields, "patchText", "patch", "input", "code")
    )
    if tool.name.startswith("mcp__"):  # Its server decides what its fields mean.
        return ".".join(tool.name.split("__")[1:]), _gist(tool.input, project)
    if patched := _patched_paths(script or command):
        return "Edit", _some_paths(patched, project)
    if command and not (path and command in _PATH_VERBS):
        return "Run", _without_cd(command, project)
    if isinstance(fields.get("todos") or fields.get("plan"), list) or (
        tool.todos and not _gist(fields, None)
    ):
        return "Todos", next((todo.text for todo in tool.todos or () if todo.status == "in_progress"), "")
    task = _first(fields, "prompt", "message", "task")
    if tool.child_id or (task and (_first(fields, *_AGENT_KEYS) or named & {"agent", "subagent", "task"})):
        return "Subagent", _first(fields, "description") or task or _gist(tool.input, project)
    if url := _first(fields, "url"):
        return "Fetch", url
    if pattern := _first(fields, "pattern", "regex"):
        place = project_path(path, project) if path else ""
        where = f" in {place}" if place not in ("", ".", project) else ""
        return "Find" if named & {"glob", "find"} else "Search", pattern + where
    if "web" in named and (query := _first(fields, "query")):
        return "Search web", query
    if path and (verb := _path_verb(fields, [command, *(word.lower() for word in words)])):
        return verb, _relative(path, project)
    if script and (commands := scripted_commands(script)):
        return "Run", "; ".join(commands)
    return tool.name, _gist(tool.input, project)


def _first(fields: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _relative(path: str, project: str | None) -> str:
    relative = project_path(path, project)
    return "." if relative in ("", project) else relative


def _path_verb(fields: dict[str, Any], words: list[str]) -> str:
    if any(key in fields for key in _CHANGE_KEYS):
        return "Edit"
    return next((_PATH_VERBS[word] for word in words if word in _PATH_VERBS), "")


def _patched_paths(text: str) -> list[str]:
    if "*** Begin Patch" not in text:
        return []
    # Inside a script the patch is a string literal, and its line ends are written `\n`.
    return re.findall(r"\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|\r?\n|$)", text)


def scripted_commands(script: str) -> list[str]:
    """The commands in a script that calls tools, such as `tools.exec_command({cmd: "ls"})`."""
    literals = re.findall(
        r"""\b(?:cmd|command)["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*)\1""", script[:20_000]
    )
    return [re.sub(r"\\(.)", lambda m: " " if m[1] in "nt" else m[1], text) for _, text in literals]


def _without_cd(command: str, project: str | None) -> str:
    """A long `cd` in front would be all that a short line shows, so the folder goes last."""
    found = re.match(r"""cd (?:"(/[^"]*)"|'(/[^']*)'|(/[^\s;&|]*)) && """, command)
    if not found:
        return command
    folder, rest = _relative(found[1] or found[2] or found[3], project), command[found.end() :]
    return rest if folder == "." else f"{rest} (in {folder})"


def _gist(value: Any, project: str | None) -> str:
    """The most telling part of an input that has no known shape."""
    if not isinstance(value, dict):
        return ToolCall("", input=value).input_text()
    if telling := _first(value, *_TELLING_KEYS):
        return telling
    if path := _first(value, *PATH_KEYS):
        return _relative(path, project)
    texts = {key: ToolCall("", input=item).input_text() for key, item in value.items()}
    shown = {key: text for key, text in texts.items() if text}
    if len(shown) == 1 and not (only := next(iter(shown.values()))).isdigit():
        return only
    return ", ".join(f"{key}: {one_line(text, 60)}" for key, text in shown.items())


def _outcome(tool: ToolCall, verb: str) -> str:
    if verb == "Todos" and tool.todos:
        return f"{sum(todo.status == 'completed' for todo in tool.todos)} of {len(tool.todos)} done"
    if tool.output is None:
        return "no result"
    if verb in ("Read", "Search", "Find", "List") and (lines := tool.output.strip().count("\n")):
        return plural(lines + 1, "line")
    return ""
