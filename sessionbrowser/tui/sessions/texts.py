"""What the list says around its rows, and instead of them."""

from collections.abc import Callable

from textual.content import Content

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.library import Library
from sessionbrowser.model.search import Progress
from sessionbrowser.tui.sessions.searcher import Answer
from sessionbrowser.tui.widgets.progress import progress_bar

SORT_NAMES = {
    "best": "best match",
    "recent": "newest",
    "oldest": "oldest",
    "cost": "costliest",
    "tokens": "most tokens",
    "messages": "most messages",
}


def title(label: str, answer: Answer | None) -> Content:
    corrections = answer.results.corrections if answer and answer.results else {}
    parts: list[str | tuple[str, str]] = [one_line(label)]
    for typed, found in corrections.items():
        parts += [(f" · {one_line(typed)} → ", "not bold $muted"), (one_line(found), "bold $warning")]
    return Content.assemble(*parts)


def _count(answer: Answer) -> str:
    listing, question = answer.listing, answer.question
    if not (question.text.strip() or question.filters):
        return plural(listing.total, "session")
    found, total = listing.total - listing.for_context, max(listing.total, answer.total)
    if not listing.subagents:
        return f"{found:,} of {total:,}"
    subagents = plural(listing.subagents, "subagent")
    return f"{found + listing.subagents:,} found: {found:,} of {plural(total, 'session')} + {subagents}"


def _folded(answer: Answer) -> str:
    counts = ((answer.listing.throwaway, "empty"), (answer.listing.hidden, "hidden"))
    return ", ".join(f"{count:,} {name}" for count, name in counts if count)


def status(
    answer: Answer | None, marked: int, progress: Progress | None, key: Callable[[str], str]
) -> Content:
    parts = []
    if progress and progress.total:
        parts.append(progress_bar(progress))
    if marked:
        parts.append(Content.styled(f"{marked:,} marked", "bold $secondary"))
    if answer and answer.total:
        text = _count(answer)
        parts.append(Content(text if answer.complete else f"{text} so far"))
        if folded := "showing all" if answer.question.show_all else _folded(answer):
            parts.append(Content.assemble(f"{folded} ", (key("show_all"), "$accent")))
    return Content(" · ").join(parts)


def instead_of_rows(
    answer: Answer | None, library: Library, refreshed: bool, key: Callable[[str], str]
) -> Content:
    """`key` names the real key of one of the list's actions."""

    def advice(action: str, text: str) -> Content:
        return Content.assemble((f"{key(action):>5}", "bold $accent"), f"  {text}")

    if answer is None or (not answer.total and not refreshed):
        return _paragraphs(
            "Reading your sessions…", [Content.styled("Rows appear as they are found.", "$muted")]
        )
    if not answer.total and not answer.question.only:
        return _paragraphs(
            "No sessions found", [advice("open", "Try the demo, on sample sessions")], _places(library)
        )
    text, lines = one_line(answer.question.text, 40), []
    if folded := _folded(answer):
        lines.append(advice("show_all", f"Show those that are folded away: {folded}"))
    if answer.question.filters:
        lines.append(advice("scope", "Look in all projects"))
    if " " in text and not library.meaning.is_on and not library.workspace.is_demo:
        lines.append(advice("meaning", "Search by meaning too"))
    if text:
        lines += [advice("back", "Clear the search"), advice("shared('help')", "See the search syntax")]
    where = " in this repository" if answer.question.filters else ""
    heading = f"Nothing{where} matches “{text}”" if text else f"No sessions{where}"
    if not refreshed:
        return _paragraphs(
            f"{heading} yet", [Content.styled("Sessions are still being read.", "$muted")], lines
        )
    elsewhere = answer.results.elsewhere if answer.results else ()
    return _paragraphs(heading, [*map(Content, elsewhere)], lines)


def failure(message: str) -> Content:
    return _paragraphs("The sessions cannot be listed", [Content(message)])


def _places(library: Library) -> list[Content]:
    tilde = library.environment.tilde
    places = [
        (library.clients[client].label, one_line(tilde(path)))
        for client, path in library.workspace.locations()
    ]
    width = max((len(label) for label, _ in places), default=0)
    return [
        Content.styled("Looked in", "$muted"),
        *(Content.assemble((f"  {label:<{width}}  ", "$muted"), path) for label, path in places),
        Content(""),
        Content.styled(f"Add other folders in {one_line(tilde(library.workspace.settings.file))}", "$muted"),
    ]


def _paragraphs(heading: str, *paragraphs: list[Content]) -> Content:
    blocks = [Content("\n").join(lines) for lines in paragraphs if lines]
    return Content("\n\n").join([Content.styled(heading, "bold $bright"), *blocks])
