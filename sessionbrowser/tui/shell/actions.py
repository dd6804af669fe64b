"""The actions that mean the same on every screen.

A row here gives an action its keys on every `LibraryScreen`, its place in the footer, the palette and
the help, and the id `app.<name>` for `[keys]` in config.toml. Its target is called with the screen,
on the UI thread:

    def fork(screen: LibraryScreen) -> None:
        session, turn = screen.session, screen.current_turn
        screen.app.push_screen(ForkDialog(session, turn))

A target that cannot apply raises SessionBrowserError, or calls `screen.refuse`, with the reason.
A screen's own bindings must leave these keys and letters alone.
"""

from typing import NamedTuple

from textual.binding import Binding

from sessionbrowser.tui.shell.keys import paired


class Action(NamedTuple):
    name: str
    key: str  # Works in text inputs too. May be empty.
    letter: str  # Works outside them, as editors' terminals swallow some Ctrl keys.
    label: str
    help: str
    target: str  # `module:function` below `sessionbrowser.tui`, imported when first used.
    needs_session: bool = True
    in_footer: bool = False

    def bindings(self) -> list[Binding]:
        action = f"shared('{self.name}')"
        return paired(
            f"app.{self.name}", self.key, self.letter, action, self.label, self.help, self.in_footer
        )


# In the order of the footer, which drops the last ones first.
# fmt: off
ACTIONS = (
    Action("resume", "ctrl+r", "r", "Resume", "Reopen it in its client and folder",
           "dialogs.resume:resume", in_footer=True),
    Action("fork", "ctrl+f", "f", "Fork", "A new session from any turn, in any client",
           "dialogs.fork:fork", in_footer=True),
    Action("export", "ctrl+e", "e", "Export", "Save or copy it; in the analytics, a report",
           "dialogs.export:export", needs_session=False, in_footer=True),
    Action("diff", "ctrl+d", "d", "Diff", "See what the session changed",
           "diff.screen:open_diff", in_footer=True),
    Action("analytics", "ctrl+s", "s", "Analytics", "Cost and activity of what the search selects",
           "analytics.screen:open_analytics", needs_session=False, in_footer=True),
    Action("board", "ctrl+a", "L", "Running", "The running sessions, and which of them need you",
           "board.screen:open_board", needs_session=False, in_footer=True),
    Action("blame", "ctrl+b", "B", "Blame", "Who wrote each line of a file that it changed",
           "blame.screen:open_blame", in_footer=True),
    Action("organise", "ctrl+t", "t", "Organise", "Tag, rename, pin or link sessions",
           "dialogs.organise:organise", in_footer=True),
    Action("info", "f2", "i", "Info", "Its tokens, cost, tools, files and lineage",
           "dialogs.info:open_info", in_footer=True),
    Action("compare", "f3", "c", "Compare", "Two sessions side by side",
           "compare.screen:open_compare", in_footer=True),
    Action("state", "f9", "w", "State", "Its goal, decisions and what is still open",
           "transcript.screen:open_state", in_footer=True),
    Action("continue", "ctrl+n", "C", "Continue", "A short new session that picks up from it",
           "dialogs.fork:continue_session", in_footer=True),
    Action("copy_command", "ctrl+y", "y", "Copy command", "Copy the command that resumes it",
           "dialogs.resume:copy_command"),
    Action("hide", "ctrl+k", "H", "Hide", "Take it out of the list, or bring it back",
           "dialogs.organise:hide"),
    Action("keep", "f6", "S", "Keep", "Copy the sessions that clients would delete",
           "dialogs.keep:keep", needs_session=False),
    Action("restore", "f7", "R", "Restore", "Give a kept session back to its client",
           "dialogs.keep:restore"),
    Action("forget", "f8", "X", "Forget", "Delete our copy of the session",
           "dialogs.keep:forget"),
    Action("theme", "", "", "Theme", "Dark, light, high contrast or colour-blind",
           "dialogs.theme:choose_theme", needs_session=False),
    Action("help", "f1", "question_mark", "Help", "Every key, symbol and search filter",
           "dialogs.help:open_help", needs_session=False),
)
# fmt: on
