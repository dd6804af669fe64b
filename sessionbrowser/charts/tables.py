"""The tables that the numbers are shown in."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

from sessionbrowser.base.text import one_line, short_count, short_duration
from sessionbrowser.charts.bar_table import BarTable, Column, Row
from sessionbrowser.charts.chart import Mark, Palette, keys_of
from sessionbrowser.charts.figures import (
    COST,
    TOKEN_LABELS,
    TOKENS,
    Measure,
    cost_text,
    group_name,
    percent,
    tokens_text,
)
from sessionbrowser.model.session import folder_name
from sessionbrowser.model.totals.stats import Group, Stats, ToolUse, by_kind

_NAMES_WIDTH = 40

_LENGTHS = {
    "Under 1 min": 60,
    "1 to 10 min": 600,
    "10 to 60 min": 3_600,
    "1 to 4 hours": 14_400,
    "4 to 24 hours": 86_400,
    "Over a day": float("inf"),
}


def breakdown_table(
    groups: Sequence[Group], by: str, measure: Measure, palette: Palette, tilde: Callable[[str], str] = str
) -> BarTable:
    """Times keep the order given; anything else is sorted by its bar. `tilde` shortens a path."""
    if groups and groups[0].time is None:
        groups = sorted(groups, key=measure.of, reverse=True)
    names = _project_names(groups) if by == "project" else [group_name(group, by) for group in groups]
    whole = sum(map(measure.of, groups))
    ranks = {"Cost": 1, "Tokens": 2, "Sessions": 3} | {measure.name: 0}
    columns = [Column("Cost", ranks["Cost"]), Column("Share", 4), Column("Tokens", ranks["Tokens"])]
    columns += [Column(label, 6) for label in TOKEN_LABELS.values()]
    columns += [Column("Cached", 5), Column("Sessions", ranks["Sessions"])]
    rows = []
    for name, group in zip(names, groups, strict=True):
        value = measure.of(group)
        cells = [cost_text(group), percent(value / whole if value else None), tokens_text(group)]
        cells += [short_count(getattr(group.tokens, kind, None)) for kind in TOKEN_LABELS]
        cells += [percent(group.cache_hit_rate), f"{len(group.sessions):,}"]
        colour = palette.clients.get(group.key or "", "") if by == "client" else ""
        where = tilde(one_line(group.key)) if by == "project" and group.key else ""
        rows.append(Row(Mark(name, keys_of(group.sessions), where), value, cells, colour))
    return BarTable(f"{measure.name} by {by}", by.capitalize(), columns, rows, palette)


def _project_names(groups: Sequence[Group]) -> list[str]:
    """Each folder's name, with as many of its parents as it takes to tell it from the others."""
    paths = [group_name(group, "project").replace("\\", "/").rstrip("/").split("/") for group in groups]
    endings = Counter(tuple(path[start:]) for path in paths for start in range(len(path)))
    names = []
    for path in paths:
        start = next((at for at in reversed(range(len(path))) if endings[tuple(path[at:])] == 1), 0)
        names.append("/".join(path[start:]) or "/")
    return names


def tool_table(tools: Sequence[ToolUse], palette: Palette, *, sessions: bool = True) -> BarTable:
    """A row for each kind of tool, beside the names that the clients give it."""
    columns = [Column("Calls"), Column("Failed", 2), Column("Fail rate", 1)]
    columns += [Column("Sessions", 3)] * sessions + [Column("Names", 4, left=True)]
    rows = []
    for kind in by_kind(tools):
        names = one_line(", ".join(kind.names)) if kind.names != [kind.name] else ""
        cells = [f"{kind.calls:,}", f"{kind.failed:,}", percent(kind.failure_rate)]
        cells += [f"{len(kind.sessions):,}"] * sessions + [one_line(names, _NAMES_WIDTH)]
        mark = Mark(one_line(kind.name) or "(unnamed)", keys_of(kind.sessions), caption=one_line(names, 60))
        rows.append(Row(mark, kind.calls, cells, bad=kind.failed))
    return BarTable("Tool use", "Tool", columns, rows, palette)


def session_table(
    groups: Sequence[Group], measure: Measure, palette: Palette, most: int | None = None
) -> BarTable:
    """`groups` hold one session each."""
    by_cost = measure is COST
    measure = COST if by_cost else TOKENS
    columns = [
        Column("Cost", 0 if by_cost else 1),
        Column("Tokens", 1 if by_cost else 0),
        Column("Length", 5),
    ]
    columns += [Column("Client", 3, left=True), Column("Project", 2, left=True), Column("Last active", 4)]
    rows = []
    for group in sorted(groups, key=measure.of, reverse=True)[:most]:
        session = group.sessions[0]
        cells = [cost_text(group), tokens_text(group), short_duration(session.duration), session.client]
        cells += [one_line(folder_name(session.project), 16), date.fromtimestamp(session.updated).isoformat()]
        name = ("↳ " if session.relation == "subagent" else "") + one_line(session.title, 80)
        colour = palette.clients.get(session.client, "")
        rows.append(Row(Mark(name, [session.key], is_session=True), measure.of(group), cells, colour))
    title = "Costliest sessions" if by_cost else "Largest sessions"
    table = BarTable(title, "Session", columns, rows, palette)
    table.note = f"the top {len(rows)} of {len(groups):,}" if len(rows) < len(groups) else ""
    return table


def length_table(stats: Stats, palette: Palette) -> BarTable:
    """How many sessions lasted how long."""
    sessions = stats.total.sessions
    found: dict[str, list[str]] = {name: [] for name in _LENGTHS}
    for session in sessions:
        found[next(name for name, limit in _LENGTHS.items() if session.duration < limit)].append(session.key)
    rows = [
        Row(Mark(name, some), len(some), [f"{len(some):,}", percent(len(some) / max(len(sessions), 1))])
        for name, some in found.items()
    ]
    table = BarTable("Session length", "Length", [Column("Sessions"), Column("Share", 1)], rows, palette)
    figures = stats.durations._asdict().items()
    table.note = " · ".join(f"{name} {short_duration(time)}" for name, time in figures if time is not None)
    return table
