"""Handing over an export or a report: on standard output, or in a file."""

import sys

import click

from sessionbrowser.base.text import one_line
from sessionbrowser.cli.output import can_ask, print_bytes, warn
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model.export import Export, FileInTheWayError


def deliver(library: Library, document: Export, output: str | None, force: bool) -> None:
    if output not in (None, "-"):
        _save(library, document, str(output), force)
        return
    for part in document:
        print_bytes(part.encode(errors="replace"))
    if document.redacted:
        sys.stdout.flush()
        warn(document.redaction_note)


def _save(library: Library, document: Export, output: str, force: bool) -> None:
    try:
        path = library.save_export(document, output, force=force)
    except FileInTheWayError as error:
        if not (can_ask() and click.confirm(f"{one_line(str(error))} Replace it?", err=True)):
            raise SessionBrowserError(f"{error} --force replaces it.") from None
        path = library.save_export(document, output, force=True)
    warn(f"Wrote {library.environment.tilde(path)}. {document.redaction_note}")
