"""`stats`, `timeline` and `info`."""

import click

from sessionbrowser.cli.options import (
    complete_session,
    csv_option,
    filter_options,
    json_option,
    session_argument,
)
from sessionbrowser.cli.output import library_for, open_library, print_json
from sessionbrowser.cli.views.csv_rows import group_rows, print_csv
from sessionbrowser.model.search import Filters
from sessionbrowser.model.totals.stats import BREAKDOWNS, GROUPINGS, TIMELINE_UNITS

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
@csv_option
def stats(
    filters: Filters,
    query: str,
    session: str | None,
    by: str,
    measure: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Add up tokens, cost and tool use, subagents and archived sessions included."""
    also = () if as_json or as_csv else BREAKDOWNS
    found = library_for(query).stats(filters, query=query, session=session, by=by, also=also)
    if as_json:
        print_json(found.to_json())
    elif as_csv:
        print_csv(*group_rows(found.groups, by))
    else:
        from sessionbrowser.cli.views.stats import print_report

        print_report(found, measure, timeline=False)


@click.command()
@filter_options
@query_option
@click.option(
    "--by", type=click.Choice(TIMELINE_UNITS), default="day", show_default=True, help="How to group."
)
@measure_option
@json_option
@csv_option
def timeline(filters: Filters, query: str, by: str, measure: str | None, as_json: bool, as_csv: bool) -> None:
    """Show activity over time, in local time, with a calendar."""
    library = library_for(query)
    if as_json:
        print_json([group.to_json() for group in library.timeline(filters, query=query, by=by)])
    elif as_csv:
        print_csv(*group_rows(library.timeline(filters, query=query, by=by), by))
    else:
        from sessionbrowser.cli.views.stats import print_report

        print_report(library.stats(filters, query=query, by=by, also=BREAKDOWNS), measure, timeline=True)


@click.command()
@session_argument
@json_option
def info(id: str, as_json: bool) -> None:
    """Show one session's tokens, cost, tools, files, lineage and todos."""
    library = open_library()
    found = library.info(id)
    if as_json:
        print_json(found.to_json())
    else:
        from sessionbrowser.cli.views.stats import print_info

        print_info(library, found)
