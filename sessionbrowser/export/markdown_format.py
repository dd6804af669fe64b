"""A session as a Markdown document."""

from collections.abc import Iterator

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.export.calls import ShownCall, show_call
from sessionbrowser.export.document import ASIDES, SPEAKERS, Document
from sessionbrowser.export.markdown_prose import prose, typed
from sessionbrowser.model import Kind, Message
from sessionbrowser.model.markdown import checklist, code_span, fenced, inline


def write(document: Document) -> Iterator[str]:
    for block in _blocks(document):
        if block:
            yield f"{block}\n\n"
    yield f"---\n\n{document.closing()}\n"


def _blocks(document: Document) -> Iterator[str]:
    session = document.session
    yield f"# {inline(session.title)}"
    yield "\n".join(f"- **{label}:** {inline(value)}" for label, value in document.facts())
    if session.files_changed:
        yield "## Files changed"
        yield "\n".join(f"- {code_span(path)}" for path in session.files_changed)
    if document.todos:
        yield "## Todos"
        yield checklist(document.todos)
    turn, answering = 0, False
    for message in document.messages(without=Kind.NOTICE):
        if message.turn != turn:
            turn = message.turn
            yield f"## Turn {turn}"
        if message.kind in SPEAKERS:
            yield " · ".join(filter(None, (f"### {SPEAKERS[message.kind]}", to_the_minute(message.time))))
            answering = False
        elif not answering and message.role != "system":
            yield "### Assistant"
            answering = True
        yield from _message(message, document)


def _message(message: Message, document: Document) -> Iterator[str]:
    if message.tool:
        call = show_call(message.tool, document.session.project, document.options.tool_output)
        yield from _call(call, message.tool.name)
    elif message.kind in SPEAKERS:
        yield typed(message.text)
    elif message.kind == Kind.SKIPPED:
        yield f"*{message.text}*"
    elif message.kind == Kind.REPLY:
        yield prose(message.text)
    elif message.text.strip():
        yield f"**{ASIDES.get(message.kind, 'Output')}**"
        yield fenced(message.text, "text")


def _call(call: ShownCall, name: str) -> Iterator[str]:
    summary = call.summary
    facts = (code_span(summary.target), summary.change, summary.outcome)
    yield " · ".join(filter(None, (f"**Tool: {inline(name or summary.verb)}**", *facts)))
    for given in call.given:
        if given.text != summary.target:
            yield f"{code_span(given.label)}:" * bool(given.label)
            yield fenced(given.text, given.language)
    for path, lines in call.diffs:
        yield code_span(path) * (len(call.diffs) > 1)
        yield fenced("\n".join(lines), "diff")
    yield checklist(call.todos)
    if call.output.strip():
        yield fenced(call.output, "text")
