"""Calling the library without blocking the screen."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from sessionbrowser.base.text import clean, one_line
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.tui.shell.host import host

T = TypeVar("T")


def in_background(
    node: DOMNode,
    work: Callable[[], T],
    then: Callable[[T], object] | None = None,
    *,
    title: str = "",
    failed: Callable[[str], object] | None = None,
    latest: str | None = None,
) -> None:
    """Run `work()` in a thread, then `then(result)` on the UI thread.

    An error becomes a notice headed `title`, or goes to `failed(message)`.
    Of calls on one node with the same `latest`, only the newest is answered. Nothing is answered once
    `node` is gone, so a dialog that closes first passes `self.app`. Quitting waits for `work`: one that
    can be long should watch `app.stopping`.
    """

    async def run() -> None:
        nonlocal work, then, failed
        try:
            result = await asyncio.to_thread(work)
        except asyncio.CancelledError as cancelled:
            raise cancelled.with_traceback(None) from None  # Its frames hold `work`.
        except Exception as error:
            message = explain(node, error)
            if failed and not node._pruning:
                failed(message)
            else:
                tell(node, message, title=title, problem=True)
        else:
            if then and not node._pruning:  # Textual removes its children before it cancels its workers.
                then(result)
        finally:
            # They may hold a transcript or a search, and a finished worker waits for the collector.
            del work, then, failed

    # The function and not its coroutine: a worker that is replaced before it starts never awaits it.
    node.run_worker(run, group=latest or "library", exclusive=latest is not None)  # type: ignore[arg-type]


def explain(node: DOMNode, error: Exception) -> str:
    """What to say about a library call that failed. A bug that one odd session meets spares the others."""
    if isinstance(error, SessionBrowserError | OSError):
        return clean(cause(error))
    if host(node).stop_at_bugs:
        raise error
    return f"This is a bug in sessionbrowser: {type(error).__name__}: {one_line(str(error), 200)}"


def tell(node: DOMNode, message: str, *, title: str = "", problem: bool = False) -> None:
    """Show a notice. The message may hold any text: it is never read as markup."""
    node.app.notify(
        clean(message),
        title=clean(title),
        severity="warning" if problem else "information",
        timeout=10 if problem else 4,
        markup=False,
    )
