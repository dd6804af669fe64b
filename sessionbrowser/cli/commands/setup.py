"""Working inside a client: `setup`, `mcp`, and `hook` as the help shows it."""

import sys

import click

from sessionbrowser.base.config import Environment
from sessionbrowser.cli.hook import run
from sessionbrowser.cli.options import complete_client
from sessionbrowser.cli.output import open_library, say
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("client", shell_complete=complete_client)
@click.option("--remove", is_flag=True, help="Undo it.")
@click.option("-y", "--yes", is_flag=True, help="Show the change, but do not ask.")
def setup(client: str, remove: bool, yes: bool) -> None:
    """Register the MCP server and the working-state hook with a client."""
    library = open_library()
    plan = library.plan_setup(client, remove=remove)
    label = library.clients[plan.client].label
    if not plan.changes:
        say(f"{label} is {'not' if remove else 'already'} set up. Nothing to do. {plan.advice}")
        return
    for line in [*plan.diff().split("\n"), ""]:
        heading = line.startswith(("--- ", "+++ "))
        click.secho(line, bold=heading, fg=None if heading else _COLOURS.get(line[:1]))
    if not yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise SessionBrowserError("Nothing was changed, as there is no terminal to ask in. Add --yes.")
        files = " and ".join(library.environment.tilde(change.path) for change in plan.changes)
        if not click.confirm(f"Make these changes to {files}?", err=True):
            raise SessionBrowserError("Nothing was changed.")
    for backup in library.apply_setup(plan):
        say(f"Backup: {library.environment.tilde(backup)}")
    say(f"{'Removed from' if remove else 'Set up'} {label}. It takes effect when {label} next starts.")
    if plan.advice:
        say(plan.advice)


@click.command()
@click.argument("client", shell_complete=complete_client)
def hook(client: str) -> None:
    """Answer a client's hook, whose event is on standard input. `setup` registers it."""
    run(client)


@click.command()
def mcp() -> None:
    """Serve the history to an agent, as MCP tools on standard input and output."""
    from sessionbrowser.mcp_server.server import serve

    serve(Library(Environment(cwd=Environment().folder("CLAUDE_PROJECT_DIR"))))
