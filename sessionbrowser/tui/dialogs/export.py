"""Exporting a session or, from the analytics, the report of their period."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Input, Static

from sessionbrowser.model import Session
from sessionbrowser.model.export import Export
from sessionbrowser.model.search import Filters
from sessionbrowser.tui.analytics.screen import AnalyticsScreen
from sessionbrowser.tui.dialogs.save import SaveDialog
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.form import field, heading
from sessionbrowser.tui.widgets.tick import Tick


def export(screen: LibraryScreen) -> None:
    if isinstance(screen, AnalyticsScreen):
        screen.app.push_screen(ReportDialog(*screen.scope))
    else:
        screen.app.push_screen(ExportDialog(screen.session, screen.current_turn))


class ExportDialog(SaveDialog):
    DEFAULT_CSS = "ExportDialog #dialog #turns { width: 14; margin-right: 2; }"

    def __init__(self, session: Session, turn: int | None = None) -> None:
        super().__init__(heading("Export", session))
        self._session, self._turn = session, turn

    def compose_body(self) -> ComposeResult:
        count = max(self._session.turns, 1)
        turns = f"of {count:,}" + f", such as 2 or 1-{count}" * (count > 1)
        turns += f". You are at {self._turn}." * bool(self._turn and count > 1)
        yield from self.compose_destination(self.library.exports.export_name(self._session))
        yield field("Turns", Input(placeholder="all", id="turns"), Static(turns, classes="muted"))
        yield field("Include", Tick("Transcript", id="transcript"))
        yield field("", Tick("Tool output", id="tool_output"))
        yield field("", Tick("Todos", id="todos"))
        yield field("Secrets", Tick("Redact keys, tokens and passwords", id="redact"))
        yield Static(id="status")

    def prepare(self, format: str) -> Callable[[], Export]:
        return partial(
            self.library.export,
            self._session,
            format,
            turns=self.query_one("#turns", Input).value,
            **{str(tick.id): tick.value for tick in self.query(Tick)},
        )


class ReportDialog(SaveDialog):
    def __init__(self, when: str, query: str, filters: Filters) -> None:
        super().__init__(f"Report · {when}")
        self._query, self._filters = query, filters

    def compose_body(self) -> ComposeResult:
        ends = dict.fromkeys(filter(None, (self._filters.from_date, self._filters.to_date)))
        yield from self.compose_destination("_".join(["report", *ends]) + ".md")
        yield Static("Work, outcomes, time and cost by project. Secrets are hidden.", classes="remark")
        yield Static(id="status")

    def prepare(self, format: str) -> Callable[[], Export]:
        library, period = self.library, "" if self._filters.from_date else "all"
        return lambda: library.export_report(library.report(period, self._filters, query=self._query), format)
