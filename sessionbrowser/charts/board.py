"""The board of running sessions, for `status` and the browser."""

from collections.abc import Iterator, Mapping

from rich.cells import cell_len
from rich.text import Text

from sessionbrowser.base import dates
from sessionbrowser.base.text import one_line, short_age, short_cost, short_count, short_duration
from sessionbrowser.charts.chart import Chart, Mark, Palette, fit
from sessionbrowser.model import Client
from sessionbrowser.model.session import folder_name
from sessionbrowser.model.status import NEARLY_FULL, Context, Limit, Running, State, Status

NOTHING_RUNS = "No session is running."
_UNKNOWN_CALL = "running it or asking to"
_ROW_HEIGHT = 2
_WIDE = 112  # From here on there is room for a gauge.


class BoardChart(Chart):
    """Two lines for each session, and below them the clients without one, and the limits."""

    title = "Running"
    needs_marks = False

    def __init__(
        self, status: Status, clients: Mapping[str, Client], palette: Palette, way_on: str = ""
    ) -> None:
        """`way_on` says how to carry on in another client."""
        self.board, self.clients, self.palette, self.way_on = status, clients, palette, way_on
        self.marks = [Mark(each.session.key, [each.session.key], is_session=True) for each in status.sessions]
        self.height = 1 + _ROW_HEIGHT * len(status.sessions) + len(list(self._lines_below()))
        self._shown = range(0)

    def draw(self, width: int, height: int, cursor: int | None = None) -> list[Text]:
        sessions = self.board.sessions
        below = list(self._lines_below())[: max(height - 1 - _ROW_HEIGHT * bool(sessions), 0)]
        if not sessions:
            return [fit(line, width) for line in (Text(f" {NOTHING_RUNS}", self.palette.muted), *below)]
        room = max((height - 1 - len(below)) // _ROW_HEIGHT, 1)
        top = max(0, (cursor or 0) - room + 1)
        self._shown = range(top, min(top + room, len(sessions)))
        headings = (Text(each) for each in ("State", "For", "Client", "Title", "Project", "Context", "Cost"))
        lines = [self._columns(width, " ", *headings)]
        lines[0].style = self.palette.muted
        for index in self._shown:
            for line in self._row(sessions[index], width, index == cursor):
                line.style = self.palette.cursor if index == cursor else ""
                lines.append(line)
        return [*lines, *(fit(line, width) for line in below)][:height]

    def _columns(self, width: int, marker: str, *cells: Text) -> Text:
        names = [self.clients[each.session.client].short_label for each in self.board.sessions]
        client, project = max(map(cell_len, ["Client", *names])), min(18, width // 8) * (width >= 90)
        widths = [16, 7, client, 0, project, 16 if width >= _WIDE else 7, 7]
        widths[3] = max(width - 2 - sum(each + 2 for each in widths if each), 8)
        line = Text.assemble((marker, self.palette.accent))
        for number, (cell, room) in enumerate(zip(cells, widths, strict=True)):
            if number in (1, 5, 6):
                cell.pad_left(max(room - cell.cell_len, 0))
            if room:
                line += Text("  " if number else " ") + fit(cell, room)
        return fit(line, width)

    def _row(self, running: Running, width: int, chosen: bool) -> Iterator[Text]:
        session, palette, state = running.session, self.palette, running.state
        colours = (f"bold {palette.bad}", palette.warning, palette.good, palette.muted)
        colour = colours[list(State).index(state)]
        yield self._columns(
            width,
            "❯" if chosen else " ",
            Text(f"{state.symbol} {state.label}", colour),
            Text(short_duration(max(dates.now() - running.since, 0)) if running.since else "–"),
            Text(self.clients[session.client].short_label, palette.clients.get(session.client, "")),
            Text(one_line(session.title), palette.strong),
            Text(one_line(session.project_label), palette.muted),
            self._context(running.context, width >= _WIDE),
            Text(short_cost(session.cost_with_subagents_usd, session.cost_estimated)),
        )
        detail = one_line(running.detail)
        if detail and state is State.UNKNOWN:
            detail = f"{detail} ({_UNKNOWN_CALL})"
        style = colour if state is State.NEEDS_APPROVAL else f"not bold {palette.muted}"
        pane = f"  tmux {one_line(running.pane.name, 24)}" if running.pane else ""
        line = fit(Text.assemble("    ", (detail, style)), width - cell_len(pane))
        yield line + Text(pane, f"not bold {palette.muted}")

    def _context(self, context: Context | None, with_bar: bool) -> Text:
        if context is None or not context.window:
            return Text(short_count(context and context.used))
        share = context.used / context.window
        return Text.assemble(self._gauge(share) if with_bar else "", f" {share:4.0%}")

    def _gauge(self, share: float) -> Text:
        palette, filled = self.palette, min(round(share * 10), 10)
        colour = palette.bad if share >= 1 else palette.warning if share >= NEARLY_FULL else palette.bar
        return Text.assemble(("■" * filled, colour), ("·" * (10 - filled), palette.muted))

    def _lines_below(self) -> Iterator[Text]:
        board, palette = self.board, self.palette
        spent = {each.session.client for each in board.sessions if each.out_of_usage}
        spent |= {limit.client for limit in board.limits if limit.is_used_up and not limit.name}
        if board.others or board.limits or spent:
            yield Text()
        for client in sorted(spent):
            yield Text(f"  {self.clients[client].label} has used up a limit. {self.way_on}", palette.warning)
        for limit in board.limits:
            name = " ".join(filter(None, (self.clients[limit.client].label, limit.name, limit.span)))
            yield Text.assemble(f"  {one_line(name):<12}  ", *self._limit(limit))
        if board.others:
            places = (
                f"{self.clients[other.client].short_label} in {one_line(folder_name(other.folder))}"
                for other in board.others
            )
            yield Text(f"  Open, with no known session: {', '.join(places)}", palette.muted)

    def _limit(self, limit: Limit) -> Iterator[Text]:
        age = short_age(dates.now() - limit.seen)
        seen = "just now" if age == "now" else f"{age} ago"
        if limit.has_reset:
            yield Text(f"has reset since it was at {limit.used_percent:.0f}%, {seen}", self.palette.muted)
            return
        yield self._gauge(limit.used_percent / 100) + Text(f" {limit.used_percent:3.0f}% used")
        resets = f"resets {dates.to_the_minute(limit.resets_at)}, " if limit.resets_at else ""
        yield Text(f"  {resets}seen {seen}", self.palette.muted)

    def status(self, cursor: int) -> str:
        return self.board.counts

    def mark_at(self, x: int, y: int) -> int | None:
        row = (y - 1) // _ROW_HEIGHT
        return self._shown[row] if 0 <= row < len(self._shown) else None
