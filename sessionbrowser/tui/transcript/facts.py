"""The line of facts above a transcript."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from sessionbrowser.model import Session
from sessionbrowser.text import one_line, short_cost, short_count
from sessionbrowser.tui.theme import theme_colors

if TYPE_CHECKING:
    from sessionbrowser.library import Library

_GAP = "  "


def speaker_name(library: Library, session: Session) -> str:
    client = library.clients.get(session.client)
    return client.label if client else one_line(session.client)


class Facts(Widget):
    """Client, folder, branch, model, tokens and cost, on as many lines as it is high. No fact is split."""

    DEFAULT_CSS = "Facts { height: 1; color: $muted; }"

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._session: Session | None = None

    def show(self, session: Session | None) -> None:
        self._session = session
        self.refresh()

    def render(self) -> Content:
        if (session := self._session) is None:
            return Content()
        client = self._library.clients.get(session.client)
        name = (
            client.short_label if client else session.client,
            f"${theme_colors(self).client(session.client)}",
        )
        folder = (self._library.environment.tilde(session.project) if session.project else "", "$foreground")
        branch = (session.branch or "", "")
        models = session.models
        model = (f"{models[0]} +{len(models) - 1}" if len(models) > 1 else "".join(models), "")
        tokens = (f"{short_count(session.tokens.total)} tokens" if session.tokens else "", "")
        cost = ("" if session.cost_usd is None else short_cost(session.cost_usd, session.cost_estimated), "")
        if self.size.height > 1:
            return Content("\n").join(
                [self._fit([name, folder, branch], 1), self._fit([model, tokens, cost], 0)]
            )
        return self._fit([name, folder, branch, model, tokens, cost], 1)

    def _fit(self, facts: list[tuple[str, str]], yielding: int) -> Content:
        """One line. The fact numbered `yielding` loses its beginning first."""
        parts = [
            Content.styled(one_line(text, 60 if n != yielding else 300), style)
            for n, (text, style) in enumerate(facts)
        ]
        excess = Content(_GAP).join(filter(None, parts)).cell_length - self.size.width
        if excess > 0 and len(long := parts[yielding]) > 12:
            parts[yielding] = Content("…") + long[min(excess + 1, len(long) - 11) :]
        return Content(_GAP).join(filter(None, parts)).truncate(self.size.width, ellipsis=True)
