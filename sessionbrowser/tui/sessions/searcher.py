"""Answering the list's searches on a thread of their own, the newest only."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sessionbrowser.library import Library
from sessionbrowser.library.search.listing import Listing, arrange
from sessionbrowser.library.search.results import Results
from sessionbrowser.model.search import Filters

_LONGEST_PAUSE = 0.1  # Seconds. A covered screen draws nothing, and so would never call `resume`.


class Question(NamedTuple):
    text: str = ""
    filters: Filters | None = None
    sort: str = "best"
    unfolded: Mapping[str, bool] = {}
    only: frozenset[str] | None = None  # The keys of the sessions that may be listed.
    show_all: bool = False  # Hidden and throwaway sessions too.

    @property
    def with_hidden(self) -> bool:
        return self.show_all or self.only is not None or "is:hidden" in self.text.lower().split()

    @property
    def with_throwaway(self) -> bool:
        """Whoever searches for one means it."""
        return self.show_all or self.only is not None or bool(self.text.strip())


class Answer(NamedTuple):
    number: int
    question: Question
    listing: Listing
    total: int = 0  # What `listing.total` would be with no query and no filter.
    results: Results | None = None
    error: Exception | None = None

    @property
    def complete(self) -> bool:
        return self.results is None or self.results.complete


class Searcher:
    """`listener` is called on the searching thread, with each answer."""

    def __init__(self, library: Library) -> None:
        self.listener: Callable[[Answer], object] = lambda answer: None
        self.number = 0
        self.question: Question | None = None
        self.latest: Answer | None = None
        self.running: Sequence[str] = ()  # The keys that head the list.
        self.answered = threading.Event()
        self._library = library
        self._unanswered: Question | None = None
        self._asked = threading.Condition()
        self._closed = False
        self._total: int | None = None
        self._may_run = threading.Event()
        self._may_run.set()
        threading.Thread(target=self._serve, name="search", daemon=True).start()

    def ask(self, question: Question, *, recount: bool = False) -> None:
        """Replace the question. `recount` says that the history has changed."""
        with self._asked:
            self.number += 1
            self.question = self._unanswered = question
            if recount:
                self._total = None
            self._asked.notify()

    def pause(self) -> None:
        """Leave the interpreter to a thread that is drawing. Taking turns would slow it threefold."""
        self._may_run.clear()

    def resume(self) -> None:
        self._may_run.set()

    def close(self) -> None:
        with self._asked:
            self.number += 1
            self._closed = True
            self._asked.notify()

    def _serve(self) -> None:
        while True:
            with self._asked:
                self._asked.wait_for(lambda: self._unanswered or self._closed)
                if self._closed or self._unanswered is None:
                    return
                number, question, self._unanswered = self.number, self._unanswered, None
            try:
                for answer in self._answers(number, question):
                    self._deliver(answer)
            except Exception as error:
                self._deliver(Answer(number, question, Listing((), 0, 0), error=error))

    def _deliver(self, answer: Answer) -> None:
        self.latest = answer
        self.answered.set()
        self.listener(answer)

    def _answers(self, number: int, question: Question) -> Iterator[Answer]:
        def replaced() -> bool:
            """A search asks between its steps, so this is also where it pauses."""
            if not (self._may_run.is_set() or self._may_run.wait(_LONGEST_PAUSE)):
                self.resume()
            return number != self.number

        def found() -> Iterator[Results]:
            if at_launch and (first := self._library.catalog.first_rows()):
                yield Results("", first, complete=False)
            if not replaced():
                finder = self._library.finder
                yield from finder.browse(
                    question.text, question.filters, sort=question.sort, cancelled=replaced
                )

        # Only at launch: later, a list that shrinks and grows again would lose its cursor and marks.
        only, at_launch = question.only, self.latest is None and question == Question()
        for results in found():
            if replaced():
                return
            listing = arrange(
                results.sessions
                if only is None
                else [found for found in results.sessions if found.key in only],
                sort=question.sort,
                searching=results.has_terms,
                unfolded=question.unfolded,
                with_hidden=question.with_hidden,
                with_throwaway=question.with_throwaway,
                running=self.running,
                find_parent=self._library.parent,
            )
            total = self._total
            if not question.text.strip() and (only is not None or not question.filters):
                total = listing.total + listing.hidden + listing.throwaway
            elif total is None:
                catalog = self._library.catalog
                total = arrange(catalog.every_session() if only is None else catalog.with_keys(only)).total
            if at_launch and not results.complete:
                self.pause()  # Until these rows are drawn.
            elif not replaced():
                self._total = total
            yield Answer(number, question, listing, total, results)
