"""A session's subagents and ancestors, and which of its tool calls it only inherited."""

from collections.abc import Iterable, Iterator
from functools import cache

from sessionbrowser.analysis.shell_runs import ShellRun, shell_runs
from sessionbrowser.index.db import conditions
from sessionbrowser.library.diffs import Diffs
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.model import Message, Session, Transcript


class Calls:
    """Tool calls, shown to it with originals before their forks."""

    def __init__(self) -> None:
        self._makers: dict[tuple[object, ...], str] = {}

    def is_own(self, session: Session, message: Message) -> bool:
        if message.tool is None:
            return True
        content = hash(message.tool.input_text())
        id, time = message.tool.id or object(), message.time or object()
        # Clients give a fork's copies new ids or new times, never both. A plain copy of a file keeps both.
        marks = [(content, id, time), (content, id), (content, time)]
        makers = [self._makers.setdefault(mark, session.key) for mark in marks]
        return all(maker == session.key for maker in makers[: 3 if session.parent_id else 1])


class Family:
    """It remembers what it has read, so make one for each question."""

    def __init__(self, catalog: Catalog, diffs: Diffs) -> None:
        self.catalog, self._diffs, self.ancestors = catalog, diffs, catalog.ancestors
        self._transcripts: dict[str, Transcript] = {}
        self._runs = cache(lambda key: list(shell_runs(self._transcripts[key])))

    def transcript(self, session: Session) -> Transcript:
        if session.key not in self._transcripts:
            self._transcripts[session.key] = self.catalog.transcript(session)
        return self._transcripts[session.key]

    def editors_of(self, name: str) -> list[Session]:
        """Every session that changed a file of this name, in any folder."""
        return self.catalog.workspace.index.select(conditions.edited_name(name))

    def active_between(self, start: float, end: float) -> list[Session]:
        return self.catalog.workspace.index.select(conditions.active_between(start, end))

    def repositories(self) -> list[str]:
        return sorted(self.catalog.in_use("repository"))

    def originals_first(self, sessions: Iterable[Session]) -> list[Session]:
        return sorted(sessions, key=lambda each: (len(self.ancestors(each)), each.created, each.updated))

    def askers(self, session: Session) -> Iterator[Session]:
        """The session that started a subagent, and so on up to the one that a person talked to."""
        for parent in self.ancestors(session):
            if session.relation != "subagent":
                return
            yield (session := parent)

    def inherited_subagents(self, session: Session) -> list[tuple[Transcript, int | None]]:
        """Those of a fork's ancestors whose calls it has too."""
        started = {tool.child_id for tool in self.transcript(session).calls().values()}
        ancestors = self.ancestors(session) if session.relation == "fork" else []
        theirs = (each for ancestor in ancestors for each in self.with_subagents(ancestor)[1:])
        return [each for each in theirs if started & {each[0].session.id, each[0].session.parent_id} - {None}]

    def with_subagents(self, session: Session) -> list[tuple[Transcript, int | None]]:
        """Its own transcript, then each live subagent's with the turn that started it, if that is known."""
        own = self.transcript(session)
        return [(own, None), *self._diffs.live_subagents(own)]

    def runs(self, session: Session) -> list[ShellRun]:
        self.transcript(session)
        return self._runs(session.key)

    def own_runs(self, session: Session) -> list[ShellRun]:
        calls = Calls()
        for ancestor in reversed(self.ancestors(session)) if self.runs(session) else ():
            for run in self.runs(ancestor):
                calls.is_own(ancestor, run.message)
        return [run for run in self.runs(session) if calls.is_own(session, run.message)]
