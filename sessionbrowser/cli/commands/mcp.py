"""`mcp`."""

from __future__ import annotations

import click

from sessionbrowser.base.config import Environment
from sessionbrowser.library import Library


@click.command()
def mcp() -> None:
    """Serve the history to an agent, as MCP tools on standard input and output."""
    from sessionbrowser.mcp_server.server import serve

    serve(Library(Environment(cwd=Environment().folder("CLAUDE_PROJECT_DIR"))))
