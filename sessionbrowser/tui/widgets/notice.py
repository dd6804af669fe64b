"""What a screen shows in place of its panes."""

from textual.content import Content
from textual.widgets import Static


class Notice(Static):
    DEFAULT_CLASSES = "pane"
    DEFAULT_CSS = "Notice { height: 1fr; content-align: center middle; text-align: center; padding: 0 4; }"

    def say(self, headline: str, detail: str = "") -> None:
        self.display = True
        self.update(Content.assemble((headline, "bold $bright"), (detail and f"\n\n{detail}", "$muted")))
