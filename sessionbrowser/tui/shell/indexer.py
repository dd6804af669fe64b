"""Keeping the index up to date while the browser runs."""

import threading
import time
from collections.abc import Callable, Sequence

from textual.message import Message

from sessionbrowser.errors import cause
from sessionbrowser.library import Library
from sessionbrowser.model.search import Progress
from sessionbrowser.model.status import Status

PROGRESS_INTERVAL = 0.2
LISTING_INTERVAL = 0.6
RETRY_INTERVAL = 5.0
GRACE = 0.4  # How long quitting waits for a thread. What it leaves half done, SQLite rolls back.


class Indexed(Message):
    """`progress` is None at the end of a stage. `changed` says that the stage has added something."""

    def __init__(self, stage: str, progress: Progress | None, changed: bool) -> None:
        super().__init__()
        self.stage, self.progress, self.changed = stage, progress, changed


class Looked(Message):
    """The running sessions have changed. `ring` says that one has begun to need the person."""

    def __init__(self, status: Status, ring: bool, is_first: bool) -> None:
        super().__init__()
        self.status, self.ring, self.is_first = status, ring, is_first


class Crashed(Message):
    """Carries an error from a thread to the app, which reports it."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


class Indexer:
    """One thread refreshes, then watches. A second adds tool text and a third vectors, so that new
    sessions wait for neither. A fourth follows the running sessions.

    `chores` are called on the second once all is indexed, and again after each change in the stores.
    They should return soon once `stopping` is set. An error becomes a notice.
    """

    def __init__(
        self,
        library: Library,
        stopping: threading.Event,
        post: Callable[[Message], object],
        chores: Sequence[Callable[[], object]],
    ) -> None:
        self.refreshed = False  # The stores have been read once.
        self.has_tool_text = False  # And their tool text has been indexed.
        self._library, self._stopping, self._post, self._chores = library, stopping, post, chores
        self._text_wanted = threading.Event()
        self._text_done = False
        self._has_read = threading.Event()
        self._has_looked = False
        self._vectors_wanted = threading.Event()
        self._model_wanted = False
        self._threads: list[threading.Thread] = []
        self._reported: set[str] = set()

    @property
    def busy(self) -> bool:
        return self._text_wanted.is_set() or not (self._text_done and self._has_looked)

    def start(self) -> None:
        for job in (self._follow_stores, self._follow_up, self._add_vectors, self._follow_board):
            thread = threading.Thread(target=self._attempt, args=(job,), name="index", daemon=True)
            thread.start()
            self._threads.append(thread)

    def stop(self) -> None:
        self._stopping.set()
        self._has_read.set()
        self._text_wanted.set()
        self._vectors_wanted.set()
        deadline = time.monotonic() + GRACE
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def refresh(self, *, announce: bool = False) -> None:
        """Read what changed. It blocks, so call it off the UI thread."""
        changed = self._attempt(lambda: self._library.refresh(self._reporter(), self._stopping.is_set))
        first, self.refreshed = not self.refreshed, True
        self._post(Indexed("sessions", None, changed or announce))
        if changed or first:
            self._text_wanted.set()

    def turn_meaning_on(self) -> None:
        self._model_wanted = True
        self._vectors_wanted.set()

    def _follow_stores(self) -> None:
        self.refresh()
        self._has_read.set()
        for _ in self._library.watcher.watch(self._stopping):
            self.refresh()

    def _follow_board(self) -> None:
        shown = Status()

        def follow() -> None:
            nonlocal shown
            for status, needy in self._library.board.follow(self._stopping):
                if status != shown:  # Otherwise the app sleeps on.
                    shown, ring = status, self._library.board.alert(needy)
                    self._post(Looked(status, ring, not self._has_looked))
                self._has_looked = True

        self._has_read.wait()
        while not self._stopping.is_set():
            self._attempt(follow)
            self._has_looked = True
            self._stopping.wait(RETRY_INTERVAL)

    def _follow_up(self) -> None:
        while self._text_wanted.wait() and not self._stopping.is_set():
            self._text_done = False
            self._text_wanted.clear()
            added = self._attempt(
                lambda: self._library.workspace.index_tool_text(self._reporter(), self._stopping.is_set)
            )
            self.has_tool_text = True
            self._post(Indexed("tools", None, added))
            self._vectors_wanted.set()
            for chore in self._chores:
                if not self._stopping.is_set():
                    self._attempt(chore)
            self._text_done = True

    def _add_vectors(self) -> None:
        meaning = self._library.meaning
        while self._vectors_wanted.wait() and not self._stopping.is_set():
            self._vectors_wanted.clear()
            if self._model_wanted:
                self._model_wanted = False
                self._reported.clear()  # Whoever tries again should hear again why it failed.
                self._post(Indexed("model", Progress("model", 0, 1), False))
                self._attempt(lambda: meaning.turn_on(self._reporter()))
                self._post(Indexed("model", None, False))
            if meaning.is_on:
                added = self._attempt(lambda: meaning.build(self._reporter(), self._stopping.is_set))
                self._post(Indexed("meaning", None, added))

    def _reporter(self) -> Callable[[Progress], None]:
        # Work that ends within the first interval shows no bar, so a live session causes no flicker.
        shown = listed = time.monotonic()

        def report(progress: Progress) -> None:
            nonlocal shown, listed
            now = time.monotonic()
            if now - shown >= PROGRESS_INTERVAL:
                relist = progress.stage == "sessions" and now - listed >= LISTING_INTERVAL
                shown, listed = now, now if relist else listed
                self._post(Indexed(progress.stage, progress, relist))

        return report

    def _attempt(self, job: Callable[[], object]) -> bool:
        try:
            return bool(job())
        except Exception as error:
            if cause(error) not in self._reported:  # The same failure would return with each change.
                self._reported.add(cause(error))
                self._post(Crashed(error))
        return False
