"""Where VS Code keeps its chats, and the two forms in which it saves one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Session, ToolKind
from sessionbrowser.repository.clients.shared.editors import VS_CODE, user_folders, workspace_folder
from sessionbrowser.repository.fields import Json, as_object
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_FOLDERS = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
_WHOLE, _SET, _PUSH, _DELETE = range(4)


class VSCodeStore(WholeStore):
    """A root is one editor's `User` folder."""

    client = "vscode"
    label = "VS Code Copilot Chat"
    short_label = "vscode"
    colour = "#3fa9f5"
    home_folder = ".config/Code/User"
    session_files = tuple(f"{folder}/*.{suffix}" for folder in _FOLDERS for suffix in ("json", "jsonl"))
    tool_kinds = {
        "copilot_readFile": ToolKind.READ,
        **dict.fromkeys(("grep_search", "file_search", "semantic_search"), ToolKind.SEARCH),
        **dict.fromkeys(("copilot_findTextInFiles", "copilot_findFiles"), ToolKind.SEARCH),
        **dict.fromkeys(("fetch_webpage", "copilot_fetchWebPage"), ToolKind.WEB),
        **dict.fromkeys(
            ("copilot_replaceString", "copilot_multiReplaceString", "copilot_applyPatch"), ToolKind.EDIT
        ),
        "manage_todo_list": ToolKind.TODO,
    }
    editors = ("code", "code-insiders", "code-oss", "codium")
    context_tokens = 128_000
    copyable = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return user_folders(environment, (*VS_CODE, "Positron")) or super().default_roots(environment)

    def is_installed(self) -> bool:
        """Many people have the editor and never chat in it."""
        return any(next(self.root.glob(folder), None) for folder in _FOLDERS)

    def side_files(self, path: str) -> Iterable[str]:
        return [str(Path(path).parents[1] / "workspace.json")]

    def concerns(self, path: str) -> bool:
        return "chatsessions" in path.lower() or path.endswith("workspace.json")

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.vscode.requests import read_chat

        is_log = source.path.endswith(".jsonl")
        chat = _replay(source.path, log) if is_log else as_object(log.document(source.path))
        if chat and type(chat.get("requests")) is not list:
            log.problem("has no list of requests")
        (workspace,) = self.side_files(source.path)
        project = workspace_folder(log.side_document(workspace))
        sessions = read_chat(chat, Path(source.path).stem, log)
        for session in sessions:
            session.project = project
            session.precedence = is_log  # The document stays behind when a chat moves on to a log.
        return sessions

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        return "VS Code cannot be told to open a chat. Pick it in the editor's Chat view, or fork it."


def _replay(path: str, log: ReadLog) -> Json:
    """The first line holds the whole chat, and each later one changes the value at the path `k`."""
    chat: Json = {}
    for change in log.records(path):
        with log.record():
            kind = change.get("kind")
            if kind == _WHOLE:
                chat = as_object(change.get("v"))
            elif kind in (_SET, _PUSH, _DELETE):
                _apply(chat, change)
            else:
                log.unknown(f"change:{kind}")
    return chat


def _apply(holder: Any, change: Json) -> None:
    *way, last = change["k"]
    for step in way:
        if type(holder) is list and step == len(holder):  # The line that added it is damaged.
            holder.append({})
        holder = holder[step]
    if change["kind"] == _PUSH:
        items = (holder.get(last) if type(holder) is dict else holder[last]) or []
        holder[last] = items[: change.get("i")] + (change.get("v") or [])
    elif type(holder) is list and last == len(holder):
        holder.append(change.get("v"))
    else:
        holder[last] = change.get("v")
