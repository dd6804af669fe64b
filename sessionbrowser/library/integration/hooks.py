"""Answering a client's hook: storing the session's working state, and handing it back to the model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from sessionbrowser.base import dates
from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.errors import UserDataError
from sessionbrowser.index.refresh.follow import follow
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.live.signals import Signal, Signals
from sessionbrowser.model import Kind
from sessionbrowser.model.state.views import render
from sessionbrowser.repository.fields import Json, as_text, as_time
from sessionbrowser.repository.integration import Event, Integration
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.userdata.state_files import file_name

if TYPE_CHECKING:
    from sessionbrowser.library.state import States


class HookAnswer(NamedTuple):
    output: str = ""  # For the client, in its own format.
    to_refine: str | None = None  # The key of a session that the model should read, once nobody waits.


class Hooks:
    def __init__(self, workspace: Workspace, states: Callable[[], States]) -> None:
        """The states are asked for only by an event that needs them: most only tell the board."""
        self.workspace, self._states = workspace, states

    def hook(
        self, client: str, given: Mapping[str, Any], cancelled: Callable[[], bool] = never
    ) -> HookAnswer:
        """`given` is the client's event. It reads that one session, takes no lock and asks no model.

        Once `cancelled`, it keeps its progress for the next call and answers nothing.
        """
        integrations = [store.integration() for store in self.workspace.stores_of(client)]
        event = integrations[0].event(given := dict(given))
        self._tell_the_board(integrations[0], given)
        if event is None or not event.session_id:
            return HookAnswer()
        return self._answer(integrations, event, given, cancelled)

    def _tell_the_board(self, integration: Integration, given: Json) -> None:
        if integration.tells_the_board and (id := as_text(given.get("session_id"))):
            from sessionbrowser.live.processes import own_ancestors  # It loads psutil.

            time = as_time(given.get("time") or given.get("timestamp")) or dates.now()
            signal = Signal(integration.store.client, id, time, own_ancestors(), integration.state(given))
            Signals(self.workspace.environment.cache_dir).send(signal)

    def _answer(
        self, integrations: list[Integration], event: Event, given: Json, cancelled: Callable[[], bool]
    ) -> HookAnswer:
        # Beside the index, so that it goes when that is rebuilt or a project is excluded.
        integration, folder = integrations[0], self.workspace.index.build() / "hooks"
        memory = (folder / file_name(f"{integration.store.client}-{event.session_id}")).with_suffix(".state")
        told = memory.with_suffix(".told")
        if integration.injection == "after_start" and event.moment == "start":
            told.unlink(missing_ok=True)
            return HookAnswer()
        transcript = self._follow(integrations, event, folder)
        if transcript is None:
            return HookAnswer()
        states = self._states()
        settings = states.state_settings
        wanted = _wants_block(integration, event, transcript, told) and settings.injection
        if event.moment == "request" and not wanted:
            return HookAnswer()
        state, key = states.state_of(transcript, memory, "never", cancelled), transcript.session.key
        if cancelled():
            states.log_state("warning", f"{key}: out of time; the next hook reads on")
            return HookAnswer()
        try:
            states.store(transcript.session, state)
        except UserDataError as error:
            states.log_state("warning", f"{key}: {error}")
        tokens = min(settings.max_tokens, integration.most_tokens or settings.max_tokens)
        block = render(state, "xml", tokens=tokens, characters=integration.most_characters) if wanted else ""
        states.log_state("debug", f"{key}: {event.moment}, {len(block)} characters injected")
        refine = settings.refine and settings.auto_summary and event.moment != "request"
        return HookAnswer(block and integration.reply(block, given), key if refine else None)

    def _follow(self, integrations: list[Integration], event: Event, folder: Path) -> StoredTranscript | None:
        for integration in integrations:
            store, copies = cast(Store, integration.store), []
            for source in integration.sources(event):
                transcript = follow(store, source, folder, self.workspace.index.inputs.excluded)
                if transcript and (transcript.session.id == event.session_id or source.path == event.path):
                    copies.append(transcript)
            if copies:
                return max(copies, key=lambda copy: (copy.session.updated, copy.session.messages))
        return None


def _wants_block(integration: Integration, event: Event, transcript: StoredTranscript, told: Path) -> bool:
    """`told` holds how often the session had been compacted when its model last had all that it needs."""
    if integration.injection != "after_start":
        return event.moment == ("request" if integration.injection == "always" else "start")
    known = told.read_bytes() if told.exists() else None
    compactions = b"%d" % len(transcript.positions([Kind.COMPACTION]))
    wanted = event.moment == "request" and known != compactions
    if wanted or known is None:
        with suppress(OSError):
            make_private_folder(told.parent)
            write_atomically(told, compactions if wanted else b"0")
    return wanted
