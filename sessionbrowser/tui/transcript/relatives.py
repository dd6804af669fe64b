"""From a transcript to its subagents, and to the session that it came from."""

from __future__ import annotations

from collections.abc import Sequence

from sessionbrowser.base.text import plural
from sessionbrowser.model import Kind, Session
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import OpenTranscript
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog


def open_subagent(screen: LibraryScreen, child_id: str | None) -> None:
    """The one that is named. Without a name the only one, or one that the reader chooses."""
    library, session = screen.library, screen.session

    def choose(subagents: Sequence[Session]) -> None:
        if not subagents:
            screen.refuse("This session started no subagents.", "Subagent")
        elif len(subagents) == 1:
            _show(screen, subagents[0])
        else:
            choices = [
                Choice(
                    child,
                    child.title,
                    " · ".join(filter(None, (child.agent, plural(child.messages, "message")))),
                )
                for child in subagents
            ]
            screen.app.push_screen(ChoiceDialog("Subagents", "", choices), lambda child: _show(screen, child))

    in_background(
        screen,
        lambda: library.catalog.subagents(session, child_id),
        choose,
        title="Subagent",
        latest="relative",
    )


def open_parent(screen: LibraryScreen) -> None:
    """At the call that started this session, if there is one."""
    library, session = screen.library, screen.session

    def look_up() -> tuple[Session | None, int | None]:
        if (parent := library.parent(session)) is None:
            return None, None
        transcript = library.transcript(parent)
        calls = ((n, transcript.peek(n).tool) for n in transcript.positions((Kind.TOOL,), rewound=True))
        return parent, next((n for n, tool in calls if tool and tool.child_id == session.id), None)

    def go(found: tuple[Session | None, int | None]) -> None:
        if found[0] is None:
            gone = "The session that this one came from is gone."
            screen.refuse(gone if session.parent_id else "This session came from no other.", "Parent")
        _show(screen, *found)

    in_background(screen, look_up, go, title="Parent", latest="relative")


def _show(screen: LibraryScreen, session: Session | None, position: int | None = None) -> None:
    if session is not None:
        screen.post_message(OpenTranscript(session, position))
