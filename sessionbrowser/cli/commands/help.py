"""`help`."""

import click


@click.command("help")
@click.argument("command", nargs=-1)
@click.pass_context
def help_command(context: click.Context, command: tuple[str, ...]) -> None:
    """Show this list, or how to use one command."""
    shown = context.find_root()
    for name in command:
        if not isinstance(shown.command, click.Group):
            break
        _, found, _ = shown.command.resolve_command(shown, [name])
        assert found  # An unknown name has raised.
        shown = click.Context(found, shown, name, **found.context_settings)
    click.echo(shown.get_help())
