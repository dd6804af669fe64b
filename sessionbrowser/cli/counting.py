"""`stats`, `timeline` and `info`."""

from __future__ import annotations

import click

from sessionbrowser.cli import asking
from sessionbrowser.cli.options import complete_session, filter_options, json_option, session_argument
from sessionbrowser.cli.output import console, open_library, print_json
from sessionbrowser.model.search import Filters
from sessionbrowser.model.stats import BREAKDOWNS, GROUPINGS, TIMELINE_UNITS
from sessionbrowser.text import one_line

query_option = click.option("-q", "--query", default="", help="Only the sessions that this search finds.")
measure_option = click.option(
    "--measure",
    type=click.Choice(("cost", "tokens", "sessions")),
    help="What the charts draw. The default is cost, where there is any.",
)


@click.command()
@filter_options
@query_option
@click.option("--session", metavar="ID", shell_complete=complete_session, help="Only this session.")
@click.option("--by", type=click.Choice(GROUPINGS), default="day", show_default=True, help="How to group.")
@measure_option
@json_option
def stats(
    filters: Filters, query: str, session: str | None, by: str, measure: str | None, as_json: bool
) -> None:
    """Add up tokens, cost and tool use, subagents and archived sessions included."""
    asking.stats(filters, query, session, by, measure, as_json)


@click.command()
@filter_options
@query_option
@click.option(
    "--by", type=click.Choice(TIMELINE_UNITS), default="day", show_default=True, help="How to group."
)
@measure_option
@json_option
def timeline(filters: Filters, query: str, by: str, measure: str | None, as_json: bool) -> None:
    """Show activity over time, in local time, with a calendar."""
    library = asking.library_for(query)
    if as_json:
        print_json([group.to_json() for group in library.timeline(filters, query=query, by=by)])
    else:
        asking.print_report(
            library.stats(filters, query=query, by=by, also=BREAKDOWNS), measure, timeline=True
        )


@click.command()
@session_argument
@json_option
def info(id: str, as_json: bool) -> None:
    """Show one session's tokens, cost, tools, files, lineage and todos."""
    library = open_library()
    found = library.info(id)
    if as_json:
        print_json(found.to_json())
        return
    from sessionbrowser.charts.chart import Palette
    from sessionbrowser.charts.session_info import session_info

    out = console()
    out.width = min(out.width, 100)
    out.print(one_line(found.session.title), style="bold", end="\n\n")
    out.print(session_info(found, Palette(), library.environment.tilde))
