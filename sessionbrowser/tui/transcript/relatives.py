"""From a transcript to its subagents, and to the session that it came from."""

from collections.abc import Sequence

from sessionbrowser.base.text import plural
from sessionbrowser.errors import NotFoundError
from sessionbrowser.model import Kind, Session
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import OpenTranscript
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, pick


def open_subagent(screen: LibraryScreen, child_id: str | None) -> None:
    """The one that is named. Without a name the only one, or one that the reader chooses."""
    library, session = screen.library, screen.session

    def choose(subagents: Sequence[Session]) -> None:
        if subagents:
            choices = [Choice(child, child.title, _about(child)) for child in subagents]
            pick(screen, "Subagents", choices, lambda child: screen.post_message(OpenTranscript(child)))
        else:
            screen.refuse("This session started no subagents.", "Subagent")

    in_background(
        screen,
        lambda: library.catalog.subagents(session, child_id),
        choose,
        title="Subagent",
        latest="relative",
    )


def _about(child: Session) -> str:
    return " · ".join(filter(None, (child.agent, plural(child.messages, "message"))))


def open_parent(screen: LibraryScreen) -> None:
    """At the call that started this session, if there is one."""
    library, session = screen.library, screen.session

    def look_up() -> OpenTranscript:
        if (parent := library.parent(session)) is None:
            gone = "The session that this one came from is gone."
            raise NotFoundError(gone if session.parent_id else "This session came from no other.")
        transcript = library.transcript(parent)
        calls = ((n, transcript.peek(n).tool) for n in transcript.positions((Kind.TOOL,), rewound=True))
        starts = (position for position, tool in calls if tool and tool.child_id == session.id)
        return OpenTranscript(parent, next(starts, None))

    in_background(screen, look_up, screen.post_message, title="Parent", latest="relative")
