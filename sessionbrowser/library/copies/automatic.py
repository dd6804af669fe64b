"""The keeping that nobody has to ask for, and what a person is told of it."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, partial

from sessionbrowser.base.text import listing, one_line, plural, short_size
from sessionbrowser.index.db.conditions import in_state, one_of
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.index.db.holdings import left_out, stamps
from sessionbrowser.index.db.sessions import Where
from sessionbrowser.index.refresh.scan import store_name
from sessionbrowser.library.copies.families import ONLY_COPIES, Families, Original
from sessionbrowser.library.copies.keeper import copy_all, delete_by_ledger, locked
from sessionbrowser.library.copies.policy import Policy
from sessionbrowser.library.copies.schedule import Schedule
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.model import Session
from sessionbrowser.model.copies import KeepReport
from sessionbrowser.userdata.choices import read_choices, set_flag
from sessionbrowser.userdata.ledger import Entry, changing_ledger, read_ledger

_PATIENCE_SECONDS = 3  # With a program that is copying already, most likely every session.


class AutomaticCopies:
    """It goes by the index as it stands, and never refreshes it."""

    def __init__(self, workspace: Workspace, catalog: Catalog, policy: Policy) -> None:
        self.workspace, self.catalog, self.policy = workspace, catalog, policy

    def copy_all(self, cancelled: Callable[[], bool] = never) -> KeepReport:
        """For the browser, `index` and `mcp`."""
        if not self.policy.is_automatic():
            return KeepReport()
        return self._copy(self._wanted(self.policy.copyable()), cancelled, cancelled)

    def copy_due(self) -> KeepReport:
        """For any other command: what its client will delete within two weeks."""
        if not self.policy.is_automatic():
            return KeepReport()
        uncopied = self._wanted(one_of(self._uncopied()), whole=False)
        schedule = cache(partial(Schedule, self.workspace.index))
        due = [each for each in uncopied if schedule(each.store).is_due_soon(each)]
        return self._copy(due, _after(_PATIENCE_SECONDS))

    def _uncopied(self) -> set[str]:
        """The keys of those that would be deleted, and have no copy or an old one."""
        workspace, keys = self.workspace, set()
        for store in (store for store in workspace.stores if store.expires):
            ledger = read_ledger(workspace.mirrors.of(store.client, store.root).ledger)
            copied = {source for entry in ledger.values() for source in entry.sources.items()}
            held = workspace.index.use(partial(stamps, store_name=store_name(store)))
            keys |= {key for key, source, stamp in held if not stamp or (source, stamp) not in copied}
        return keys

    def copy_opened(self, session: Session) -> KeepReport:
        """Gemini CLI may delete a session at its next start once it was resumed, whatever its age."""
        if not self.policy.is_automatic():
            return KeepReport()
        own = self._wanted(one_of([session.key]) & self.policy.copyable())
        return self._copy(own, _after(_PATIENCE_SECONDS))

    def _wanted(self, chosen: Where, whole: bool = True) -> list[Original]:
        return self.policy.wanted(Families(self.workspace, chosen, whole=whole).originals())

    def _copy(
        self,
        originals: Sequence[Original],
        gives_up: Callable[[], bool],
        cancelled: Callable[[], bool] = never,
    ) -> KeepReport:
        """`gives_up` ends the wait for the lock, and `cancelled` the copying."""
        report, mirrors = KeepReport(), self.workspace.mirrors
        if originals:
            with suppress(Interrupted), self._locked(gives_up):
                # Asked again, as one may have been forgotten meanwhile.
                copy_all(mirrors, self.policy.wanted(originals), report, interrupting(cancelled))
                if report.files_copied:
                    mirrors.tidy()
        return report

    def drop_excluded(self) -> int:
        """Delete the copies of excluded projects, but for those asked for by name. Returns how many."""
        self._enter_unaccounted()
        if not (rules := self.workspace.index.inputs.excluded):
            return 0
        chosen, dropped = read_choices(self.workspace.user_database).sessions, 0
        excluded = cache(lambda project: is_excluded(project, rules))
        for mirror, home in self.workspace.kept.mirrored():
            store = self.workspace.kept.store_over(mirror)
            names = [store_name(home), store_name(store)]
            folders = self.workspace.index.use(partial(left_out, store_names=names))
            keys = [
                key
                for key, entry in read_ledger(mirror.ledger).items()
                if any(map(excluded, (entry.project, *map(folders.get, entry.sources))))
                and not chosen.get(key)
            ]
            if keys := [key for key in keys if not self.catalog.session_by_key(key)]:
                with suppress(Interrupted), self._locked(_after(_PATIENCE_SECONDS)):
                    delete_by_ledger(mirror, store, keys)
                    self.workspace.mirrors.tidy()
                    dropped += len(keys)
        return dropped

    def _enter_unaccounted(self) -> None:
        """Copies whose originals went before there was a ledger: excluding their project must find them."""
        mirrors = [mirror for mirror, _ in self.workspace.kept.mirrored()]
        entered = {key for mirror in mirrors for key in read_ledger(mirror.ledger)}
        unaccounted = ONLY_COPIES & ~one_of(entered)
        if not (missing := self.workspace.index.select(unaccounted)):
            return
        families = Families(self.workspace, unaccounted)
        for mirror in mirrors:
            held = {source.key for source in self.workspace.kept.store_over(mirror).scan([])}
            with suppress(Interrupted), self._locked(), changing_ledger(mirror.ledger) as ledger:
                for session in (each for each in missing if each.client == mirror.client):
                    if own := families.source_keys(session.key) & held:
                        ledger[session.key] = Entry(session.project, dict.fromkeys(own, ""), None)

    def _locked(self, gives_up: Callable[[], bool] = lambda: True) -> AbstractContextManager[None]:
        """Raises Interrupted if another program still holds the lock when `gives_up`."""
        return locked(self.workspace.mirrors, interrupting(gives_up))

    def announcement(self) -> str | None:
        """That sessions are being kept, until `take_news` has said so."""
        workspace = self.workspace
        if not self.policy.is_by_default() or read_choices(workspace.user_database).announced:
            return None
        ledgers = [(home.label, read_ledger(mirror.ledger)) for mirror, home in workspace.kept.mirrored()]
        if not (count := sum(len(ledger) for _, ledger in ledgers)):
            return None
        size = short_size(workspace.mirrors.size())
        clients = listing(dict.fromkeys(label for label, ledger in ledgers if ledger))
        return (
            f"Keeping copies of {plural(count, 'session')} that {clients} would delete"
            f" ({size}). To switch this off: sessionbrowser keep --no-automatic"
        )

    def take_news(self) -> list[str]:
        """What a person should hear once. It also deletes the copies of projects that are now excluded."""
        news = []
        if dropped := self.drop_excluded():
            news.append(f"Deleted our copies of {plural(dropped, 'session')} in excluded projects.")
        if announcement := self.announcement():
            set_flag(self.workspace.user_database, "keep_announced", True)
            news.append(announcement)
        if self.policy.is_automatic() and (early := self._take_vanished()):
            news.append(_vanished(early))
        return news

    def _take_vanished(self) -> list[Session]:
        """Those that went before they were due. Whether a person or the client did it, nothing says."""
        index, early = self.workspace.index, list[Session]()
        for mirror, home in self.workspace.kept.mirrored():
            watched = [key for key, entry in read_ledger(mirror.ledger).items() if entry.modified]
            if gone := index.select(in_state("kept") & one_of(watched)):
                schedule = Schedule(index, home)
                with suppress(Interrupted), self._locked(), changing_ledger(mirror.ledger) as ledger:
                    for session in gone:
                        if (entry := ledger.get(session.key)) and entry.modified:
                            is_due = home.expires and schedule.was_due(session, entry.modified)
                            early += [] if is_due else [session]
                            entry.modified = None
        return early


def interrupting(cancelled: Callable[[], bool]) -> Callable[[], None]:
    def checkpoint() -> None:
        if cancelled():
            raise Interrupted

    return checkpoint


def _after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _vanished(sessions: Sequence[Session]) -> str:
    if len(sessions) == 1:
        return (
            f"“{one_line(sessions[0].title, 50)}” was deleted before it was due, and our copy stays."
            f" To delete that too: sessionbrowser forget {sessions[0].id}"
        )
    return (
        f"{len(sessions):,} sessions were deleted before they were due, and our copies stay:"
        " `sessionbrowser search is:kept` lists them. To delete one: sessionbrowser forget ID"
    )
