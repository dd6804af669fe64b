"""A diff as blocks for the view: one for each hunk, under the headings of its file and turn."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.segment import Segment
from textual.strip import Strip

from sessionbrowser.base.text import one_line
from sessionbrowser.model.diffs.changes import FileChange, Hunk, Origin
from sessionbrowser.model.diffs.display import file_label
from sessionbrowser.tui.diff.hunk_lines import HunkLines, HunkText
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks, JoinedLines, Lines
from sessionbrowser.tui.widgets.rows import counts, shorten_path, spread
from sessionbrowser.tui.widgets.syntax import coloured, language_of

_TALL = 200  # Lines. A taller hunk is prepared ahead, so that scrolling into it drops no frame.


class Entry(NamedTuple):
    file: int
    hunk: Hunk | None  # None for a file that has none, such as one that was only renamed.


class Review:
    """Changes made ready to draw. Build it off the UI thread.

    With `prompts`, which holds each turn's, the changes are single edits and are headed by their turns.
    """

    def __init__(self, files: Sequence[FileChange], prompts: Mapping[int, str] | None = None) -> None:
        self.files, self.prompts = files, prompts
        self.entries: list[Entry] = []
        self.first_blocks: list[int] = []
        for number, file in enumerate(files):
            self.first_blocks.append(len(self.entries))
            self.entries += [Entry(number, hunk) for hunk in file.hunks] or [Entry(number, None)]
        self._languages = [language_of(file.path) for file in files]
        for language in set(self._languages):
            coloured("", language)  # A lexer's first use compiles it, which would stall a frame.
        self._tall = {
            block: HunkText(hunk, self._languages[file])
            for block, (file, hunk) in enumerate(self.entries)
            if hunk and len(hunk.lines) > _TALL
        }
        self.digits = [_digits(file) for file in files]

    def file_at(self, block: int) -> FileChange:
        return self.files[self.entries[block].file]

    def text(self, block: int, hunk: Hunk) -> HunkText:
        return self._tall.get(block) or HunkText(hunk, self._languages[self.entries[block].file])

    def lex_ahead(self, block: int) -> Iterator[None]:
        """Colour a tall hunk, in steps that each fit into a frame."""
        return self._tall[block].lex_ahead() if block in self._tall else iter(())

    def origins(self, block: int) -> Sequence[Origin]:
        file, hunk = self.entries[block]
        return hunk.origins if hunk else self.files[file].origins

    def turn_opened_by(self, file: int) -> int | None:
        """The turn whose heading stands above this change, if one does."""
        if self.prompts is None:
            return None
        turns = self.files[file].turns
        return turns[0] if not file or turns != self.files[file - 1].turns else None


def _digits(file: FileChange) -> int:
    ends = [start + len(h.lines) for h in file.hunks for start in (h.old_start, h.new_start) if start]
    return max(len(str(max(ends))), 3) if ends else 0


class DiffBlocks(Blocks):
    def __init__(self, review: Review, split: bool) -> None:
        self._review, self._split = review, split

    def __len__(self) -> int:
        return len(self._review.entries)

    def margin(self, block: int) -> int:
        file = self._review.entries[block].file
        if self._review.first_blocks[file] != block:
            return 0
        return bool(block) + (self._review.turn_opened_by(file) is not None)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        review = self._review
        number, hunk = review.entries[block]
        file = review.files[number]
        headings = self._headings(number, width, colors) if review.first_blocks[number] == block else []
        if hunk is None:
            return headings
        # A file that is all new, or all gone, has nothing to put on the other side.
        split = self._split and file.status in ("modified", "renamed")
        source = hunk.source if review.prompts is None else ""
        header = spread(
            [Segment(hunk.header, colors.style("diff-hunk"))],
            [Segment(source, colors.style("warning" if hunk.outside else "muted"))],
            width,
        )
        body = HunkLines(review.text(block, hunk), width, review.digits[number], split, colors)
        return JoinedLines([[*headings, header], body])

    def _headings(self, number: int, width: int, colors: Colors) -> list[Strip]:
        review = self._review
        file, style = review.files[number], colors.style
        rows = [Strip.blank(0)] if number else []
        if review.prompts and (turn := review.turn_opened_by(number)):
            title = Segment(f"Turn {turn}", style("speaker-user", bold=True))
            prompt = Segment(f"  {review.prompts.get(turn, '')}", style("bright"))
            rows.append(spread([title, prompt], [], width))
        status = "" if file.status == "modified" else f"{file.status}  "
        facts = [Segment(status, style("muted")), *counts(file.added, file.removed, colors), Segment(" ")]
        room = width - sum(fact.cell_length for fact in facts) - 2
        name = Segment(f" {shorten_path(file_label(file), room)}", style("bright", bold=True))
        rows.append(spread([name], facts, width).apply_style(style(on="panel")))
        if review.prompts is not None and (subagent := file.origins[0].subagent):
            credit = Segment(f"By the subagent “{one_line(subagent.title)}”", style("secondary"))
            rows.append(spread([credit], [], width))
        for note in file.notes:
            rows += [Strip([Segment(part, style("warning"))]) for part in textwrap.wrap(note, max(width, 10))]
        if not file.hunks and not file.partial:
            note = "No line changed." if file.status == "renamed" else "The file is empty."
            rows.append(Strip([Segment(note, style("muted"))]))
        return rows
