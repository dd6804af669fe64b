"""The facts about a session that a list shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sessionbrowser.base.dates import iso
from sessionbrowser.model.usage import Tokens, tokens_json


@dataclass(slots=True)
class Session:
    """Not frozen, as thousands are built by every command. Treat it as read-only."""

    id: str
    client: str
    title: str
    project: str | None = None  # The folder that it ran in, or where that folder is now.
    branch: str | None = None
    agent: str | None = None
    models: Sequence[str] = ()
    parent_id: str | None = None
    relation: str | None = None  # subagent, fork or continuation
    created: float = 0.0
    updated: float = 0.0
    turns: int = 0
    user_prompts: int = 0
    messages: int = 0
    tool_calls: int = 0
    files_changed: Sequence[str] = ()
    tags: Sequence[str] = ()
    archived: bool = False
    path: str = ""
    share_url: str | None = None
    version: str | None = None  # Of the client that wrote it.
    tokens: Tokens | None = None
    cost_usd: float | None = None
    cost_estimated: bool = False  # Some of the cost was priced from tokens.
    unpriced_models: Sequence[str] = ()  # Left out of `cost_usd`.
    kept: bool = False  # Its client deleted it, and this is our copy.
    pinned: bool = False
    parent_client: str | None = None  # Only where it is not `client`.
    cost_with_subagents_usd: float | None = None
    hidden: bool = False
    throwaway: bool = False  # Empty, or nothing but small talk.
    repository: str | None = None  # The main checkout of the git repository that holds `project`.
    checkout: str | None = None  # The top of the work tree that holds it,
    worktree: str | None = None  # and that tree's name, unless it is the main one.
    recorded_project: str | None = None  # Only where its client knows the folder by another path.
    earlier_checkouts: Sequence[str] = ()  # Of a fork in a worktree: those that its inherited edits name.
    machine: str | None = None  # The label of the one that it came from.
    number: int = 0  # Its row in the index. It changes when the session is read again.

    @property
    def key(self) -> str:
        """Unique and lasting, and accepted wherever an id is. Subagents' ids repeat across parents."""
        if self.relation == "subagent":
            return f"{self.client}:{self.parent_id}/{self.id}"
        return f"{self.client}:{self.id}"

    @property
    def parent_key(self) -> str | None:
        return f"{self.parent_client or self.client}:{self.parent_id}" if self.parent_id else None

    @property
    def duration(self) -> float:
        """Seconds from its start to its last message."""
        return self.updated - self.created

    @property
    def project_root(self) -> str | None:
        """What it is listed and counted under: the same for every worktree and subfolder of a repository."""
        return self.repository or self.project

    @property
    def folder_name(self) -> str:
        return folder_name(self.project_root)

    @property
    def project_label(self) -> str:
        """As `scp` would name it: `laptop:shop`."""
        return f"{self.machine}:{self.folder_name}" if self.machine else self.folder_name

    @property
    def branch_label(self) -> str:
        """Its branch, and beside it any worktree."""
        return " ".join(filter(None, (self.branch, self.worktree and f"[{self.worktree}]")))

    @property
    def has_subagent_costs(self) -> bool:
        return self.cost_with_subagents_usd != self.cost_usd and bool(self.cost_with_subagents_usd)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "client": self.client,
            "title": self.title,
            "project": self.project,
            "repository": self.repository,
            "worktree": self.worktree,
            "machine": self.machine,
            "branch": self.branch,
            "agent": self.agent,
            "models": list(self.models),
            "parent_id": self.parent_id,
            "relation": self.relation,
            "created": iso(self.created),
            "updated": iso(self.updated),
            "turns": self.turns,
            "user_prompts": self.user_prompts,
            "messages": self.messages,
            "tool_calls": self.tool_calls,
            "tokens": tokens_json(self.tokens),
            "cost_usd": self.cost_usd,
            "cost_with_subagents_usd": self.cost_with_subagents_usd,
            "cost_estimated": self.cost_estimated,
            "unpriced_models": list(self.unpriced_models),
            "files_changed": list(self.files_changed),
            "tags": list(self.tags),
            "pinned": self.pinned,
            "archived": self.archived,
            "hidden": self.hidden,
            "throwaway": self.throwaway,
            "kept": self.kept,
            "path": self.path,
        }


def tagged_title(session: Session) -> str:
    return " ".join((session.title, *session.tags))


def folder_name(project: str | None) -> str:
    """The last part of a project's path, whichever system wrote it."""
    return (project or "").replace("\\", "/").rstrip("/").rpartition("/")[2]


class Client(NamedTuple):
    """A program that writes sessions."""

    name: str  # claude-code
    label: str  # Claude Code
    short_label: str  # claude


class Problem(NamedTuple):
    """Something that was skipped. `cause` never quotes a transcript."""

    path: str
    line: int | None
    cause: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()
