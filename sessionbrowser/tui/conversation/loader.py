"""Getting a transcript ready to show, and catching up with it. All of this reads the store."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sessionbrowser.base import dates
from sessionbrowser.library import Library
from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Kind, Message, Session, Transcript
from sessionbrowser.model.message import ASIDES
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
    first_prompt: str = ""  # For a preview that shows it apart from `messages`.


def open_transcript(
    library: Library, session: Session, results: Results | None, position: int | None, colors: Colors
) -> Opening:
    """With only the best matches: the others can wait until the screen is up."""
    transcript, matches = library.transcript(session), Matches.of_search(results, session, _FIRST_MATCHES)
    running = dates.now() - session.updated < _IDLE_SECONDS and bool(library.board.current().of(session))
    messages = MessageBlocks(transcript, Layout.of(transcript), speaker_name(library, session), colors)
    starts = (position, matches.current, len(transcript) if running else 0)
    _prepare(messages, results, next(start for start in starts if start is not None))
    return Opening(messages, matches, running)


def open_preview(library: Library, session: Session, results: Results | None, colors: Colors) -> Opening:
    """The whole transcript if something in it matched; otherwise its first prompt, and what followed."""
    transcript, matches = library.transcript(session), Matches.of_search(results, session, _FIRST_MATCHES)
    if matches.more:
        matches.include(Matches.of_search(results, session, _PREVIEW_MATCHES))
    start = None if matches.positions else _start(transcript)
    if matches.positions:
        layout = Layout.of(transcript)
    else:
        told = transcript.positions([kind for kind in Kind if kind not in (*ASIDES, Kind.THINKING)])
        layout = Layout([position for position in told if start is None or position > start])
    messages = MessageBlocks(transcript, layout, speaker_name(library, session), colors)
    messages.painter.prompt_lines = _PREVIEW_PROMPT_LINES
    _prepare(messages, results, len(transcript) if matches.current is None else matches.current)
    return Opening(messages, matches, first_prompt="" if start is None else transcript[start].text)


def _prepare(messages: MessageBlocks, results: Results | None, position: int) -> None:
    if results is not None and results.has_terms:
        messages.spans = results.spans
    if messages:
        messages.prepare(messages.layout.block_of(Row(position)), _SCREENFUL)


def _start(transcript: Transcript) -> int | None:
    """The first thing that was asked. A bare command, such as `/model`, counts only if nothing else was."""
    asked = [turn for turn in transcript.turns if not re.fullmatch(r"/\S+", turn.opening)] or transcript.turns
    openers = transcript.positions((Kind.PROMPT, Kind.TASK)) or transcript.positions((Kind.COMMAND,))
    return next((position for position in openers if position >= asked[0].start), None)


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
