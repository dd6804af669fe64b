"""`report`."""

import click

from sessionbrowser.cli.options import csv_option, filter_options, force_option, json_option, output_option
from sessionbrowser.cli.output import open_library
from sessionbrowser.cli.views.csv_rows import print_csv, report_rows
from sessionbrowser.cli.views.documents import deliver
from sessionbrowser.model.export import FORMATS, format_of
from sessionbrowser.model.search import Filters


@click.command()
@click.argument("period", nargs=-1, metavar="[PERIOD]")
@filter_options
@click.option("--format", type=click.Choice(FORMATS), help="The default is what PATH ends in, else markdown.")
@output_option
@force_option
@json_option
@csv_option
def report(
    period: tuple[str, ...],
    filters: Filters,
    format: str | None,
    output: str | None,
    force: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Sum up what was done, by project and branch.

    PERIOD is today, yesterday, this-week (the default), last-week, a month such as 2026-12, any other
    date, or all.
    """
    if (as_csv and (format or output)) or (output or "").lower().endswith(".csv"):
        raise click.UsageError("CSV goes to standard output, with no --format or --output: use --csv > PATH.")
    library = open_library()
    found = library.report(" ".join(period), filters)
    format = "json" if as_json else format or format_of(output or "") or "markdown"
    if as_csv:
        print_csv(*report_rows(library.reports.shareable(found)))
    else:
        deliver(library, library.export_report(found, format), output, force)
