"""One session's facts, for the info panel and the `info` command."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line, plural, short_cost, short_count, short_duration
from sessionbrowser.charts.chart import Palette, bar
from sessionbrowser.charts.figures import best_measure, caption, cost_text, tokens_text
from sessionbrowser.charts.git_work import commit_table
from sessionbrowser.charts.tables import breakdown_table, tool_table
from sessionbrowser.charts.totals import Figures, caveats, token_figures
from sessionbrowser.model import Session, Todo
from sessionbrowser.model.message import count_todos
from sessionbrowser.model.totals.info import SessionInfo

_PROGRESS_WIDTH = 20


def session_info(info: SessionInfo, palette: Palette, tilde: Callable[[str], str]) -> RenderableType:
    """`tilde` shortens a path. A section with nothing in it is left out."""
    session = info.session
    parts: list[RenderableType] = [_headline(info, palette)]
    if notes := caveats(info.with_subagents, palette):
        parts.append(notes)
    parts += [Text(), _facts(info, palette, tilde)]

    def section(heading: str | Text, body: RenderableType) -> None:
        parts.extend([Text(), Text.assemble(heading, style=palette.strong), body])

    if info.ancestors or info.children:
        section("Lineage", _lineage(info, palette))
    if info.outcomes:
        lines = "\n".join(f"{one_line(str(each))} · turn {each.turn}" for each in info.outcomes)
        section("Outcomes", Padding(Text(lines, overflow="fold"), (0, 1), expand=False))
    if info.git.commits:
        commits = commit_table(info.git.commits, palette.muted)
        section(plural(len(info.git.commits), "commit").capitalize(), Padding(commits, (0, 1), expand=False))
    if info.todos:
        section(_todo_progress(info.todos, palette), _todos(info.todos, palette))
    if len(info.models) > 1:
        section("Models", breakdown_table(info.models, "model", best_measure(info.models), palette))
    if info.tools:
        section("Tools", tool_table(info.tools, palette, sessions=False))
    if session.files_changed:
        paths = Text("\n".join(one_line(tilde(path)) for path in session.files_changed), overflow="fold")
        section(f"{plural(len(session.files_changed), 'file')} changed", Padding(paths, (0, 1), expand=False))
    return Stack(*parts)


def _headline(info: SessionInfo, palette: Palette) -> Figures:
    session = info.session
    figures = [
        ("Cost", cost_text(info.own)),
        ("Tokens", tokens_text(info.own)),
        ("Prompts", f"{session.user_prompts:,}"),
        ("Messages", f"{session.messages:,}"),
        ("Tool calls", f"{session.tool_calls:,}"),
        ("Length", short_duration(session.duration)),
    ]
    return Figures([figures, token_figures(info.own)], palette)


def _facts(info: SessionInfo, palette: Palette, tilde: Callable[[str], str]) -> Table:
    session = info.session
    states = {
        "archived": session.archived,
        "hidden": session.hidden,
        "pinned": session.pinned,
        "kept copy": session.kept,
    }
    started, ended = to_the_minute(session.created), to_the_minute(session.updated)
    facts = {
        "With subagents": caption(info.with_subagents) if len(info.with_subagents.sessions) > 1 else None,
        "Client": " ".join(filter(None, (session.client, session.version))),
        "Model" if len(session.models) == 1 else "Models": ", ".join(session.models),
        "Agent": session.agent,
        "Machine": session.machine,
        "Project": session.project and tilde(session.project),
        "Branch": session.branch,
        "Still in HEAD": info.git.share_in_head,
        "Pull requests": " ".join(request.url for request in info.git.pull_requests),
        "Commits": info.git.note,
        "Active": started if started == ended else f"{started} to {ended.removeprefix(started[:11])}",
        "Tags": ", ".join(session.tags),
        "Tasks": ", ".join(dict.fromkeys(link.task_id for link in info.links)) or info.links_problem,
        "State": ", ".join(name for name, holds in states.items() if holds),
        "Shared at": session.share_url,
        "Id": session.id,
        "Stored in": tilde(session.path),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style=palette.muted, no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in facts.items():
        if value:
            table.add_row(label, Text(one_line(value)))
    return table


def _lineage(info: SessionInfo, palette: Palette) -> Table:
    table = Table.grid(padding=(0, 0, 0, 1), pad_edge=True, expand=True)
    table.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
    for justify in ("left", "right", "right"):
        table.add_column(style=palette.muted, no_wrap=True, justify=justify)
    for branch, session in _family(info):
        style = palette.strong if session is info.session else ""
        table.add_row(
            Text.assemble((branch, palette.muted), (one_line(session.title), style)),
            Text(" this session" if session is info.session else f" {session.relation or 'original'}"),
            Text(" " + short_count(session.tokens.total if session.tokens else None)),
            Text(" " + short_cost(session.cost_usd, session.cost_estimated)),
        )
    return table


def _family(info: SessionInfo) -> Iterator[tuple[str, Session]]:
    """The oldest ancestor first, each with the lines that join it to its parent."""
    line = [*reversed(info.ancestors), info.session]
    for depth, session in enumerate(line):
        yield "  " * min(depth - 1, 6) + "└ " * (depth > 0), session
    for child in info.children:
        yield "  " * min(len(line) - 1, 7) + ("└ " if child is info.children[-1] else "├ "), child


def _todo_progress(todos: Sequence[Todo], palette: Palette) -> Text:
    done, wanted = count_todos(todos)
    filled = bar(done / max(wanted, 1), _PROGRESS_WIDTH)
    rest = "▁" * (_PROGRESS_WIDTH - len(filled))
    return Text.assemble(f"Todos: {done} of {wanted} done  ", (filled, palette.good), (rest, palette.muted))


def _todos(todos: Sequence[Todo], palette: Palette) -> Table:
    table = Table.grid(padding=(0, 0, 0, 1), pad_edge=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for todo in todos:
        style = palette.muted if todo.status in ("completed", "cancelled") else ""
        table.add_row(Text(todo.checkbox), Text(one_line(todo.text)), style=style)
    return table
