"""Getting a transcript ready to show, and catching up with it. All of this reads the store."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sessionbrowser.base import dates
from sessionbrowser.library import Library
from sessionbrowser.library.results import Results
from sessionbrowser.model import Kind, Message, Session, Transcript
from sessionbrowser.model.message import OPENERS
from sessionbrowser.tui.conversation.blocks import MessageBlocks
from sessionbrowser.tui.conversation.facts import speaker_name
from sessionbrowser.tui.conversation.layout import Layout, Row
from sessionbrowser.tui.conversation.matches import Matches
from sessionbrowser.tui.shell.theme import Colors

_SCREENFUL = 50
_IDLE_SECONDS = 86_400  # A session that has been silent for longer is not worth following.
_LONG_SESSION = 5_000
_BEST_MATCHES = 200
_FIRST_MATCHES = 3
_PREVIEW_MATCHES = 30
_PREVIEW_PROMPT_LINES = 4


@dataclass(frozen=True)
class Opening:
    messages: MessageBlocks
    matches: Matches
    running: bool = False


def open_transcript(
    library: Library,
    session: Session,
    results: Results | None,
    position: int | None,
    colors: Callable[[], Colors],
) -> Opening:
    """With only the best matches: the others can wait until the screen is up."""
    transcript, matches = library.transcript(session), Matches.of_search(results, session, _FIRST_MATCHES)
    running = dates.now() - session.updated < _IDLE_SECONDS and session.key in library.workspace.running()
    messages = MessageBlocks(transcript, Layout.of(transcript), speaker_name(library, session), colors)
    starts = (position, matches.current, len(transcript) if running else 0)
    _prepare(messages, results, next(start for start in starts if start is not None))
    return Opening(messages, matches, running)


def open_preview(
    library: Library, session: Session, results: Results | None, colors: Callable[[], Colors]
) -> Opening:
    """The whole transcript if something in it matched; otherwise its opening prompt and latest exchange."""
    transcript, matches = library.transcript(session), Matches.of_search(results, session, _FIRST_MATCHES)
    if matches.more:
        matches.include(Matches.of_search(results, session, _PREVIEW_MATCHES))
    layout = Layout.of(transcript) if matches.positions else Layout(_excerpt(transcript))
    messages = MessageBlocks(transcript, layout, speaker_name(library, session), colors)
    messages.excerpt, messages.painter.prompt_lines = not matches.positions, _PREVIEW_PROMPT_LINES
    _prepare(messages, results, matches.current or 0)
    return Opening(messages, matches)


def _prepare(messages: MessageBlocks, results: Results | None, position: int) -> None:
    if results is not None and results.has_terms:
        messages.seek(results.spans)
    if messages:
        messages.prepare(messages.layout.block_of(Row(position)), _SCREENFUL)


def _excerpt(transcript: Transcript) -> list[int]:
    starts = {turn.start for turn in transcript.turns}
    asked = transcript.positions((Kind.PROMPT, Kind.TASK))
    asked = sorted({*asked, *starts.intersection(transcript.positions((Kind.COMMAND,)))})
    asked = asked or transcript.positions(OPENERS)
    answers = transcript.positions((Kind.REPLY, Kind.ERROR))[-1:]
    answered = [position for position in asked if answers and position < answers[0]][-1:]
    return sorted({*asked[:1], *answered, *answers, *asked[-1:]}) or transcript.positions()[:_SCREENFUL]


@dataclass(frozen=True)
class Update:
    transcript: Transcript
    layout: Layout
    loaded: dict[int, Message]


def catch_up(library: Library, old: Transcript, shown: str, visible: Collection[int]) -> Update | None:
    """The latest snapshot, with the messages on screen read afresh. None if it is the one we have."""
    new = library.transcript(old.session)
    if new is old:
        return None
    positions = [position for position in visible if position < len(new)]
    return Update(new, Layout.of(new, shown), dict(zip(positions, new.load(positions), strict=True)))


def all_matches(results: Results | None, session: Session) -> Matches:
    """In a very long session only the best, as a common word would have all of it read."""
    return Matches.of_search(results, session, None if session.messages <= _LONG_SESSION else _BEST_MATCHES)
