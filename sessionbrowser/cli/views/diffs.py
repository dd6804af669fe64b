"""Diffs and comparisons, laid out for people. The colours are the terminal's own, so any background suits."""

import sys
from collections.abc import Iterator

from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from sessionbrowser.base.text import one_line
from sessionbrowser.cli.output import console
from sessionbrowser.library import Library
from sessionbrowser.model.diffs.changes import NO_NEWLINE, Diff, FileChange, Hunk
from sessionbrowser.model.diffs.display import (
    STATUS_LETTERS,
    Span,
    changed_words,
    file_label,
    pair_lines,
    visible,
    visible_texts,
)
from sessionbrowser.model.totals.comparison import Comparison, Side

_LINES = {"+": Style(color="green"), "-": Style(color="red"), " ": Style()}
_WORDS = {mark: style + Style(reverse=True) for mark, style in _LINES.items()}
_DIM = Style(dim=True)


def print_changes(changes: Diff, *, hunks: bool) -> None:
    out = console()
    for file in changes.files:
        letter, partial = STATUS_LETTERS[file.status], "  partial" * (file.partial and not hunks)
        heading = Text.assemble(
            (f"{letter} {file_label(file)}  ", "bold"), _counts(file), (partial, "yellow")
        )
        out.print(heading, soft_wrap=True)
        if hunks:
            for note in file.notes:
                out.print(Text(note, "yellow"))
            out.print(Segments(part for hunk in file.hunks for part in _hunk(hunk)), soft_wrap=True)
            out.print()
    out.print(Text(changes.summary, "dim"))


def _counts(file: FileChange | None) -> Text:
    if file is None:
        return Text("–", "dim")
    return Text.assemble((f"+{file.added:,}", "green"), " ", (f"-{file.removed:,}", "red"))


def _hunk(hunk: Hunk) -> Iterator[Segment]:
    texts = visible_texts(hunk.lines)
    marks: dict[int, list[Span]] = {}
    for old, new in pair_lines(hunk.lines):
        if old is not None and new is not None and old != new:
            marks[old], marks[new] = changed_words(texts[old], texts[new])
    yield from (Segment(hunk.header, Style(color="cyan")), Segment(f"  {hunk.source}", _DIM), Segment.line())
    for index, (line, text) in enumerate(zip(hunk.lines, texts, strict=True)):
        style, done = _LINES[line.mark], 0
        yield Segment(line.mark, style)
        for start, end in marks.get(index, ()):
            yield from (Segment(text[done:start], style), Segment(text[start:end], _WORDS[line.mark]))
            done = end
        yield from (Segment(text[done:], style), Segment.line())
        if not line.text.endswith("\n"):
            yield from (Segment(NO_NEWLINE, _DIM), Segment.line())


def print_comparison(library: Library, comparison: Comparison) -> None:
    out = console()
    sides = _table("", "A", "B")
    for row in zip(_describe(library, comparison.a), _describe(library, comparison.b), strict=True):
        sides.add_row(row[0][0], *(Text(one_line(value)) for _, value in row))
    for label, a, b in comparison.figures():
        sides.add_row(Text(visible(label)), a, b, style="dim" if label.startswith(" ") else None)
    sides.columns[0].no_wrap = True
    files = _table("File", "A", "B", "Outcome")
    for file in comparison.files:
        verdict = Text(file.verdict, "yellow" if file.outcome == "different" else "")
        files.add_row(Text(visible(file.path)), _counts(file.a), _counts(file.b), verdict)
    out.print(Text.assemble((comparison.summary, "bold"), " ", (comparison.caveat, "dim")))
    out.print("", sides, "", sep="\n")
    out.print(files if comparison.files else "Neither session changed a file.")


def _table(*headers: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold cyan")
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def _describe(library: Library, side: Side) -> list[tuple[str, str]]:
    session, parting = side.session, side.parting
    return [
        ("Title", session.title),
        ("Id", library.catalog.short_ids([session])[session.id] if sys.stdout.isatty() else session.id),
        ("Client", library.clients[session.client].label),
        ("Models", ", ".join(session.models) or "–"),
        ("Goes on with", one_line(parting.opening, 60) if parting else "–"),
    ]
