"""A file's lines with their sessions, and a session's commits, laid out for people."""

from collections.abc import Iterator

from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line, plural
from sessionbrowser.charts.git_work import commit_table
from sessionbrowser.cli.output import console, say, warn
from sessionbrowser.library import Library
from sessionbrowser.model.diffs.display import visible
from sessionbrowser.model.git.blame import FileBlame
from sessionbrowser.model.git.commits import GitWork

_DIM = Style(dim=True)
_COLOURS = ("yellow", "green", "cyan", "blue", "magenta", "red")


def print_blame(library: Library, blamed: FileBlame) -> None:
    """The lines, and then the prompt of each turn that is named beside them."""
    turns, out = [(line.author, line.prompt) for line in blamed.turns() if line.author], console()
    sessions = {author.key: author.session for author, _ in turns}
    short = library.catalog.short_ids(sessions.values())
    ids = {key: one_line(short.get(session.id, session.id)) for key, session in sessions.items()}
    styles = {key: Style(color=_COLOURS[n % len(_COLOURS)]) for n, key in enumerate(sessions)}
    labels = {(author.key, author.turn): f"{ids[author.key]} turn {author.turn}" for author, _ in turns}
    width = max(map(len, labels.values()), default=0)
    digits = len(str(blamed.lines[-1].number)) if blamed.lines else 0

    def segments() -> Iterator[Segment]:
        for line in blamed.lines:
            author = line.author
            yield Segment(f"{(line.commit or 'not yet')[:8]:8} ", _DIM)
            label = labels[author.key, author.turn] if author else ""
            yield Segment(label.ljust(width), styles[author.key] if author else None)
            yield Segment(f" {line.number:{digits}} │ ", _DIM)
            yield from (Segment(visible(line.text.expandtabs(4))), Segment.line())

    out.print(Segments(segments()), crop=False)
    if not turns:
        warn("No session wrote any of these lines, as far as can be told.")
        return
    legend = Table.grid(padding=(0, 2))
    for _ in range(3):
        legend.add_column(no_wrap=True)
    for author, prompt in turns:
        session = author.session
        client = library.clients[session.client].short_label + " subagent" * (session.relation == "subagent")
        label = Text(labels[author.key, author.turn], styles[author.key])
        legend.add_row(
            label, Text(client, _DIM), Text(to_the_minute(author.time), _DIM), Text(one_line(prompt or ""))
        )
    written = sum(line.author is not None for line in blamed.lines)
    summary = f"{written:,} of {plural(len(blamed.lines), 'line')} from {plural(len(sessions), 'session')}"
    out.print("", legend, Text(summary, _DIM), sep="\n")


def print_commits(work: GitWork) -> None:
    if work.commits:
        console().print(commit_table(work.commits, "dim"))
    else:
        warn("No commit was made by this session, or holds lines that it wrote.")
    for request in work.pull_requests:
        say(f"Pull request: {request.url} (turn {request.turn})")
    if work.lines_written:
        say(f"Still in HEAD: {work.share_in_head}")
