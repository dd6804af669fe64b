"""What every tool stands on: how it is declared, its usual arguments, and who is calling it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from mcp.server.mcpserver import Context
from pydantic import Field

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.model.search import Filters

Method = TypeVar("Method", bound=Callable[..., str])
# reads: changes nothing. adds: only makes something new. changes: can replace or remove something of ours.
Effect = Literal["reads", "adds", "changes"]

# Every request to the model carries these words, so an argument is described only if its name falls short.
ProjectPath = Annotated[str, Field(description='"*": all')]
Offset = Annotated[int, Field(ge=0)]  # An answer that is cut says which to pass.
TurnNumber = Annotated[int | None, Field(ge=1)]

EVERYWHERE = "*"


class Declaration(NamedTuple):
    title: str
    effect: Effect
    alias: str | None


DECLARED: dict[str, Declaration] = {}


def tool(title: str, effect: Effect = "reads", alias: str | None = None) -> Callable[[Method], Method]:
    """Offer a method as a tool. Its name, docstring and signature are what the model sees."""

    def declare(method: Method) -> Method:
        DECLARED[method.__name__] = Declaration(title, effect, alias)
        return method

    return declare


class Toolset:
    def __init__(self, library: Library) -> None:
        self.library = library

    def filters(self, project_path: str, **others: str) -> Filters:
        project = None if project_path.strip() == EVERYWHERE else project_path.strip() or "."
        return Filters(project=project, **{name: value or None for name, value in others.items()})

    def scope(self, project_path: str) -> str:
        """Where a tool looked, to follow `in`."""
        if project_path.strip() == EVERYWHERE:
            return "all projects"
        return f'{project_path or self.library.environment.cwd} (project_path="*" is all projects)'

    def caller_id(self, context: Context[Any, Any]) -> str | None:
        """The id of the session that makes this call, where its client says so."""
        meta: dict[str, Any] = dict(context.request_context.meta or {})
        workspace = self.library.workspace
        # A name in the request comes before one in the environment, which another client may have set.
        for environment in (Environment({"HOME": str(workspace.environment.home)}), workspace.environment):
            for store in workspace.store_types.values():
                if isinstance(id := store.calling_session(meta, environment), str) and id:
                    return id
        return None

    def turn_of(self, session: Session, turn: int | None, message_id: str) -> int | None:
        if not message_id:
            return turn
        found = self.library.transcript(session).turn_of(message_id.strip())
        if found is None:
            raise NotFoundError(f"Message not found: {message_id}. session_read shows each prompt's id.")
        if turn not in (None, found):
            raise UsageError(f"That message is in turn {found}, not {turn}. Give turn or message_id.")
        return found
