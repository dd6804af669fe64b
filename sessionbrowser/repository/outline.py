"""What a reader learns about one session, and the rules that are the same for every client."""

import re
from collections.abc import Collection, Iterable
from sys import intern

from sessionbrowser.base.encoding import mend
from sessionbrowser.model import Kind, Message, Request, Session, Todo, ToolCall, ToolKind
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.transcript import project_path, usual_path
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.entries import (
    ANSWERED,
    CONFIRMED,
    DECLINED,
    FAILED,
    NO_ENTRY,
    NO_PIECE,
    REWOUND,
    SKIPPED,
    Entries,
    Locator,
)

TITLE_LENGTH = 100
UNTITLED = "(untitled)"

# Looking up an enum member is slow.
_RESULT, _TOOL, _TASK, _COMMAND = Kind.RESULT, Kind.TOOL, Kind.TASK, Kind.COMMAND
_ANSWERS = frozenset((Kind.REPLY, Kind.THINKING, Kind.TOOL))
_ASIDES = frozenset(ASIDES)
_IMAGES = re.compile(r"\[[Ii]mage(?: #\d+)?\]")
_BARE_COMMAND = re.compile(r"/[\w:-]+")


class Outline:
    """A reader sets the facts, adds messages and requests as it meets them, and may then `arrange`.

    It holds no content, so it stays small however long the session is.
    """

    def __init__(self, id: str) -> None:
        self.id = id
        self.title: str | None = None  # Only one that the client stored.
        self.title_is_guess = False  # True lets a title in `titles_for_others` elsewhere replace it.
        self.project: str | None = None
        self.branch: str | None = None
        self.agent: str | None = None
        self.parent_id: str | None = None
        self.relation: str | None = None
        self.created: float | None = None  # If not the first message's time: a fork's, say.
        self.updated: float | None = None  # For a format whose messages have no times.
        self.archived = False
        self.tags: list[str] = []
        self.share_url: str | None = None
        self.version: str | None = None
        self.todos: list[Todo] | None = None  # If not the last live call's list.
        self.records_usage = True  # False makes the counts null rather than 0.
        self.precedence = 0  # Of two copies of a session the higher wins; then the later one.

        # By a key that every copy of the request has, in any session, and that no other request has.
        self.requests: dict[str, Request] = {}

        # A client may store one session's title in another's file, under the id of a message.
        self.titles_for_others: dict[str, str] = {}
        self.title_anchors: list[str] = []  # The ids under which this session's may be stored.

        self.entries = Entries()
        self.calls: dict[str, int] = {}  # A tool call's id: its entry.
        self.fresh_text: list[tuple[int, int, str]] = []  # Piece, kind and text, until the index takes them.
        self.indexed = False  # Whether the index lists it yet.
        self._todo_lists: dict[int, tuple[Todo, ...]] = {}
        self._skipped: list[int] = []
        self._order: list[int] | None = None
        self._rewound: Collection[int] = ()

    def add(self, message: Message, locator: Locator, part: int = 0) -> int:
        """Add message number `part` of those that the record at `locator` decodes to. Returns its entry.

        Its kind, id, time and model are kept as they are now, so a reader may correct them first.
        A RESULT joins the latest call with the same tool id; without one it stands as a SHELL.
        """
        kind, tool = message.kind, message.tool
        if kind is _RESULT:
            call = self.calls.get(tool.id) if tool else None
            if call is not None:
                self.attach(call, message, locator, part)
                return call
            kind = Kind.SHELL
        name = (tool.name or "result") if tool else message.model
        entries = self.entries
        entry = len(entries.ids)
        entries.ids.append(message.id)
        entries.kinds.append(kind)
        entries.times.append(message.time or 0.0)
        entries.flags.append(0)
        entries.names.append(name and intern(name))
        entries.first_piece.append(len(entries.locators))
        entries.second_piece.append(NO_PIECE)
        entries.locators.append(locator)
        entries.parts.append(part)
        entries.owners.append(entry)
        self._note(entry, kind, message)
        return entry

    def mark_skipped(self) -> None:
        """Show that a record is missing here, or what follows would seem to answer what went before."""
        if not self.entries.kinds or self.entries.kinds[-1] != Kind.SKIPPED:
            self._skipped.append(self.add(Message(Kind.SKIPPED), SKIPPED))

    def attach(self, entry: int, result: Message, locator: Locator, part: int = 0) -> None:
        """Join a RESULT to a given call."""
        self.add_result(entry, 0, locator, part)
        if result.tool:
            self._note_result(entry, result.tool)

    def add_result(self, entry: int, flags: int, locator: Locator, part: int = 0) -> None:
        """Join a result that tells nothing but these flags."""
        entries = self.entries
        if entries.second_piece[entry] == NO_PIECE:
            entries.second_piece[entry] = len(entries.locators)
        else:
            entries.later_pieces[entry] = (*entries.later_pieces.get(entry, ()), len(entries.locators))
        entries.locators.append(locator)
        entries.parts.append(part)
        entries.owners.append(entry)
        entries.flags[entry] |= flags

    def _note_result(self, entry: int, result: ToolCall) -> None:
        """Edits in a result were made, whatever became of the call."""
        entries = self.entries
        if result.edits and not entries.flags[entry] & CONFIRMED:
            entries.flags[entry] |= CONFIRMED
            entries.paths.pop(entry, None)
        self.note_tool(entry, result)

    def drop_results(self, entry: int) -> None:
        """Make way for a later version of a call's output. What is known of the call itself stays."""
        entries = self.entries
        for piece in entries.pieces(entry)[1:]:
            entries.owners[piece] = NO_ENTRY
        entries.second_piece[entry] = NO_PIECE
        entries.later_pieces.pop(entry, None)

    def replace(self, entry: int, message: Message, locator: Locator, part: int = 0) -> None:
        """Put a later version of a message in the place of an entry and all its results."""
        entries = self.entries
        self.drop_results(entry)
        entries.owners[entries.first_piece[entry]] = NO_ENTRY
        for notes in (entries.paths, entries.children, self._todo_lists):
            notes.pop(entry, None)
        entries.kinds[entry], entries.flags[entry] = message.kind, 0
        entries.names[entry] = message.tool.name if message.tool else message.model
        entries.first_piece[entry] = len(entries.locators)
        entries.locators.append(locator)
        entries.parts.append(part)
        entries.owners.append(entry)
        self._note(entry, message.kind, message)

    def arrange(self, order: Iterable[int] | None = None, rewound: Collection[int] = ()) -> None:
        """Say which entries are shown in what order (None: all, as added), and which were rewound."""
        self._order, self._rewound = None if order is None else list(order), rewound
        if self._order is not None:
            for mark in self._skipped:
                later = (position for position, entry in enumerate(self._order) if entry > mark)
                self._order.insert(next(later, len(self._order)), mark)

    def _note(self, entry: int, kind: Kind, message: Message) -> None:
        if tool := message.tool:
            self.calls[tool.id] = entry
            self.note_tool(entry, tool)
        elif message.text:
            self._note_text(entry, kind, message.text)

    def _note_text(self, entry: int, kind: Kind, text: str) -> None:
        self.fresh_text.append((self.entries.first_piece[entry], kind, text))
        if kind <= _TASK:
            from sessionbrowser.base.redaction import safe_line

            self.entries.openings[entry] = safe_line(_IMAGES.sub("", text).strip() or text, TITLE_LENGTH)

    def note_tool(self, entry: int, tool: ToolCall) -> None:
        entries = self.entries
        entries.flags[entry] |= (ANSWERED if tool.output is not None else 0) | (FAILED if tool.failed else 0)
        entries.flags[entry] |= 0 if tool.ran else DECLINED
        if tool.kind is ToolKind.EDIT and not tool.ran:
            entries.paths.setdefault(entry, ())
        for edit in tool.edits:
            paths = filter(None, (edit.path, edit.moved_to))
            entries.paths[entry] = (*entries.paths.get(entry, ()), *paths)
        if tool.child_id:
            entries.children[entry] = tool.child_id
        if tool.todos is not None:
            self._todo_lists[entry] = tool.todos

    def summarise(self, client: str, path: str, modified: float) -> Session | None:
        """Lay the entries out and sum them up. None if there is nothing to show and nothing was paid for.

        Tokens and cost are left to the index, which alone can tell whose a copied request is.
        """
        from sessionbrowser.base.redaction import safe_title

        entries = self.entries
        live = self._lay_out()
        kinds, times = entries.kinds, entries.times
        real = [entry for entry in live if kinds[entry] not in _ASIDES]
        if not self.requests and not any(kinds[entry] not in _ASIDES for entry in entries.order):
            return None
        moments = [times[entry] for entry in real if times[entry]] or [self.created or modified]
        live_kinds = bytes([kinds[entry] for entry in real])
        models = [request.model for request in self.requests.values() if not request.inherited]
        models = models or [entries.names[entry] or "" for entry in real if kinds[entry] == Kind.REPLY]
        created = self.created or min(moments)
        return Session(
            id=mend(self.id),
            client=client,
            title=safe_title(self.title or "", 300) or self._first_opening(live),
            project=usual_path(self.project) if self.project else None,
            branch=self.branch or None,
            agent=self.agent or None,
            models=[model for model in dict.fromkeys(models) if model and model != UNATTRIBUTED],
            parent_id=self.parent_id or None,
            relation=self.relation if self.parent_id else None,
            created=created,
            updated=max(created, self.updated or 0.0, *moments),
            turns=len(entries.turn_starts) or 1,
            user_prompts=live_kinds.count(Kind.PROMPT),
            messages=len(live),
            tool_calls=live_kinds.count(Kind.TOOL),
            files_changed=sorted({project_path(path, self.project) for path, _ in entries.live_edits()}),
            tags=self.tags,
            archived=self.archived,
            path=mend(path),
            share_url=self.share_url or None,
            version=self.version or None,
        )

    def _lay_out(self) -> list[int]:
        """Set the order, the turns and the todos. Returns the live entries."""
        entries, rewound = self.entries, self._rewound
        kinds, flags = entries.kinds, entries.flags
        entries.order = list(range(len(kinds)) if self._order is None else self._order)
        # An entry that is not shown counts for as little as a rewound one.
        flags[:] = flags.translate(_MARK_REWOUND)
        live, starts = [], []
        command = None  # The position of a slash command that the model may yet answer.
        for position, entry in enumerate(entries.order):
            if entry in rewound:
                continue
            flags[entry] &= ~REWOUND
            live.append(entry)
            kind = kinds[entry]
            if kind <= _TASK:
                command = position if kind == _COMMAND else None
                if command is None:
                    starts.append(position)
            elif command is not None and kind in _ANSWERS:
                starts.append(command)
                command = None
            elif command is not None and kind == Kind.COMPACTION:
                command = None
        entries.turn_starts = starts
        setters = filter(self._todo_lists.__contains__, reversed(live)) if self._todo_lists else ()
        latest = next((self._todo_lists[entry] for entry in setters if not flags[entry] & FAILED), ())
        entries.todos = list(latest if self.todos is None else self.todos)
        return live

    def _first_opening(self, live: list[int]) -> str:
        entries = self.entries
        said = [entry for entry in live if entries.openings.get(entry)]
        answered = {entries.order[position] for position in entries.turn_starts}

        def rank(entry: int) -> tuple[bool, bool, bool]:
            """Words, then a bare image, then a command that was answered, then one like /clear."""
            opening = entries.openings[entry]
            is_command = entries.kinds[entry] == _COMMAND or bool(_BARE_COMMAND.fullmatch(opening))
            return is_command, bool(_IMAGES.match(opening)), entry not in answered

        best = min(said, key=rank, default=None)
        return UNTITLED if best is None else entries.openings[best]

    def live_calls(self) -> list[tuple[str, str, bool, float]]:
        """The id, name, failure and time of each tool call that ran. Call `summarise` first."""
        entries = self.entries
        ids = {entry: id for id, entry in self.calls.items()}
        flags, names, times = entries.flags, entries.names, entries.times
        return [
            (
                ids.get(entry) or entries.ids[entry],
                names[entry] or "",
                bool(flags[entry] & FAILED),
                times[entry],
            )
            for entry, kind in enumerate(entries.kinds)
            if kind == _TOOL and not flags[entry] & REWOUND and entries.ran(entry)
        ]


_MARK_REWOUND = bytes(value | REWOUND for value in range(256))
