"""`fork` and `continue`."""

from collections.abc import Callable
from functools import partial

import click

from sessionbrowser.base.text import clean
from sessionbrowser.cli.commands.resume import start
from sessionbrowser.cli.options import Command, complete_client, json_option, session_argument
from sessionbrowser.cli.output import open_library, print_json, say, warn
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model.forks import Child, Plan

_OPTIONS = (
    click.option("--to", metavar="CLIENT", shell_complete=complete_client, help="For this client."),
    click.option("--folder", type=click.Path(), help="In this folder, not the session's own."),
    click.option("--no-redact", is_flag=True, help="Keep the secrets in, even for another client."),
    click.option("--resume", is_flag=True, help="Start the client on the new session."),
    click.option("--dry-run", is_flag=True, help="Say what would be kept and lost, and write nothing."),
    json_option,
)


def _shared_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command()
@session_argument
@click.option("--at", type=click.IntRange(min=1), metavar="TURN", help="Keep turns 1 to TURN, not all.")
@click.option(
    "--worktree", type=click.Path(), help="In a new git worktree here, with the files as after that turn."
)
@_shared_options
def fork(
    id: str,
    at: int | None,
    worktree: str | None,
    to: str | None,
    folder: str | None,
    no_redact: bool,
    **flags: bool,
) -> None:
    """Copy a session's first turns into a new one, for any client.

    It rewinds the conversation, and with --worktree the files too. The source and its folder are left as
    they are.
    """
    library = open_library()
    _carry_on(
        partial(library.plan_fork, id, at=at, to=to, folder=folder, worktree=worktree, redact=not no_redact),
        partial(library.fork, id, at=at, to=to, folder=folder, worktree=worktree, redact=not no_redact),
        **flags,
    )


@click.command("continue")
@session_argument
@click.option("--agent", metavar="NAME", help="With this agent of the client.")
@_shared_options
def continue_session(
    id: str, agent: str | None, to: str | None, folder: str | None, no_redact: bool, **flags: bool
) -> None:
    """Start a short new session from where one stands.

    It opens with the working state (see `state`) and the last 3 assistant messages.
    """
    library = open_library()
    _carry_on(
        partial(library.plan_continuation, id, to=to, agent=agent, folder=folder, redact=not no_redact),
        partial(library.continue_session, id, to=to, agent=agent, folder=folder, redact=not no_redact),
        **flags,
    )


def _carry_on(
    make_plan: Callable[[], Plan], write: Callable[[], Child], *, resume: bool, dry_run: bool, as_json: bool
) -> None:
    if dry_run:
        if resume:
            raise click.UsageError("--dry-run writes nothing, so there is nothing for --resume to start.")
        _show_plan(make_plan(), as_json)
        return
    child = write()
    will_fail = resume and child.obstacle
    for note in child.notes:
        if not (will_fail and note.text == child.obstacle):
            warn(str(note))
    if as_json:
        print_json(child.to_json())
    else:
        say(f"Created {child.key}: {child.plan.title}")
        if child.launch and not resume:
            click.echo(clean(child.launch.command_line()))
    if resume:
        if child.obstacle or not child.launch:
            raise SessionBrowserError(f"The session was written but not started. {child.obstacle}")
        start(child.launch)


def _show_plan(plan: Plan, as_json: bool) -> None:
    if plan.obstacle:
        raise SessionBrowserError(plan.obstacle)
    if as_json:
        print_json(plan.to_json())
        return
    say(f"Would create “{plan.title}” for {plan.client} in {plan.folder}")
    for note in plan.notes:
        say(str(note))
