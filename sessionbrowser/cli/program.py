"""The `sessionbrowser` command: its options, and the table of subcommands."""

from importlib import import_module

import click

from sessionbrowser.base.text import nearest
from sessionbrowser.cli import completion
from sessionbrowser.cli.errors import leave_unflushed, run_command
from sessionbrowser.version import VERSION

# Each command, and the module and function that hold it. Only the one that is run is imported.
GROUPS = {
    "Find and read": {
        "list": "sessions:list_sessions",
        "status": "status:status",
        "search": "sessions:search",
        "show": "sessions:show",
        "open": "sessions:open_file",
        "info": "stats:info",
    },
    "Review": {
        "diff": "diffs:diff",
        "compare": "diffs:compare",
        "blame": "blame:blame",
        "commits": "blame:commits",
        "stats": "stats:stats",
        "timeline": "stats:timeline",
        "report": "report:report",
    },
    "Carry on": {
        "resume": "resume:resume",
        "fork": "forks:fork",
        "continue": "forks:continue_session",
        "state": "state:state",
        "export": "exports:export",
    },
    "Organise": {
        "tag": "notes:tag",
        "rename": "notes:rename",
        "pin": "notes:pin",
        "unpin": "notes:unpin",
        "hide": "notes:hide",
        "unhide": "notes:unhide",
        "link": "notes:link",
        "moved": "projects:moved",
        "merge": "projects:merge",
    },
    "Keep safe": {
        "keep": "copies:keep",
        "restore": "copies:restore",
        "forget": "copies:forget",
        "secrets": "secrets:secrets",
    },
    "Set up": {
        "setup": "setup:setup",
        "hook": "setup:hook",
        "mcp": "setup:mcp",
        "demo": "browser:demo",
        "meaning": "meaning:meaning",
        "index": "upkeep:index",
        "doctor": "upkeep:doctor",
        "help": "help:help_command",
    },
}
COMMANDS = {name: place for group in GROUPS.values() for name, place in group.items()}
EXAMPLES = {
    "sessionbrowser": "Open the browser, and type what you remember.",
    "sessionbrowser search webhook retries": "Find a session from a few words.",
    "sessionbrowser resume last": "Go back into the latest session.",
    "sessionbrowser fork 3f2a --to codex": "Carry a session on in another client.",
    "sessionbrowser report last-week": "See what was done, and what it cost.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"sessionbrowser.cli.commands.{module}"), name)
        # Its whole first sentence: click would cut a long one short in the help and in completions.
        command.short_help = command.get_short_help_str(limit=200)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in GROUPS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl([(f"{name:8}", each.short_help or "") for name, each in commands if each])
        with formatter.section("Examples"):
            formatter.write_dl(list(EXAMPLES.items()), col_max=40)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            near = nearest(args[0], COMMANDS)
            hint = f"Did you mean {near!r}?" if near else "To search in the browser, put -q first."
            raise click.UsageError(f"No such command {args[0]!r}. {hint}", ctx)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Caught here, or click would make it a failure.
            return leave_unflushed(0)


@click.group(
    "sessionbrowser",
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("-q", "--query", default="", help="Open the browser with this search.")
@click.option(
    "-r",
    "--resume",
    "resume_id",
    is_flag=False,
    flag_value="",
    metavar="[ID]",
    shell_complete=completion.sessions,
    help="Resume ID, or pick a session with the arrow keys and Enter.",
)
@click.version_option(VERSION, message="sessionbrowser %(version)s")
@click.pass_context
def program(context: click.Context, query: str, resume_id: str | None) -> None:
    """Find, review and carry on the saved sessions of every AI coding agent.

    With no command it opens the browser. An ID is a session's id, a unique prefix of one, client:id,
    or last for the latest session.
    """
    if context.invoked_subcommand:
        if query or resume_id is not None:
            raise click.UsageError("--query and --resume open the browser, so they take no command.")
    elif resume_id:
        from sessionbrowser.cli.commands.resume import resume

        context.invoke(resume, id=resume_id)
    else:
        from sessionbrowser.cli.commands.browser import browse

        browse(query, picker=resume_id is not None)


def run() -> None:
    # On Windows click would take a word of a query for a pattern of file names.
    run_command(lambda: program(prog_name="sessionbrowser", windows_expand_args=False))
