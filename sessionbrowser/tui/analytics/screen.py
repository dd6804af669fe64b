"""Tokens, cost and activity of the sessions that the list selects."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line, plural
from sessionbrowser.charts.figures import MEASURES, Measure, best_measure
from sessionbrowser.charts.totals import caveats, range_text, totals
from sessionbrowser.charts.trend import fitting_unit
from sessionbrowser.model import Session
from sessionbrowser.model.search import Filters
from sessionbrowser.model.totals.stats import BREAKDOWNS, Stats
from sessionbrowser.tui.analytics.heading import Heading
from sessionbrowser.tui.analytics.period import Period
from sessionbrowser.tui.analytics.views import MOST_BANDS, MOST_CHARTS, VIEWS, Band, Page
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import OpenList
from sessionbrowser.tui.shell.indexer import Indexed
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.chart_view import ChartView, theme_palette
from sessionbrowser.tui.widgets.frame import Covered
from sessionbrowser.tui.widgets.key_bar import KeyBar
from sessionbrowser.tui.widgets.progress import progress_bar

_HEADING_AND_FOOTER = 2
_AROUND_THE_QUERY = 42  # Cells that the rest of its line takes.
_ROOMY = 40
_LOW = 30  # On fewer rows, only the overview has room for the kinds of token.


def open_analytics(screen: LibraryScreen) -> None:
    if isinstance(screen, AnalyticsScreen):
        screen.refuse("These are the analytics already.", "Analytics")
    else:
        listed = screen.app.sessions_screen
        screen.app.push_screen(AnalyticsScreen(listed.search_text, listed.filters))


class _Drawing(NamedTuple):
    page: Page
    summary: Sequence[Text]
    bands: Sequence[Band]


class AnalyticsScreen(LibraryScreen):
    BLANK = True  # Its widgets cover it, so it need not be drawn line by line.
    BINDINGS = [
        Binding("p", "period", "Period", id="analytics.period",
                tooltip="All time, this month, this week, today, the last 30 days or this year"),
        Binding("left_square_bracket", "shift(1)", "Earlier", id="analytics.earlier",
                tooltip="The period before this one"),
        Binding("right_square_bracket", "shift(-1)", "Later", id="analytics.later", show=False,
                tooltip="The period after this one"),
        Binding("g", "group", "Group", id="analytics.group",
                tooltip="Group by hour, day, week, month, project, model, client or agent"),
        Binding("m", "measure", "Measure", id="analytics.measure",
                tooltip="Draw cost, tokens or the number of sessions"),
        Binding("a", "everything", "Count all", id="analytics.everything", show=False,
                tooltip="Drop the list's search and scope, and count every session"),
        *(
            Binding(str(index + 1), f"view({index})", view.name, id=f"analytics.{view.name.lower()}",
                    show=False, tooltip=f"Show the {view.name} view")
            for index, view in enumerate(VIEWS)
        ),
    ]  # fmt: skip
    DEFAULT_CSS = """
    AnalyticsScreen { overflow: hidden; }
    AnalyticsScreen #summary { height: auto; padding: 0 1; text-wrap: nowrap; }
    AnalyticsScreen .remark { height: 1; padding: 0 1; text-wrap: nowrap; color: $muted; }
    AnalyticsScreen #bands { height: 1fr; display: none; }
    AnalyticsScreen ChartView { width: 1fr; height: 100%; }
    AnalyticsScreen #notice { height: 1fr; content-align: center middle; text-align: center; color: $muted; }
    """

    def __init__(self, query: str = "", filters: Filters | None = None) -> None:
        super().__init__()
        self._query, self._filters = query.strip(), filters or Filters()
        self._period = Period()
        self._view = VIEWS[0]
        self._groupings: dict[str, str] = {}  # By the view's name, once the person has chosen one.
        self._measure: Measure | None = None
        self._stats: Stats | None = None
        self._stale = False
        self._so_far = False  # The figures were counted before all that they need was indexed.
        self._extent = ""  # For an empty period: when there are sessions.
        self._scope_line, self._progress_line = Static(classes="remark"), Static(classes="remark")
        self._rows = [[ChartView() for _ in range(MOST_CHARTS)] for _ in range(MOST_BANDS)]

    def compose(self) -> ComposeResult:
        yield Heading()
        yield self._scope_line
        yield self._progress_line
        yield Static(id="summary")
        with Vertical(id="bands"):
            for row in self._rows:
                yield Covered(*row)
        yield Static("Counting…", id="notice")
        yield KeyBar()

    def on_mount(self) -> None:
        self.app.history_changed.subscribe(self, self._history_changed)
        self.app.indexed.subscribe(self, self._indexed)
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())
        self._show_heading()
        self._count()

    def on_resize(self) -> None:
        self._draw()

    def on_screen_resume(self) -> None:
        if self._stale:
            self._count()

    def _history_changed(self, _: None) -> None:
        self._stale = True
        if self.is_active and not any(
            worker.group == "count" and worker.is_running for worker in self.workers
        ):
            self._count()

    def _indexed(self, event: Indexed) -> None:
        self._show_progress()
        if self._so_far and not event.progress:
            self._history_changed(None)

    @property
    def _is_indexing(self) -> bool:
        return not self.app.has_read_sessions or (bool(self._query) and not self.app.indexer.has_tool_text)

    @property
    def _is_narrowed(self) -> bool:
        return bool(self._query) or self._filters != Filters()

    @property
    def current_session(self) -> Session | None:
        mark = self.focused.mark if isinstance(self.focused, ChartView) else None
        return self.library.catalog.session_by_key(mark.keys[0]) if mark and mark.is_session else None

    @property
    def scope(self) -> tuple[str, str, Filters]:
        """The period's name, and the query and filters that are counted."""
        stats = self._stats
        when = self._period.name or (range_text(stats.since, stats.until) if stats else "all time")
        return when, self._query, self._period.narrow(self._filters)

    def footer_label(self, action: str, label: str) -> str:
        if action == "shared('export')":
            return "Report"
        # Only a chart of sessions has one under its cursor for the shared keys to act on.
        applies = action == "shared('help')" or (self.current_session and action != "shared('analytics')")
        return label if applies or not action.startswith("shared") else ""

    def _count(self) -> None:
        library, query, filters = self.library, self._query, self._period.narrow(self._filters)
        hourly, width = "hour" in self._groupings.values(), self.app.size.width
        any_time, so_far, self._stale = self._filters, self._is_indexing, False
        # Reading the tool text that a first index still lacks would take as long as indexing it.
        add_up = partial(library.stats, filters, query=query, so_far=so_far)

        def counted(outcome: tuple[Stats, str]) -> None:
            (self._stats, self._extent), self._so_far = outcome, so_far
            # While counts follow each other, each might cancel the drawing of the one before.
            self._draw(at_once=so_far and not self.query_one("#bands").display)
            if (self._stale and self.is_active) or (so_far and not self._is_indexing):
                self._count()

        def count() -> tuple[Stats, str]:
            # A long history has thousands of hours, so they are left out unless a chart needs them.
            stats = add_up(also=[by for by in BREAKDOWNS if by != "hour" or hourly])
            if not hourly and fitting_unit(stats, width) == "hour":
                stats = add_up(also=BREAKDOWNS)
            if stats.total.sessions:
                return stats, ""
            extent = library.usage.extent(any_time, query, so_far)
            return stats, _extent_text(*extent) if extent else ""

        in_background(self, count, counted, failed=self._show_notice, latest="count")

    def _grouping(self, stats: Stats) -> str:
        return self._groupings.get(self._view.name) or self._view.first_grouping(stats, self.app.size.width)

    def _draw(self, *, at_once: bool = False) -> None:
        """`at_once` is for a key, so that the next key meets the new charts."""
        stats, view, palette, (width, height) = self._stats, self._view, theme_palette(self), self.app.size
        if stats is None:
            return
        by, measure = self._grouping(stats), self._measure or best_measure([stats.total])
        if by and by not in stats.breakdowns:
            self._count()
            return

        remarks = self._is_narrowed + self._so_far

        def draw() -> _Drawing:
            summary = totals(stats, palette, brief=height < _LOW and view is not VIEWS[0]).draw(width - 2)
            notes = caveats(stats.total, palette)
            if subagents := sum(session.relation == "subagent" for session in stats.total.sessions):
                among = Text(f"sessions include {plural(subagents, 'subagent')}", palette.muted)
                notes = Text(" · ", palette.muted).join(filter(None, (notes, among)))
            if notes:
                summary += notes.wrap(self.app.console, max(width - 2, 1))[:3]
            if height >= _ROOMY:
                summary = [Text(), *summary, Text()]
            room = height - len(summary) - remarks - _HEADING_AND_FOOTER
            page = Page(stats, by, measure, palette, width, room, self.library.environment.tilde)
            return _Drawing(page, summary, view.bands(page))

        if at_once:
            self.workers.cancel_group(self, "draw")
            self._show(draw())
        else:
            in_background(self, draw, self._show, latest="draw")

    def _show(self, drawing: _Drawing) -> None:
        self._show_heading()
        if not drawing.page.stats.total.sessions:
            self._show_notice(self._why_empty())
            return
        self._reveal(charts=True)
        self.query_one("#summary", Static).update(Text("\n").join(drawing.summary))
        for index, (holder, row) in enumerate(zip(self.query(Covered), self._rows, strict=True)):
            band = drawing.bands[index] if index < len(drawing.bands) else Band(())
            holder.display, holder.styles.height = bool(band.charts), band.height or "1fr"
            for place, view in enumerate(row):
                view.display = place < len(band.charts)
                if view.display:
                    view.show(band.charts[place])
        if self.focused is None or not self.focused.display:
            self.set_focus(self._rows[0][0])

    def _show_notice(self, message: str) -> None:
        self._reveal(charts=False)
        self.query_one("#notice", Static).update(Content(message))
        self.set_focus(None)

    def _reveal(self, *, charts: bool) -> None:
        for selector, shown in (("#summary", charts), ("#bands", charts), ("#notice", not charts)):
            self.query_one(selector).display = shown

    def _why_empty(self) -> str:
        if self._so_far:
            return "Nothing to count yet."
        if self._period.unit and self._extent:
            period, earlier, later = map(self.key_of, ("period", "shift(1)", "shift(-1)"))
            onward = f" {later} for the one after," * bool(self._period.back)
            advice = f"Press {earlier} for the one before,{onward} or {period} for another."
            return f"Nothing happened in this period.\n{self._extent}\n\n{advice}"
        if self._is_narrowed:
            advice = f"Press {self.key_of('everything')} to count all sessions."
            return f"No session matches, so there is nothing to count.\n\n{advice}"
        return "There are no sessions to count yet."

    def _show_heading(self) -> None:
        tabs = [(self.key_of(f"view({index})"), view.name) for index, view in enumerate(VIEWS)]
        self.query_one(Heading).show(tabs, VIEWS.index(self._view), self.scope[0])
        self._show_scope()
        self._show_progress()

    def _show_scope(self) -> None:
        self._scope_line.display = self._is_narrowed
        where = " in this repository" if self._filters.project else ""
        room = max(self.app.size.width - len(where) - _AROUND_THE_QUERY, 8)
        query = Content(one_line(self._query)).truncate(room, ellipsis=True)
        matching = Content.assemble(" matching “", query.stylize("bold $bright"), "”") if self._query else ""
        key = Content.assemble((self.key_of("everything"), "bold $accent"), " Count all")
        self._scope_line.update(Content.assemble("Only sessions", matching, where, "   ", key))

    def _show_progress(self) -> None:
        self._progress_line.display = self._is_indexing if self._stats is None else self._so_far
        progress = self.app.progress.get("sessions") or self.app.progress.get("tools")
        doing = progress_bar(progress) if progress else "Reading sessions…"
        self._progress_line.update(Content.assemble(("Figures so far", "bold $warning"), " · ", doing))

    def action_everything(self) -> None:
        if self._is_narrowed:
            self._query, self._filters = "", Filters()
            self._count()
        else:
            self.refuse("All sessions are counted already.", "Count all")

    def action_view(self, index: int) -> None:
        self._view = VIEWS[index]
        self.set_focus(None)
        self._draw(at_once=True)

    def action_period(self) -> None:
        self._period = self._period.cycled()
        self._count()

    def action_shift(self, back: int) -> None:
        self._period = self._period.shifted(back)
        self._count()

    def action_group(self) -> None:
        choices = self._view.groupings
        if not choices:
            self.refuse(f"The {self._view.name} view has no groupings. Try Breakdown.", "Group")
        elif self._stats:
            at = choices.index(self._grouping(self._stats))
            self._groupings[self._view.name] = choices[(at + 1) % len(choices)]
            self._draw(at_once=True)

    def action_measure(self) -> None:
        if self._stats:
            at = MEASURES.index(self._measure or best_measure([self._stats.total]))
            self._measure = MEASURES[(at + 1) % len(MEASURES)]
            self._draw(at_once=True)

    def on_chart_view_chosen(self, event: ChartView.Chosen) -> None:
        if event.mark.keys:
            self.post_message(OpenList(self.library.catalog.with_keys(event.mark.keys), event.mark.name))
        else:
            self.refuse(f"No session is behind “{event.mark.name}”.")

    def on_chart_view_left(self, event: ChartView.Left) -> None:
        """Carry an arrow key on to the chart next door."""
        rows = [shown for row in self._rows if (shown := [view for view in row if view.display])]
        for y, row in enumerate(rows):
            if event.view in row and 0 <= y + event.down < len(rows):
                there = rows[y + event.down]
                there[max(0, min(row.index(event.view) + event.right, len(there) - 1))].focus()


def _extent_text(start: float, end: float) -> str:
    first, last = (to_the_minute(moment).partition(" ")[0] for moment in (start, end))
    return (
        f"The sessions are all from {last}." if first == last else f"The sessions run from {first} to {last}."
    )
