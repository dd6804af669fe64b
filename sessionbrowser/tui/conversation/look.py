"""The styles of a transcript, taken from the theme."""

from rich.segment import Segment

from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.syntax import coloured

TODO_MARKS = {
    "completed": ("✓", "success", "muted"),
    "in_progress": ("●", "warning", "bright"),
    "cancelled": ("✗", "muted", "muted"),
    "pending": ("○", "muted", "foreground"),
}


class Look:
    def __init__(self, colors: Colors) -> None:
        self.colors, style = colors, colors.style
        self.text, self.bright = style("foreground"), style("bright")
        self.muted, self.faint = style("muted"), style("border")
        self.heading = style("bright", bold=True)
        self.link = style("accent", underline=True)
        self.inline_code = style("code-function")
        self.panel = style(on="code-background")
        self.card = style(on="panel")
        self.user = style("speaker-user", bold=True)
        self.thinking = style("speaker-thinking", italic=True)
        self.tool = style("speaker-tool")
        self.error, self.warning = style("error"), style("warning")
        self.added, self.removed = style("diff-added"), style("diff-removed")

    def code(self, code: str, language: str) -> list[Segment]:
        return [Segment(text, self.colors.style(colour)) for text, colour in coloured(code, language)]
