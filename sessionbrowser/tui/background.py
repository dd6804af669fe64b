"""Calling the library without blocking the screen."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.text import clean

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

    A SessionBrowserError or OSError becomes a notice headed `title`, or goes to `failed(message)`.
    Of calls on one node with the same `latest`, only the newest is answered. Nothing is answered once
    `node` is gone, so a dialog that closes first passes `self.app`. Quitting waits for `work`: one that
    can be long should watch `app.stopping`.
    """

    async def run() -> None:
        try:
            result = await asyncio.to_thread(work)
        except (SessionBrowserError, OSError) as error:
            if failed:
                failed(clean(cause(error)))
            else:
                tell(node, cause(error), title=title, problem=True)
        else:
            if then:
                then(result)

    # The function and not its coroutine: a worker that is replaced before it starts never awaits it.
    node.run_worker(run, group=latest or "library", exclusive=latest is not None)  # type: ignore[arg-type]


def tell(node: DOMNode, message: str, *, title: str = "", problem: bool = False) -> None:
    """Show a notice. The message may hold any text: it is never read as markup."""
    node.app.notify(
        clean(message),
        title=clean(title),
        severity="warning" if problem else "information",
        timeout=10 if problem else 4,
        markup=False,
    )
