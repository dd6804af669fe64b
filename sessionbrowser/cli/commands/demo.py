"""The `demo` command."""

import click

from sessionbrowser.cli.commands.browser import browse_demo


@click.command()
@click.option("-q", "--query", default="", help="Open it with this search.")
def demo(query: str) -> None:
    """Open the browser on a made-up history. It touches none of your own."""
    browse_demo(query)
