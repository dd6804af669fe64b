"""`status`."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.cli.options import json_option
from sessionbrowser.cli.output import console, open_library, print_bytes, print_json, warn
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model.status import Status

if TYPE_CHECKING:
    from sessionbrowser.charts.board import BoardChart


@click.command()
@click.option("--watch", is_flag=True, help="Keep it up to date until Ctrl+C, and ring when one needs you.")
@click.option("--line", is_flag=True, help="Only the counts, for a prompt or a status bar.")
@json_option
def status(watch: bool, line: bool, as_json: bool) -> None:
    """Show the running sessions, those that need you first."""
    if line and as_json:
        raise click.UsageError("Choose either --line or --json.")
    library = open_library()
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(library, line, as_json)
    elif as_json:
        print_json(library.status().to_json())
    elif line:
        print(library.board.line())
    else:
        console().print(_chart(library, library.status()))


def _chart(library: Library, status: Status) -> BoardChart:
    from sessionbrowser.charts.board import BoardChart  # `--line` needs no Rich.
    from sessionbrowser.charts.chart import Palette

    stuck = [each.session for each in status.sessions if each.out_of_usage]
    id = library.catalog.short_ids(stuck)[stuck[0].id] if stuck else "ID"
    return BoardChart(
        status, library.clients, Palette(), f"Carry on: sessionbrowser continue {id} --to CLIENT"
    )


def _watch(library: Library, line: bool, as_json: bool) -> None:
    """A board is redrawn in a terminal. Anything else is printed again whenever it has changed."""
    if sys.stdout.isatty() and not (line or as_json):
        from rich.console import Group
        from rich.live import Live

        with Live(console=console(), screen=True, auto_refresh=False) as live:
            drawn = None
            for status in _looks(library):
                if drawn != (drawn := _chart(library, status).draw(*live.console.size)):
                    live.update(Group(*drawn), refresh=True)
        return
    shown: object = None
    for status in _looks(library):
        if shown == (shown := status.line if line else status):
            continue
        if as_json:
            print_bytes(encode_json(status.to_json()) + b"\n")
        elif line:
            print(shown)
        else:
            console().print(_chart(library, status), "")
        sys.stdout.flush()


def _looks(library: Library) -> Iterator[Status]:
    stop = threading.Event()

    def refresh() -> None:
        for _ in library.watcher.watch(stop):
            try:
                library.refresh()
            except SessionBrowserError as error:
                warn(f"sessionbrowser: {error}")

    library.refresh()
    watcher = threading.Thread(target=refresh, daemon=True)
    watcher.start()
    try:
        for status, needy in library.board.follow(stop):
            yield status
            terminal = next((stream for stream in (sys.stdout, sys.stderr) if stream.isatty()), None)
            if library.board.alert(needy) and terminal:
                print("\a", end="", file=terminal, flush=True)
    finally:
        stop.set()
        watcher.join(1)
