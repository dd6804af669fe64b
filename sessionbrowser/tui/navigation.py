"""Opening the other screens. Each is imported when it is first wanted, to keep start-up short."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessionbrowser.model import Session
from sessionbrowser.tui.background import in_background
from sessionbrowser.tui.dialogs.base import Choice, ChoiceDialog

if TYPE_CHECKING:
    from sessionbrowser.tui.app import BrowserApp
    from sessionbrowser.tui.screens.base import LibraryScreen


def show_transcript(app: BrowserApp, session: Session, position: int | None = None) -> None:
    """Go back to the session's transcript if it is the screen just below, and otherwise open it."""
    from sessionbrowser.tui.screens.transcript import TranscriptScreen

    below = app.screen_stack[-2] if len(app.screen_stack) > 1 else None
    if isinstance(below, TranscriptScreen) and below.session.key == session.key:
        app.pop_screen()
        if position is not None:
            below.go_to(position)
    else:
        app.push_screen(TranscriptScreen(session, position=position))


def open_state(screen: LibraryScreen) -> None:
    from sessionbrowser.tui.screens.transcript import TranscriptScreen

    if isinstance(screen, TranscriptScreen):
        screen.toggle_state()
    else:
        screen.app.push_screen(TranscriptScreen(screen.session, for_state=True))


def open_diff(screen: LibraryScreen) -> None:
    from sessionbrowser.tui.screens.diff import DiffScreen

    if isinstance(screen, DiffScreen):
        screen.refuse("This is the session's diff already.", "Diff")
    else:
        screen.app.push_screen(DiffScreen(screen.session, position=screen.current_position))


def open_analytics(screen: LibraryScreen) -> None:
    from sessionbrowser.tui.screens.analytics import AnalyticsScreen

    if isinstance(screen, AnalyticsScreen):
        screen.refuse("These are the analytics already.", "Analytics")
    else:
        listed = screen.app.sessions_screen
        screen.app.push_screen(AnalyticsScreen(listed.search_text, listed.filters))


def open_info(screen: LibraryScreen) -> None:
    from sessionbrowser.tui.dialogs.info import InfoDialog

    screen.app.push_screen(InfoDialog(screen.session))


def open_compare(screen: LibraryScreen) -> None:
    """Compare the two marked sessions, or the marked one with the current one, or ask for a second."""
    session, marked = screen.session, list(screen.marked_sessions)
    if len(marked) == 1 and marked[0].key != session.key:
        marked.append(session)
    if len(marked) > 2:
        screen.refuse(f"{len(marked)} sessions are marked. Mark just two.", "Compare")
    elif len(marked) == 2:
        _compare(screen, *marked)
    else:
        in_background(
            screen, lambda: screen.library.parent(session), lambda parent: _ask(screen, session, parent)
        )


def _ask(screen: LibraryScreen, session: Session, parent: Session | None) -> None:
    def chosen(choice: str | None) -> None:
        if choice == "parent" and parent:
            _compare(screen, parent, session)
        elif choice == "other":
            screen.app.return_to_list().choose_partner(session)

    if parent is None or session.relation == "subagent":
        chosen("other")
        return
    choices = [
        Choice("parent", "The session that it came from", parent.title),
        Choice("other", "Another session", "Choose it in the list"),
    ]
    screen.app.push_screen(ChoiceDialog("Compare with", "", choices), chosen)


def _compare(screen: LibraryScreen, a: Session, b: Session) -> None:
    from sessionbrowser.tui.screens.compare import CompareScreen

    screen.app.push_screen(CompareScreen(a, b))
