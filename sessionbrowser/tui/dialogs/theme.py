"""Choosing a theme, with the screen behind the dialog as the preview."""

from collections.abc import Sequence

from textual.widgets import OptionList

from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog


class ThemeDialog(ChoiceDialog[Colors]):
    DEFAULT_CSS = """
    ThemeDialog { background: transparent; }
    ThemeDialog > #dialog { width: 42; }
    """

    def __init__(self, themes: Sequence[Colors]) -> None:
        super().__init__("Theme", "", [Choice(colors, colors.name) for colors in themes])
        self._themes = themes

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.is_active:
            self.app.use_theme(self._themes[event.option_index])


def choose_theme(screen: LibraryScreen) -> None:
    app, before = screen.app, screen.app.theme_colors

    def chosen(colors: Colors | None) -> None:
        app.use_theme(colors or before)
        if colors:
            in_background(app, lambda: app.themes.remember(colors.name), title="The theme was not saved")

    themes, problems = app.themes.load_all()
    for problem in problems:
        tell(app, problem, title="Theme", problem=True)
    app.push_screen(ThemeDialog(sorted(themes, key=lambda colors: colors.name != before.name)), chosen)
