"""Results as CSV, for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sessionbrowser.base.text import one_line
from sessionbrowser.cli.output import print_bytes
from sessionbrowser.model import Session
from sessionbrowser.model.usage import TOKEN_KINDS

if TYPE_CHECKING:
    from sessionbrowser.model.totals.stats import Group

Row = Mapping[str, Any]
Table = tuple[Sequence[str], Iterable[Row]]

_USAGE = [*(f"{kind}_tokens" for kind in TOKEN_KINDS), "cost_usd", "cost_estimated", "unpriced_models"]
_SESSION = "id client title project branch agent models parent_id relation created updated turns user_prompts"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def session_rows(sessions: Iterable[Session]) -> Table:
    columns = [
        *_SESSION.split(),
        "messages",
        "tool_calls",
        *_USAGE,
        "cost_with_subagents_usd",
        "tags",
        "path",
    ]
    return columns, (session.to_json() for session in sessions)


def group_rows(groups: Iterable[Group], first_column: str) -> Table:
    rows = ({first_column: group.key} | group.to_json() for group in groups)
    return [first_column, "sessions", "requests", *_USAGE], rows


def report_rows(report: Row) -> Table:
    """A row for each branch."""
    rows = (
        branch
        | {"project": project["project"], "work": [each["title"] for each in branch["work"]]}
        | {name: [item["text"] for item in branch[name]] for name in ("outcomes", "open")}
        for project in report["projects"]
        for branch in project["branches"]
    )
    return ["project", "branch", "sessions", "active_s", *_USAGE, "work", "outcomes", "open"], rows


def print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        flat = {**row, **{f"{kind}_tokens": count for kind, count in row["tokens"].items()}}
        writer.writerow(_cell(flat.get(name)) for name in columns)
    print_bytes(text.getvalue().encode())


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text  # Or a spreadsheet would run it.
