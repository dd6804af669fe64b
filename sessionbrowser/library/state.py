"""A session's working state: derived from its transcript, and completed by a state file or a model."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from sessionbrowser.analysis.state.derivation import derive
from sessionbrowser.analysis.state.refinement import Refinement
from sessionbrowser.base import dates
from sessionbrowser.errors import ConfigError, UserDataError, cause
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.model import Kind, Session, Transcript
from sessionbrowser.model.state.settings import LOG_LEVELS, StateSettings, read_state_settings
from sessionbrowser.model.state.views import render
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.userdata import state_files, state_log
from sessionbrowser.userdata.state_files import PROJECT_FOLDER, file_name, stale_files
from sessionbrowser.userdata.state_merge import merge

_Asking = Literal["never", "unless resting", "always"]  # When the model is asked to read the new turns.
_REST_SECONDS = 60  # How long a model that failed is left alone, unless someone asks for it outright.


class States:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog
        self._model_rests_until = 0.0

    @property
    def state_settings(self) -> StateSettings:
        return read_state_settings(self.workspace.settings)

    def state(
        self, session: str | Session, *, refine: bool = False, cancelled: Callable[[], bool] | None = None
    ) -> WorkingState:
        """Goal, episodes, decisions, pending tasks, files and open errors, all redacted.

        It uses what a model has said before, and sends nothing. With `refine` it first waits for the model
        to read the new turns, if the settings switch on both `refine` and `auto_summary`.
        Once `cancelled`, it keeps its progress and returns the state as far as it got.
        """
        automatic = refine and self.state_settings.auto_summary
        return self._state(session, "unless resting" if automatic else "never", cancelled or never)

    def refine_state(self, session: str | Session) -> WorkingState:
        """Like `state` with `refine`, even if `auto_summary` is off."""
        if not self.state_settings.refine:
            raise ConfigError(
                f"No model is switched on. Set refine = true under [state] in {self.workspace.settings.file}."
            )
        return self._state(session, "always", never)

    def state_block(self, session: str | Session, *, characters: int | None = None) -> str:
        """The escaped `<session_state>` block, within the token budget. Empty if there is nothing to say."""
        return render(
            self.state(session), "xml", tokens=self.state_settings.max_tokens, characters=characters
        )

    def save_state(self, session: str | Session) -> Path:
        """Write `.session-state/<id>.json` in the session's project, or in the configured folder."""
        found = self.catalog.session(session)
        return self.store(found, self.state(found), in_project=True)

    def store(self, found: Session, state: WorkingState, *, in_project: bool = False) -> Path:
        chosen = self.state_settings.storage_folder
        folder = self._state_folder(found.project, chosen) if chosen or in_project else self._own_state_folder
        if folder is None:
            where = f"The folder {found.project} is gone" if found.project else "The session has no project"
            raise UserDataError(f"{where}, so there is nowhere to save its state.")
        path = folder / file_name(found.id)
        state_files.save(path, state)
        return path

    def clean_state(self, project: str | os.PathLike[str] | None = None) -> list[Path]:
        """Remove the state files that we wrote and have not updated for 30 days. Returns them.

        It looks in our data folder, and in `project` or else every known project and the working folder.
        """
        self.workspace.catch_up()
        known = self.catalog.in_use("project") | {str(self.workspace.environment.cwd)}
        projects = known if project is None else {str(self.workspace.environment.path(project))}
        folders = {self._own_state_folder, self._own_state_folder / "refined"}
        folders.update(folder for each in projects for folder in self._state_folders(each))
        removed = []
        for path in (path for folder in sorted(folders) for path in stale_files(folder)):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise UserDataError(f"Cannot remove {path}: {cause(error)}.") from error
            removed.append(path)
        return removed

    def erase(self, sessions: Iterable[Session]) -> None:
        """Remove all that we stored of their state, here and in their projects."""
        for session in sessions:
            folders = [self._own_state_folder, *self._state_folders(session.project)]
            for path in [*(folder / file_name(session.id) for folder in folders), self._refined(session.key)]:
                try:
                    state_files.erase(path)
                except OSError as error:
                    raise UserDataError(f"Cannot remove {path}: {cause(error)}.") from error

    def erase_unlisted(self) -> bool:
        """Remove the states in our data folder whose sessions are gone. Returns whether there was any."""
        own, names = self._own_state_folder, self.workspace.index.values("id, key")
        listed = {path for id, key in names for path in (own / file_name(id), self._refined(key))}
        unlisted = {*own.glob("*.json"), *own.glob("refined/*.json")} - listed
        for path in unlisted:
            with suppress(OSError):
                state_files.erase(path)
        return not all(path.exists() for path in unlisted)

    def _refined(self, key: str) -> Path:
        return self._own_state_folder / "refined" / file_name(key)

    def log_state(self, level: str, message: str) -> None:
        """Add a line to `state.log` in our data folder. `level` is debug, info, warning or error."""
        if LOG_LEVELS.index(level) >= LOG_LEVELS.index(self.state_settings.log_level):
            state_log.append(self.workspace.environment.data_dir / "state.log", level, message)

    def _state(self, session: str | Session, asking: _Asking, cancelled: Callable[[], bool]) -> WorkingState:
        found = self.catalog.as_listed(session)
        transcript = self.workspace.index.transcript(found)
        # Beside the index, so that it goes when that is rebuilt or a project is excluded.
        memory = self.workspace.index.build() / "state" / file_name(found.key)
        return self.state_of(transcript, memory.with_suffix(".state"), asking, cancelled)

    def state_of(
        self, transcript: StoredTranscript, memory: Path, asking: _Asking, cancelled: Callable[[], bool]
    ) -> WorkingState:
        settings = self.state_settings
        state = derive(transcript, memory, settings.max_episodes, cancelled)
        if settings.refine and not cancelled():
            state = self._with_model(state, transcript, asking, cancelled)
        return self._with_state_file(state, transcript)

    def _with_model(
        self, state: WorkingState, transcript: Transcript, asking: _Asking, cancelled: Callable[[], bool]
    ) -> WorkingState:
        key, known = transcript.session.key, None
        path = self._refined(key)
        with suppress(UserDataError):  # A damaged one is only asked for again.
            known = Refinement.restore(state_files.read_document(path).get("refinement"), transcript)
        wanted = asking == "always" or (asking == "unless resting" and dates.now() > self._model_rests_until)
        if wanted and transcript.positions([Kind.REPLY]) and not (known and known.is_current(transcript)):
            # These load urllib, which a hook has no time for.
            from sessionbrowser.analysis.state.endpoint import ModelError, complete
            from sessionbrowser.analysis.state.model_prompt import refine

            settings = self.state_settings
            ask = partial(complete, settings, self.workspace.environment.variables, cancelled=cancelled)
            self.log_state("debug", f"{key}: asking {settings.model}")
            try:
                known = refine(state, transcript, known, ask, settings.context_tokens)
                self.log_state("info", f"{key}: {settings.model} read up to turn {state.turns}")
                state_files.write_own(path, {"refinement": known._asdict()})
            except (ModelError, OSError) as error:
                self._model_rests_until = 0 if cancelled() else dates.now() + _REST_SECONDS
                note = f"The model's refinement is not up to date: {cause(error)}"
                self.log_state("warning", f"{key}: {note}.")
                reason = error.reason if isinstance(error, ModelError) else ""
                state = replace(state, notes=(f"{note} ({reason})." if reason else f"{note}.",))
        return known.apply(state, transcript) if known else state

    def _with_state_file(self, state: WorkingState, transcript: Transcript) -> WorkingState:
        for folder in self._state_folders(transcript.session.project):
            try:
                document = state_files.read_document(folder / file_name(state.session_id))
            except UserDataError as error:
                state = replace(state, notes=(*state.notes, str(error)))
                continue
            if theirs := state_files.foreign_part(document):
                state = merge(state, theirs, state_files.foreign_time(document), transcript)
        return state

    @property
    def _own_state_folder(self) -> Path:
        return self.workspace.environment.data_dir / "state"

    def _state_folders(self, project: str | None) -> list[Path]:
        folders = (self._state_folder(project, name) for name in ("", self.state_settings.storage_folder))
        return [folder for folder in dict.fromkeys(folders) if folder]

    def _state_folder(self, project: str | None, name: str) -> Path | None:
        if name.startswith("~") or os.path.isabs(name):
            return self.workspace.environment.path(name)
        if project and os.path.isabs(project) and os.path.isdir(project):
            return Path(project, name or PROJECT_FOLDER)
        return None
