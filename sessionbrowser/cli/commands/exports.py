"""`export`."""

import click

from sessionbrowser.base.clipboard import copy_with_command
from sessionbrowser.cli.options import force_option, output_option, session_argument
from sessionbrowser.cli.output import open_library, warn
from sessionbrowser.cli.views.documents import deliver
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model.export import FORMATS, Export, format_of


@click.command()
@session_argument
@click.option("--format", type=click.Choice(FORMATS), help="The default is what PATH ends in, else markdown.")
@output_option
@click.option("--clipboard", is_flag=True, help="Copy it instead of printing it.")
@force_option
@click.option("--turns", metavar="RANGE", help="Only these turns: 3, 2-5, 4- or -2.")
@click.option("--no-redact", is_flag=True, help="Keep keys, tokens and passwords as they are.")
@click.option("--no-todos", is_flag=True, help="Leave out the todo list.")
@click.option("--no-transcript", is_flag=True, help="Leave out the messages.")
@click.option("--no-tool-output", is_flag=True, help="Keep tool calls, but not their results.")
def export(
    id: str,
    format: str | None,
    output: str | None,
    clipboard: bool,
    force: bool,
    turns: str | None,
    no_redact: bool,
    no_todos: bool,
    no_transcript: bool,
    no_tool_output: bool,
) -> None:
    """Write a session as Markdown, JSON or one HTML page, with its secrets redacted."""
    if clipboard and output is not None:
        raise click.UsageError("Choose either --output or --clipboard.")
    library = open_library()
    document = library.export(
        id,
        format or format_of(output or "") or "markdown",
        turns=turns,
        todos=not no_todos,
        transcript=not no_transcript,
        tool_output=not no_tool_output,
        redact=not no_redact,
    )
    if clipboard:
        _copy(library, document)
    else:
        deliver(library, document, output, force)


def _copy(library: Library, document: Export) -> None:
    if not copy_with_command(document.clipboard_text(), library.environment.variables):
        raise SessionBrowserError(
            "No clipboard command works here (pbcopy, wl-copy, xclip, xsel). Use -o PATH."
        )
    warn(f"Copied. {document.redaction_note}")
