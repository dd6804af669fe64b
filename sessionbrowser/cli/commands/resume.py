"""`resume`, and handing the terminal over to a client."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from sessionbrowser.base.programs import checked_command, find_program
from sessionbrowser.base.text import clean, one_line
from sessionbrowser.cli.errors import run_last_steps
from sessionbrowser.cli.options import json_option, session_argument
from sessionbrowser.cli.output import can_ask, open_library, print_json, warn
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.library import Library
from sessionbrowser.model import Launch, Session

_WAYS_ON = {
    "folder": "Give another with --folder, or fork the session into it.",
    "archived": "Add --yes to unarchive it.",
    "running": "Add --yes to resume it here too, or fork it.",
}


@click.command()
@session_argument
@click.argument("arguments", nargs=-1, metavar="[-- CLIENT ARGUMENTS]")
@click.option("--print", "only_print", is_flag=True, help="Show the command instead of running it.")
@click.option("--folder", type=click.Path(file_okay=False), help="Start here, not in the session's folder.")
@click.option("-y", "--yes", is_flag=True, help="Go on if the session is archived or open elsewhere.")
@json_option
def resume(
    id: str,
    arguments: Sequence[str] = (),
    only_print: bool = False,
    folder: str | None = None,
    yes: bool = False,
    as_json: bool = False,
) -> None:
    """Open a session in its client, in its own folder."""
    library = open_library()
    session = library.session(id)
    if not (only_print or as_json):
        resume_session(library, session, folder=folder, arguments=arguments, yes=yes)
    launch = library.launcher.plan_to_paste(session, folder=folder, arguments=arguments)
    for obstacle in library.resume_obstacles(session, folder=folder):
        warn(obstacle.message)
    library.launcher.keep_before_start(session)
    if why := library.launcher.why_fork(session, folder):
        opener = "This command" if session.machine else "Without --print, resume"
        warn(f"{why} {opener} opens a fork of it.")
    elif session.kept:
        warn(
            f"This is a kept copy, and nothing was restored. First run: sessionbrowser restore {session.key}"
        )
    if as_json:
        print_json(launch.to_json())
    else:
        click.echo(clean(launch.command_line()))


def resume_session(
    library: Library,
    session: Session,
    *,
    folder: str | None = None,
    arguments: Sequence[str] = (),
    yes: bool = False,
) -> NoReturn:
    """Start the client. On a terminal each obstacle is a question; elsewhere it is a failure."""
    launch = library.launcher.plan_to_paste(session, folder=folder, arguments=arguments)
    for obstacle in library.resume_obstacles(session, folder=folder):
        message = one_line(obstacle.message)
        if obstacle.kind not in _WAYS_ON:
            raise SessionBrowserError(f"{message} The command is: {launch.command_line()}")
        if yes and obstacle.kind != "folder":
            continue
        if not can_ask():
            raise SessionBrowserError(f"{message} {_WAYS_ON[obstacle.kind]}")
        if obstacle.kind == "folder":
            folder = click.prompt(f"{message} Folder to resume in", value_proc=_existing_folder, err=True)
        else:
            question = "Unarchive it?" if obstacle.kind == "archived" else "Resume it here too? (Or fork it.)"
            click.confirm(f"{message} {question}", abort=True, err=True)
    if folder and (move := library.projects.follow(session, folder)):
        old, new = map(library.environment.tilde, (move.old, move.new))
        warn(f"The sessions of {old} now belong to {new}. `sessionbrowser moved --undo` takes that back.")
    if why := library.launcher.why_fork(session, folder):
        warn(f"{why} Opening an exact fork of it.")
        start(library.forks.resume_as_fork(session, folder, arguments))
    start(library.launcher.prepare_resume(session, folder=folder, arguments=arguments))


def _existing_folder(typed: str) -> str:
    if not os.path.isdir(folder := os.path.expanduser(typed)):
        raise click.BadParameter(f"{typed} is not a folder.")
    return folder


def start(launch: Launch) -> NoReturn:
    """Replace this process with the client. Call it only once the browser has closed."""
    variables = os.environ | launch.env | {"PWD": launch.cwd}
    sys.stdout.flush()
    run_last_steps()  # The client deletes what is due as it starts.
    try:
        os.chdir(launch.cwd)
        if launch.first and subprocess.call(_located(launch.first), env=variables):
            raise SessionBrowserError(f"`{' '.join(launch.first)}` failed, so the session was not resumed.")
        if sys.platform == "win32":  # Its exec returns to the shell while the client still has the console.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            sys.exit(subprocess.call(_located(launch.argv), env=variables))
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec would pass that on.
            signal.signal(ignored, signal.SIG_DFL)
        os.execvpe(_located(launch.argv)[0], launch.argv, variables)
    except (OSError, ValueError) as error:
        raise SessionBrowserError(f"Cannot run {launch.command_line()}: {cause(error)}.") from error


def _located(argv: Sequence[str]) -> list[str]:
    if not (program := find_program(argv[0], os.environ)):
        raise FileNotFoundError(f"there is no {argv[0]} on the PATH")
    return checked_command(program, argv[1:])
