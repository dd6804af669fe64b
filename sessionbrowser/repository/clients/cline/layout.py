"""The names of Cline's files, and of its tools that change files."""

from pathlib import Path

from sessionbrowser.model import ToolKind

SUFFIX = ".messages.json"
TASK_FILES = "tasks/*/api_conversation_history.json"
TOOL_KINDS = dict.fromkeys(("replace_in_file", "apply_diff", "search_and_replace"), ToolKind.EDIT)


def manifest_of(path: str) -> str:
    """A subagent's messages lie in the folder of the session that it worked for."""
    folder = Path(path).parent
    return str(folder / f"{folder.name}.json")


def task_side_files(path: str) -> list[str]:
    return [str(Path(path).with_name(name)) for name in ("ui_messages.json", "task_metadata.json")]
