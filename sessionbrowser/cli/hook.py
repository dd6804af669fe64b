"""`hook`. A client waits for it, so whatever happens it ends soon and with 0."""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

_WORK_SECONDS = 5  # A huge session that is seen for the first time is left for the next call to finish.
_MOST_SECONDS = 7


def run(client: str) -> NoReturn:
    watchdog = threading.Timer(_MOST_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()
    try:
        _answer(client, time.monotonic() + _WORK_SECONDS)
    except Exception as error:
        with suppress(Exception):
            _report(error)
    finally:
        os._exit(0)  # Tidying up a large session's objects would only keep the client waiting.


def _answer(client: str, deadline: float) -> None:
    import json

    from sessionbrowser.errors import UsageError
    from sessionbrowser.library import Library

    try:
        given = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise UsageError("Standard input must be the client's event, as one JSON object.")
    answer = Library().hooks.hook(client, given, lambda: time.monotonic() > deadline)
    if answer.output:
        sys.stdout.buffer.write(answer.output.encode(errors="replace") + b"\n")
        sys.stdout.flush()
    if answer.to_refine:
        _refine_in_background(answer.to_refine)


def _refine_in_background(key: str) -> None:
    """It holds none of the client's pipes, so the client does not wait for it."""
    import subprocess

    command, nowhere = [sys.executable, "-P", "-m", "sessionbrowser", "state", key], subprocess.DEVNULL
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows has no sessions, but a console of its own.
    subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=flags
    )


def _report(error: Exception) -> None:
    from sessionbrowser.base.text import one_line
    from sessionbrowser.errors import SessionBrowserError, cause
    from sessionbrowser.library import Library

    # Another exception's message may quote the transcript.
    why = cause(error) if isinstance(error, SessionBrowserError | OSError) else type(error).__name__
    print(f"sessionbrowser hook: {one_line(why)}", file=sys.stderr, flush=True)
    Library().states.log_state("error", f"hook: {why}")
