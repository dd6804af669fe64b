"""The options and arguments that commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from sessionbrowser.cli import completion
from sessionbrowser.model.search import Filters

Command = Callable[..., None]


complete_session, complete_tag, complete_client = completion.sessions, completion.tags, completion.clients

session_argument = click.argument("id", shell_complete=complete_session)


def _one_form(context: click.Context, option: click.Parameter, is_given: bool) -> bool:
    if is_given and True in (context.params.get("as_json"), context.params.get("as_csv")):
        raise click.UsageError("Choose either --json or --csv.")
    return is_given


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_one_form, help="Print one JSON value."
)
csv_option = click.option(
    "--csv", "as_csv", is_flag=True, callback=_one_form, help="Print CSV, for a spreadsheet."
)
output_option = click.option(
    "-o", "--output", type=click.Path(readable=False), metavar="PATH", help="Write to this file."
)
force_option = click.option("--force", is_flag=True, help="Replace PATH if it exists.")
limit_option = click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Show at most N.")

_FILTER_OPTIONS = (
    click.option(
        "--project",
        metavar="PATH",
        shell_complete=completion.paths,
        help="Only this folder; . is this repository.",
    ),
    click.option("--client", metavar="NAME", shell_complete=complete_client, help="Only this client."),
    click.option("--agent", metavar="NAME", shell_complete=completion.agents, help="Only this agent."),
    click.option(
        "--model",
        metavar="NAME",
        shell_complete=completion.models,
        help="Only models with this in their name.",
    ),
    click.option("--tag", metavar="TAG", shell_complete=complete_tag, help="Only sessions with this tag."),
    click.option(
        "--file",
        metavar="PATH",
        shell_complete=completion.paths,
        help="Only sessions that changed this file.",
    ),
    click.option("--commit", metavar="HASH", help="Only sessions that made this commit or wrote its lines."),
    click.option("--from", "from_date", metavar="DATE", help="From 2026-01-24, an ISO time, today, 3d, 2w…"),
    click.option("--to", "to_date", metavar="DATE", help="Up to and including this date."),
)


def filter_options(command: Command) -> Command:
    """Adds the filter options, and hands them to the command as one argument, `filters`."""

    @wraps(command)
    def with_filters(**arguments: Any) -> None:
        filters = Filters(**{name: arguments.pop(name) for name in Filters._fields})
        command(filters=filters, **arguments)

    decorated: Command = with_filters
    for option in reversed(_FILTER_OPTIONS):
        decorated = option(decorated)
    return decorated
