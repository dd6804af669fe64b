"""Running a command, and turning its failure into one line and a status."""

import errno
import io
import os
import stat
import sys
from collections.abc import Callable
from typing import NoReturn

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import SessionBrowserError, UsageError, cause

after_success: list[Callable[[], None]] = []  # For the command that is running.


def run_command(command: Callable[[], object]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would add a carriage return to each line of a patch, and a second one to CSV.
            stream.reconfigure(errors="replace", encoding=None if stream.isatty() else "utf-8", newline="\n")
    try:
        try:
            _run_to_the_end(command)
        finally:
            after_success.clear()
            sys.stdout.flush()
    except BrokenPipeError:  # Piped to `head`, which has all that it wants.
        leave_unflushed(0)
    except KeyboardInterrupt:  # As click ends a command.
        sys.exit("\nAborted!")
    except SessionBrowserError as error:
        _complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if _is_closed_pipe_on_windows(error):
            leave_unflushed(0)
        where = f"{error.filename}: " if error.filename else ""
        _complain(where + cause(error))
        leave_unflushed(1)
    except Exception as error:
        if os.environ.get("SESSIONBROWSER_DEBUG"):
            raise
        fault = one_line(f"{type(error).__name__}: {error}", 300)
        _complain(f"Unexpected {fault}. SESSIONBROWSER_DEBUG=1 shows where.")
        sys.exit(1)


def _run_to_the_end(command: Callable[[], object]) -> None:
    try:
        command()
    except SystemExit as leaving:  # It is how click ends, whether or not the command succeeded.
        if leaving.code:
            raise
    sys.stdout.flush()
    if after_success and sys.stdout is sys.__stdout__:
        _drop_output()  # So that a program that reads it through a pipe need not wait for what follows.
    run_last_steps()


def run_last_steps() -> None:
    while after_success:
        after_success.pop(0)()


def _is_closed_pipe_on_windows(error: OSError) -> bool:
    """Writing to one gives only "invalid argument"."""
    is_vague = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return is_vague and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def _complain(message: str) -> None:
    if sys.stderr:
        print(f"sessionbrowser: {one_line(message)}", file=sys.stderr, flush=True)


def leave_unflushed(status: int) -> NoReturn:
    _drop_output()
    sys.exit(status)


def _drop_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
