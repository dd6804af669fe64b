"""A fork or a continuation on its way from a plan to a client's store."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir
from typing import ClassVar, Literal, NamedTuple

from sessionbrowser.analysis.forks.conversation import Retelling, count_marks, retell
from sessionbrowser.analysis.forks.handover import LAST_MESSAGES, handover
from sessionbrowser.base.drafts import writing_in
from sessionbrowser.base.text import one_line, plural, short_count
from sessionbrowser.errors import SessionBrowserError, UsageError
from sessionbrowser.library.notes import Notes
from sessionbrowser.library.provenance.provenance import Provenance
from sessionbrowser.library.resume import Launcher, has_placeholders
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Kind, Launch, Session
from sessionbrowser.model.forks import Child, Note, Plan
from sessionbrowser.model.message import OPENERS
from sessionbrowser.repository.registry import writable
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.writer import CannotFork, NewSession, Said

_TITLE_CHARACTERS = 120
_OUR_SUFFIX = r" \((fork|fork at turn \d+|continued)\)$"
_CHOOSE_FOLDER = "Choose another folder (--folder)."


class Ingredients(NamedTuple):
    """The parts of the library that a draft needs."""

    workspace: Workspace
    catalog: Catalog
    launcher: Launcher
    notes: Notes
    states: States
    provenance: Provenance


class Destination(NamedTuple):
    """Where a new session goes. The client and the folder default to those of the one that it comes from."""

    client: str | None
    folder: str | None
    redact: bool = True  # Another client sends what it is given to another provider, so it gets no secrets.


class Draft(ABC):
    relation: ClassVar[Literal["fork", "continuation"]]
    makes_folder = False

    def __init__(self, parts: Ingredients, session: str | Session, to: Destination) -> None:
        # Wrong usage is told before a wrong id.
        chosen = None if to.client is None else parts.workspace.stores_of(to.client)
        self.parts, self.session = parts, parts.catalog.as_listed(session)
        self.transcript = parts.workspace.index.transcript(self.session)
        self.store = self._target(chosen or parts.workspace.stores_of(self.session.client))
        if self.store.client not in (targets := writable(parts.workspace.store_types)):
            why = f"Sessions cannot be written for {self.store.label}."
            raise SessionBrowserError(f"{why} Choose a client (--to): {', '.join(targets)}.")
        self.writer = self.store.writer(self._program())
        self.is_same_client = self.store.client == self.session.client
        self.redacts = to.redact and not self.is_same_client
        # A subagent's own agent cannot be talked to.
        keeps_agent = self.is_same_client and self.session.relation != "subagent"
        self.agent = self.session.agent if keeps_agent else None
        self._chosen_folder = to.folder

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def _write(self, new: NewSession) -> str: ...

    def _arguments(self) -> list[str]:
        """What the client is started with, besides the session."""
        return []

    def write(self) -> Child:
        plan = self.plan()
        if plan.obstacle:
            raise SessionBrowserError(plan.obstacle)
        cache_dir = self.parts.workspace.environment.cache_dir
        # A client that imports the session gets it through the temporary folder.
        with writing_in(cache_dir, self.store.root, below=True), writing_in(cache_dir, Path(gettempdir())):
            id = self._write(NewSession(plan.title, plan.folder, plan.agent))
        # Asked again, as only writing shows that some sessions cannot be copied as they are.
        plan = self.plan()
        key, notes = f"{plan.client}:{id}", list(plan.notes)
        # The session exists from here on, so a failure must not hide its id.
        try:
            self.parts.notes.record_lineage(key, self.session, self.relation, plan.title)
        except SessionBrowserError as error:
            notes.append(Note(f"Where it came from could not be recorded. {error}", warning=True))
        try:
            launch, obstacle = self._launch(key, plan)
        except SessionBrowserError as error:
            launch, obstacle = None, str(error)
        if obstacle:
            notes.append(Note(obstacle, warning=True))
        elif plan.folder_is_gone:
            obstacle = self._gone(plan.folder)
        return Child(id, replace(plan, notes=tuple(notes)), launch, obstacle)

    def _launch(self, key: str, plan: Plan) -> tuple[Launch | None, str | None]:
        parts = self.parts
        parts.catalog.refresh()
        child = parts.catalog.session_by_key(key)
        if parts.workspace.sent:
            return None, f"It is in your own history now. To open it: sessionbrowser resume {key}"
        if child is None:
            return (None, f"It is not listed here: see exclude_projects. Open it in {self.store.label}.")
        parts.launcher.keep_before_start(child)
        launch = parts.launcher.plan_resume(child, folder=plan.folder, arguments=self._arguments())
        obstacles = parts.launcher.resume_obstacles(child, folder=plan.folder)
        # The plan has told of a missing folder, and a new file only looks as if a client had it open.
        return launch, next((o.message for o in obstacles if o.kind not in ("folder", "running")), None)

    def _target(self, stores: list[Store]) -> Store:
        own, session = self.transcript.store, self.session
        # An added root that is named as in a home, such as laptop/.claude, is taken for a synced copy too.
        usual = stores[0]
        is_added = own.root not in usual.default_roots(self.parts.workspace.environment)
        if session.machine or (is_added and own.root.match(usual.home_folder)):
            return usual  # The next sync would undo what is written into the copy.
        # A copy in a root that the client cannot be pointed at would be of no more use than the session.
        is_usable = session.relation == "subagent" or not own.why_not_resume(session, self.transcript.source)
        return next((store for store in stores if store.root == own.root and is_usable), usual)

    def _program(self) -> list[str]:
        """The configured command, without the part that says which session to open."""
        command = self.parts.launcher.configured_command(self.store.client)
        return command[:1] if has_placeholders(command) else command

    def _secrets(self, redacted: int) -> list[Note]:
        label = self.store.label
        if self.redacts and redacted:
            return [Note(f"Redacted {plural(redacted, 'secret')}, which {label} would send to its provider.")]
        if self.redacts or self.is_same_client:
            return []
        return [Note(f"Secrets are not redacted, and {label} will send them to its provider.", warning=True)]

    def _plan(self, suffix: str, notes: list[Note], redacted: int) -> Plan:
        notes += self._secrets(redacted)
        environment, project = self.parts.workspace.environment, self.session.project or ""
        obstacle, is_gone = self.writer.obstacle(), False
        if self.parts.workspace.is_demo and self.writer.runs_client:
            obstacle = (
                f"Only {self.store.label} itself can add to its sessions, and the demo runs no client. "
                "Choose another one."
            )
        if self._chosen_folder:
            is_own = self._chosen_folder == project and os.path.isabs(project)
            folder = project if is_own else str(environment.path(self._chosen_folder))
            if is_gone := not (self.makes_folder or os.path.isdir(folder)):
                obstacle = self._gone(folder) if is_own else f"{environment.tilde(folder)} is not a folder."
        elif not os.path.isabs(project):
            folder = str(environment.cwd)
            why = f"{project} is a folder of another system" if project else "The session names no folder"
            notes.append(Note(f"{why}, so it goes to {environment.tilde(folder)}. {_CHOOSE_FOLDER}", True))
        else:
            folder, is_gone = project, not os.path.isdir(project)
            if is_gone and self.writer.needs_folder:
                obstacle = obstacle or self._gone(folder)
            elif is_gone:
                notes.append(Note(self._gone(folder), warning=True))
        if not self.transcript.positions([*OPENERS, Kind.REPLY, Kind.TOOL, Kind.COMPACTION]):
            obstacle = "The session has no conversation to carry on from."
        title = one_line(re.sub(_OUR_SUFFIX, "", self.session.title), _TITLE_CHARACTERS)
        return Plan(
            self.session,
            self.relation,
            self.store.client,
            folder,
            f"{title} ({suffix})",
            tuple(notes),
            agent=self.agent,
            redacted=redacted if self.redacts else None,
            folder_is_gone=is_gone,
            obstacle=obstacle,
        )

    def _gone(self, folder: str) -> str:
        shown = self.parts.workspace.environment.tilde(folder)
        return f"The folder {shown} is gone, so {self.store.label} cannot start there. {_CHOOSE_FOLDER}"


class Fork(Draft):
    relation = "fork"

    def __init__(self, parts: Ingredients, session: str | Session, to: Destination, at: int | None) -> None:
        if at is not None and at < 1:
            raise UsageError(f"There is no turn {at}: turns are numbered from 1.")
        super().__init__(parts, session, to)
        self.total = len(self.transcript.turns)
        self.turns = at or self.total
        if self.turns > self.total:
            raise SessionBrowserError(f"There is no turn {at}: the session has {plural(self.total, 'turn')}.")
        is_own_format = type(self.transcript.store) is type(self.store)
        # None while a copy with full fidelity is possible.
        self._why_text = self.writer.why_not_copy(self.transcript) if is_own_format else ""

    def plan(self) -> Plan:
        suffix = "fork" if self.turns == self.total else f"fork at turn {self.turns}"
        redacted = self._retelling.redacted if self.redacts else 0
        plan = self._plan(suffix, [*self._fidelity(), *self._damage(), *self._files()], redacted)
        return replace(plan, turns=self.turns, as_text=self._why_text is not None)

    def _write(self, new: NewSession) -> str:
        if self._why_text is None:
            try:
                return self.writer.fork(new, self.transcript, self.turns)
            except CannotFork as error:
                self._why_text = str(error) or "It cannot be copied as it is."
        return self.writer.create(new, self._retelling.conversation)

    @cached_property
    def _retelling(self) -> Retelling:
        return retell(self.transcript, self.turns, self.store.context_tokens, redact=self.redacts)

    def _fidelity(self) -> list[Note]:
        label = self.store.label
        if self._why_text is None:
            return [Note(f"{label} gets an exact copy, tool calls and thinking included.")]
        loss = f"{label} gets tool calls as text. Thinking and images are dropped."
        notes = [Note(f"{self._why_text} {loss}".lstrip(), warning=True)]
        if cuts := self._retelling.cuts:
            context = short_count(self.store.context_tokens)
            notes.append(
                Note(f"Too long for its context of {context} tokens: {'; '.join(cuts)}.", warning=True)
            )
        return notes

    def _damage(self) -> list[Note]:
        end = self.transcript.turns[self.turns - 1].end
        if not any(position < end for position in self.transcript.positions([Kind.SKIPPED])):
            return []
        return [
            Note("A record that cannot be read was skipped. `sessionbrowser doctor` says why.", warning=True)
        ]

    def _files(self) -> list[Note]:
        text = "A fork rewinds the conversation, not the files."
        if files := self._changed_after_cut:
            text += f" {plural(len(files), 'file')} changed after turn {self.turns}:"
        elif self.turns < self.total:
            text += f" No edit is recorded after turn {self.turns}."
        return [Note(text, warning=bool(files), files=files)]

    @cached_property
    def _changed_after_cut(self) -> tuple[str, ...]:
        transcript, cut = self.transcript, self.transcript.turns[self.turns - 1].end
        paths = {path for at, own in transcript.edited_paths().items() if at >= cut for path in own}
        started = {tool.child_id for at, tool in transcript.calls().items() if at >= cut}
        for child in self.parts.catalog.subagents(self.session):
            if child.id in started:
                paths.update(child.files_changed)
        return tuple(sorted(paths))


class Continuation(Draft):
    relation = "continuation"

    def __init__(
        self, parts: Ingredients, session: str | Session, to: Destination, agent: str | None
    ) -> None:
        agent = (agent or "").strip()
        if agent.startswith("-") or agent != one_line(agent, 100):
            raise UsageError(f"“{one_line(agent, 40)}” cannot be the name of an agent.")
        super().__init__(parts, session, to)
        self.agent, self._chosen_agent = agent or self.agent, agent
        has_no_agents = self.writer.agent_arguments(agent) is None
        self._agent_in_words = agent if has_no_agents else ""

    def _arguments(self) -> list[str]:
        return (self.writer.agent_arguments(self._chosen_agent) if self._chosen_agent else None) or []

    def plan(self) -> Plan:
        state = "the goal, open todos and errors, decisions, changed files"
        last = f"the last {LAST_MESSAGES} assistant messages"
        notes = [Note(f"A short new session that opens with {state} and {last}.")]
        if self._agent_in_words:
            text = f"{self.store.label} has no agents to choose from, so the opening only names {self.agent}."
            notes.append(Note(text, warning=True))
        return self._plan("continued", notes, count_marks(self._opening) if self.redacts else 0)

    @cached_property
    def _opening(self) -> list[Said]:
        state = self.parts.states.state(self.session)
        label = self.parts.workspace.clients[self.session.client].label
        return handover(self.transcript, state, label, self._agent_in_words, redact=self.redacts)

    def _write(self, new: NewSession) -> str:
        return self.writer.create(new, self._opening)
