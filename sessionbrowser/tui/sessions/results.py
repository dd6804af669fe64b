"""The pane that keeps the list in step with the question asked and with the history."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message
from textual.widgets import Static

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Session
from sessionbrowser.model.search import Match
from sessionbrowser.tui.sessions import texts
from sessionbrowser.tui.sessions.searcher import Answer, Question, Searcher
from sessionbrowser.tui.sessions.table import SessionList
from sessionbrowser.tui.shell.background import explain, in_background
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.indexer import Indexed
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.frame import Pane

FIRST_ANSWER_WAIT = 0.15  # The first frame waits this long for its rows, rather than flash empty.
PARTIAL_WAIT = 0.01  # A partial answer waits this long after the key, as a fuller one may be on its way.
SNIPPET_BATCH = 0.03  # Snippets are shown at least this often while they are read.


class SearchResults(Pane):
    DEFAULT_CSS = """
    SearchResults { layers: rows message; }
    SearchResults > SessionList { layer: rows; height: 1fr; }
    SearchResults > #instead {
        layer: message; display: none; align: center middle; overflow-y: auto; background: $background;
    }
    SearchResults > #instead > Static { width: auto; max-width: 100%; padding: 0 2; }
    """

    app: Host

    class Changed(Message):
        """The rows, the cursor or the marks have changed."""

    class _Answered(Message, bubble=False):
        def __init__(self, answer: Answer) -> None:
            super().__init__()
            self.answer = answer

    def __init__(self, label: str) -> None:
        super().__init__(classes="pane -active")
        self.answer: Answer | None = None  # The one on the screen.
        self.marked: dict[str, Session] = {}
        self.list = SessionList(
            {name: client.short_label for name, client in self.app.library.clients.items()}
        )
        self._searcher, self._label = Searcher(self.app.library), label
        self._message = Static()
        self._instead = Container(self._message, id="instead")
        self._border_texts = ("", "")
        self._asked_at = 0.0
        self._outdated = False  # The history changed while a question was being answered.
        self._settled = False  # The cursor is on a session that it should stay on.
        self._wanted_key: str | None = None
        self._waiting: list[Callable[[], object]] = []
        self._snippets_of: tuple[Results | None, set[str]] = (None, set())
        self._snippet_requests = 0

    def compose(self) -> ComposeResult:
        yield self.list
        yield self._instead

    def on_mount(self) -> None:
        self._searcher.listener = lambda answer: self.post_message(self._Answered(answer))
        self.app.history_changed.subscribe(self, lambda _: self._ask_again())
        self.app.indexed.subscribe(self, self._indexed)
        self.app.status_changed.subscribe(self, lambda looked: self._show_running(looked.is_first))
        self._show_running()

    def on_unmount(self) -> None:
        self._searcher.close()

    @property
    def question(self) -> Question | None:
        """The one asked last, which may not be answered yet."""
        return self._searcher.question

    @property
    def busy(self) -> bool:
        return not (self.answer and self.answer.number == self._searcher.number and self.answer.complete)

    @property
    def history_is_empty(self) -> bool:
        answer = self.answer
        if answer is None or answer.total or answer.error or answer.question.only:
            return False
        return self.app.indexer.refreshed and not self.busy

    def ask(self, question: Question) -> None:
        """Ask, unless it was asked last. The cursor goes to the best row unless only folds changed.

        Marks belong to one query: under another, they would be out of sight and still be acted on.
        """
        before = self._searcher.question
        if question != before:
            if (
                before is None
                or before._replace(unfolded=question.unfolded, show_all=question.show_all) != question
            ):
                self._settled, self._wanted_key, self._waiting = False, None, []
            if before and (before.text.strip(), before.filters) != (question.text.strip(), question.filters):
                self.set_marks([])
            self._searcher.ask(question)
            self._asked_at = time.monotonic()
        if before is None:
            self._searcher.answered.wait(FIRST_ANSWER_WAIT)
            if self._searcher.latest:
                self._receive(self._searcher.latest)
            self._show_frame()

    def when_answered(self, action: Callable[[], object]) -> None:
        """Act on the rows for what was typed, never on those that were there before."""
        self._waiting.append(action)
        self._act()

    @property
    def owes_actions(self) -> bool:
        return bool(self._waiting)

    def move(self, step: int) -> None:
        self._settled, self._wanted_key = True, None
        self.list.move_to(self.list.cursor + step)

    def select(self, key: str) -> None:
        """Go to a session as soon as it is listed."""
        self._wanted_key = key
        self._ask_again()

    def set_marks(self, sessions: Sequence[Session]) -> None:
        self.marked = {session.key: session for session in sessions}
        self.list.marked = self.marked
        self.list.redraw()
        self._show_frame()
        self.post_message(self.Changed())

    def _show_running(self, is_first: bool = False) -> None:
        """They arrive just after the first rows, and a cursor that is still at the head stays there."""
        if is_first and self.app.status.sessions and not self.list.cursor and self.screen.is_active:
            self._settled = False
        running = {each.session.key: each.state for each in self.app.status.sessions}
        if list(running.items()) != list(self.list.running.items()):
            self.list.running, self._searcher.running = running, list(running)
            self.list.redraw()
            self._ask_again()

    def _ask_again(self) -> None:
        # Replacing an unanswered question each time that a live session grows might never give an answer.
        self._outdated = self.busy
        if not self._outdated and self._searcher.question:
            self._searcher.ask(self._searcher.question, recount=True)

    def _indexed(self, event: Indexed) -> None:
        is_searching = self.answer and self.answer.results and self.answer.results.has_terms
        if event.changed and is_searching and not event.progress and event.stage != "sessions":
            self._ask_again()
        self._show_frame()
        if not self.list.rows:
            self.post_message(self.Changed())

    def on_search_results__answered(self, event: _Answered) -> None:
        self._receive(event.answer)

    def _receive(self, answer: Answer) -> None:
        if (
            answer.number != self._searcher.number
            or answer is not self._searcher.latest
            or answer is self.answer
        ):
            return
        if not answer.complete and self.answer:
            repeated = answer.question == self.answer.question and answer.number != self.answer.number
            if repeated or not answer.listing.rows:
                return  # What is on the screen is better than a list that shrinks and grows again.
            if (wait := self._asked_at + PARTIAL_WAIT - time.monotonic()) > 0:
                self.set_timer(wait, partial(self._receive, answer))
                return
        if not answer.complete:
            self._searcher.pause()
        self._show(answer)
        if not answer.complete:
            self.list.call_after_refresh(self._searcher.resume)
        self._act()
        if self._outdated:
            self._ask_again()

    def _show(self, answer: Answer) -> None:
        listing, results, current = answer.listing, answer.results, self.list.current
        place = listing.place_of(self._wanted_key) if self._wanted_key else None
        if place is not None:
            self._settled, self._wanted_key = True, None
        elif self._settled and current:
            place = listing.place_of(current.session.key)
        cursor = place if place is not None else self.list.cursor if self._settled else listing.first
        self.answer = answer
        searching = results is not None and results.has_terms
        self.list.show(
            listing.rows,
            cursor,
            steady=self._settled,
            sort="recent" if answer.question.sort == "best" and not searching else answer.question.sort,
            found=results if searching else None,
        )
        # While the first index fills the list, an untouched cursor stays with the newest session.
        self._settled |= answer.complete and bool(listing.rows) and "sessions" not in self.app.progress
        if self.marked:
            listed = {row.session.key: row.session for row in listing.rows}
            self.set_marks([listed[key] for key in self.marked if key in listed])
        self._show_frame()

    def _act(self) -> None:
        answer = self.answer
        if answer and self._waiting and answer.question == self._searcher.question:
            if not (answer.complete or answer.question.text):
                return  # These are only the newest, and End or marking all means the whole list.
            waiting, self._waiting = self._waiting, []
            for action in waiting:
                self._settled |= bool(answer.listing.rows)
                action()

    def _show_frame(self) -> None:
        progress = self.app.progress.get("sessions") or next(iter(self.app.progress.values()), None)
        key_of = cast(LibraryScreen, self.screen).key_of
        title = texts.title(self._label, self.answer)
        status = texts.status(self.answer, len(self.marked), progress, key_of)
        if (title.plain, status.plain) != self._border_texts:  # Setting either repaints the whole pane.
            self.border_title, self.border_subtitle, self._border_texts = (
                title,
                status,
                (title.plain, status.plain),
            )
        if self.answer and self.answer.error:
            self._message.update(texts.failure(explain(self, self.answer.error)))
        elif not self.list.rows:
            ready = self.app.has_read_sessions and (not self.busy or bool(self.answer and self.answer.total))
            ready &= "tools" not in self.app.progress
            self._message.update(texts.instead_of_rows(self.answer, self.app.library, ready, key_of))
        self._instead.display = not self.list.rows

    def on_session_list_clicked(self) -> None:
        self._settled = True

    def on_session_list_moved(self) -> None:
        self.post_message(self.Changed())
        if self.answer and self.answer.results and self.answer.results.has_terms:
            self.call_after_refresh(self._fetch_snippets)
        else:
            self.list.snippets.clear()

    def _fetch_snippets(self) -> None:
        """For the rows in sight. Until a new snippet is there, a row keeps the one that it had."""
        results = self.answer.results if self.answer else None
        if self._snippets_of[0] is not results:
            self._snippets_of = (results, set())
        fetched = self._snippets_of[1]
        sessions = [row.session for row in self.list.rows_with_snippets if row.session.key not in fetched]
        if results is None or not sessions:
            return
        self._snippet_requests += 1
        request, number = self._snippet_requests, self._searcher.number

        def fetch() -> dict[str, Match | None]:
            found, deadline = {}, time.monotonic() + SNIPPET_BATCH
            for session in sessions:
                found[session.key] = _first_match(results, session)
                if (request, number) != (
                    self._snippet_requests,
                    self._searcher.number,
                ) or time.monotonic() > deadline:
                    break
            return found

        def show(found: dict[str, Match | None]) -> None:
            fetched.update(found)
            self.list.snippets.update(found)
            self.list.redraw()
            if number == self._searcher.number:
                self._fetch_snippets()

        in_background(self, fetch, show, failed=lambda _: None, latest="snippets")


def _first_match(results: Results, session: Session) -> Match | None:
    try:
        return results.best_match(session)
    except (SessionBrowserError, OSError):  # Its file has just gone. The next refresh drops the row.
        return None
