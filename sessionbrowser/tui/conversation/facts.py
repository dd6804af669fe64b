"""The line of facts above a transcript."""

from textual.content import Content
from textual.widget import Widget

from sessionbrowser.base.text import one_line, short_cost, short_count
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.tui.shell.host import theme_colors

_GAP = "  "
_SHORTEST = 20  # Of a folder that is cut.
_Fact = tuple[str, str]  # A text and its style.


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
            (client.short_label if client else session.client)
            + (f" on {session.machine}" if session.machine else ""),
            f"${theme_colors(self).client(session.client)}",
        )
        folder = (self._library.environment.tilde(session.project) if session.project else "", "$foreground")
        branch = (session.branch_label, "")
        models = session.models
        model = (f"{models[0]} +{len(models) - 1}" if len(models) > 1 else "".join(models), "")
        tokens = (f"{short_count(session.tokens.total)} tokens" if session.tokens else "", "")
        cost = ("" if session.cost_usd is None else short_cost(session.cost_usd, session.cost_estimated), "")
        if session.has_subagent_costs:
            whole = short_cost(session.cost_with_subagents_usd, session.cost_estimated)
            cost = (f"{cost[0]} ({whole} with subagents)".lstrip(), "")
        if self.size.height > 1:
            lines = [
                self._fit([name, folder, branch], folder, [branch]),
                self._fit([model, tokens, cost], model, [tokens]),
            ]
            return Content("\n").join(lines)
        return self._fit([name, folder, branch, model, tokens, cost], folder, [tokens, branch, model])

    def _fit(self, facts: list[_Fact], long: _Fact, spare: list[_Fact]) -> Content:
        """One line. `long` loses its beginning, and when that is not enough the `spare` ones go in turn."""
        text = Content.styled(one_line(long[0], 300), long[1])

        def line(shown: Content) -> Content:
            parts = (
                shown if fact is long else Content.styled(one_line(fact[0], 60), fact[1]) for fact in facts
            )
            return Content(_GAP).join(filter(None, parts))

        for fact in spare:
            if line(text[-_SHORTEST:]).cell_length > self.size.width:
                facts = [other for other in facts if other is not fact]
        excess = line(text).cell_length - self.size.width
        if excess > 0 and len(text) > _SHORTEST:
            text = Content("…") + text[min(excess, len(text) - _SHORTEST) + 1 :]
        return line(text).truncate(self.size.width, ellipsis=True)
