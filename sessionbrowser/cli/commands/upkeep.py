"""`index` and `doctor`."""

import time

import click

from sessionbrowser.base.text import plural
from sessionbrowser.cli.options import json_option
from sessionbrowser.cli.output import open_library, print_json, say
from sessionbrowser.cli.views.doctor import print_diagnosis, versions


@click.command()
@click.option("--rebuild", is_flag=True, help="Throw the index away first.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Bring the whole index up to date, tool output included."""
    library, started = open_library(keep_all=True), time.monotonic()
    sessions, seconds = library.update_index(rebuild=rebuild), time.monotonic() - started
    if as_json:
        print_json({"sessions": sessions, "seconds": round(seconds, 3)})
    else:
        say(f"The index is up to date: {plural(sessions, 'session')}, in {seconds:.1f} s.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Say what was found, what was skipped and why. It prints no transcript text."""
    library = open_library()
    diagnosis = library.doctor()
    if as_json:
        print_json(diagnosis.to_json() | versions())
    else:
        print_diagnosis(library, diagnosis)
