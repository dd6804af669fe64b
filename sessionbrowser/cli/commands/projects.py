"""`moved` and `merge`."""

from collections.abc import Sequence

import click

from sessionbrowser.base.text import plural
from sessionbrowser.cli.options import json_option
from sessionbrowser.cli.output import open_library, print_json, say


@click.command()
@click.argument("old", required=False, type=click.Path())
@click.argument("new", required=False, type=click.Path())
@click.option("--undo", is_flag=True, help="Take back the move of OLD.")
@json_option
def moved(old: str | None, new: str | None, undo: bool, as_json: bool) -> None:
    """Say that the folder OLD is now NEW, so that its sessions belong there. Alone, list the moves."""
    if (undo and not old) or bool(new) != bool(old and not undo):
        raise click.UsageError("Give OLD and NEW, or --undo OLD.")
    library = open_library()
    tilde = library.environment.tilde
    if old and new:
        sessions = library.moved(old, new)
        if as_json:
            print_json([session.to_json() for session in sessions])
        else:
            count = sum(session.relation != "subagent" for session in sessions)
            say(f"{plural(count, 'session')} now in {tilde(library.environment.path(new))}.")
        return
    if old:
        library.projects.undo_move(old)
    moves = library.projects.moves()
    if as_json:
        print_json([{"old": move.old, "new": move.new} for move in moves])
    elif old:
        say(f"The sessions of {tilde(library.environment.path(old))} belong there again.")
    else:
        for line in [f"{tilde(move.old)} → {tilde(move.new)}" for move in moves] or ["No folder has moved."]:
            say(line)


@click.command()
@click.argument("sources", nargs=-1, metavar="[MACHINE|FILE]…", type=click.Path())
@json_option
def merge(sources: Sequence[str], as_json: bool) -> None:
    """Take in other machines' tags, pins, titles and hidden sessions. The later change wins."""
    changed = open_library().projects.merge(sources)
    if as_json:
        print_json([{"source": source, "sessions": count} for source, count in changed.items()])
    else:
        for source, count in changed.items():
            say(f"{source}: {plural(count, 'session')} changed." if count else f"{source}: nothing new.")
