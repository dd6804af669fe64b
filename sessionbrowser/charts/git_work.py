"""A session's commits, as a table."""

from collections.abc import Sequence

from rich.style import StyleType
from rich.table import Table
from rich.text import Text

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line
from sessionbrowser.model.diffs.changes import name_turns
from sessionbrowser.model.git.commits import SessionCommit


def commit_table(commits: Sequence[SessionCommit], muted: StyleType) -> Table:
    table = Table.grid(padding=(0, 2))
    for style in ("", muted, muted, muted):
        table.add_column(style=style, no_wrap=True)
    table.add_column(overflow="fold")
    for each in commits:
        commit = each.commit
        when, subject = to_the_minute(commit.committed), Text(one_line(commit.subject, 200))
        table.add_row(commit.short, when, each.how, name_turns(each.turns), subject)
    return table
