"""All that is known about one session."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sessionbrowser.model.git.commits import GitWork
from sessionbrowser.model.link import Link
from sessionbrowser.model.message import Todo
from sessionbrowser.model.session import Session
from sessionbrowser.model.state.working_state import Outcome
from sessionbrowser.model.totals.stats import Group, ToolUse, tools_json


class SessionInfo(NamedTuple):
    session: Session
    own: Group
    with_subagents: Group  # Its subagents' subagents too.
    models: Sequence[Group]
    tools: Sequence[ToolUse]  # As in the transcript, so with a fork's inherited calls.
    ancestors: Sequence[Session]  # The parent first.
    children: Sequence[Session]  # Subagents, forks and continuations.
    todos: Sequence[Todo]
    links: Sequence[Link] = ()
    links_problem: str | None = None  # Why a links file cannot be read.
    git: GitWork = GitWork()
    outcomes: Sequence[Outcome] = ()

    def to_json(self) -> dict[str, Any]:
        session = self.session
        return {
            **session.to_json(),
            **tools_json(self.tools),
            "children": [child.to_json() for child in self.children],
            "ancestors": [ancestor.id for ancestor in self.ancestors],
            "todos": [todo.to_json() for todo in self.todos],
            "links": [link.to_json() for link in self.links],
            "links_problem": self.links_problem,
            **self.git.to_json(),
            "outcomes": [outcome.to_json() for outcome in self.outcomes],
            "share_url": session.share_url,
            "version": session.version,
            "duration_s": round(session.duration, 3),
            "requests": self.own.requests,
            "cache_hit_rate": self.own.cache_hit_rate,
            "with_subagents": self.with_subagents.figures_json(),
        }
