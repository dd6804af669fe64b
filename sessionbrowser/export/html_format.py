"""A session as one page that needs no script and may load nothing."""

import base64
import hashlib
import html
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import groupby

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line
from sessionbrowser.export.calls import ShownCall, show_call
from sessionbrowser.export.document import ASIDES, SPEAKERS, Document
from sessionbrowser.export.html_text import Typesetter, escape
from sessionbrowser.model import Kind, Message, Todo

_TODO_MARKS = {"completed": "✓", "in_progress": "▸", "cancelled": "✕", "pending": "○"}


def write(document: Document) -> Iterator[str]:
    typesetter, contents = Typesetter(), list[str]()
    yield page_head(document.session.title)
    yield from _header(document)
    for turn, messages in groupby(document.messages(), lambda message: message.turn):
        yield f'<section class="turn" id="turn-{turn}"><h2><a href="#turn-{turn}">Turn {turn}</a></h2>\n'
        opening, answering = "", False
        for message in messages:
            if message.kind in SPEAKERS:
                opening, answering = opening or one_line(message.text, 70), False
            elif not answering and message.role != "system":
                yield _speaker(document.client_label, message.model or "", "assistant")
                answering = True
            yield from _message(message, document, typesetter)
        yield "</section>\n"
        contents.append(f'<a href="#turn-{turn}"><b>{turn}</b><span>{escape(opening)}</span></a>\n')
    yield f"<footer>{escape(document.closing())}</footer>\n</main>\n"
    if len(contents) > 1:  # It comes last, as the prompts are only read on the way.
        yield f'<nav aria-label="Turns">\n{"".join(contents)}</nav>\n'
    yield "</body>\n</html>\n"


def page_head(title: str) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(one_line(title))}</title>\n<style>{style}</style>\n</head>\n<body>\n<main>\n"
    )


def _header(document: Document) -> Iterator[str]:
    session = document.session
    yield '<header><label class="flip" title="Switch between light and dark">'
    yield '<input type="checkbox" id="flip" aria-label="Switch between light and dark"></label>\n'
    yield f'<h1 dir="auto">{escape(one_line(session.title))}</h1>\n<dl>\n'
    for label, value in document.facts():
        yield f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>\n"
    yield "</dl>\n"
    if session.files_changed:
        names = "".join(f"<li>{escape(path)}</li>" for path in session.files_changed)
        yield _panel("Files changed", len(session.files_changed), f'<ul class="files">{names}</ul>')
    if document.todos:
        yield _panel("Todos", len(document.todos), _checklist(document.todos))
    yield "</header>\n"


def _panel(label: str, count: int, body: str) -> str:
    summary = f'<summary><b>{label}</b><span class="quiet">{count:,}</span></summary>'
    return f'<details class="panel"{" open" * (count <= 8)}>{summary}{body}</details>\n'


def _checklist(todos: Iterable[Todo]) -> str:
    items = []
    for todo in todos:
        status = todo.status if todo.status in _TODO_MARKS else "pending"
        items.append(f'<li class="{status}"><b>{_TODO_MARKS[status]}</b>{escape(todo.text)}</li>')
    return f'<ul class="todos">{"".join(items)}</ul>\n'


def _speaker(name: str, detail: str, style: str) -> str:
    return (
        f'<p class="speaker {style}"><b>{escape(name)}</b><span class="quiet">{escape(detail)}</span></p>\n'
    )


def _message(message: Message, document: Document, typesetter: Typesetter) -> Iterator[str]:
    kind, text = message.kind, message.text
    if message.tool:
        call = show_call(message.tool, document.session.project, document.options.tool_output)
        yield from _call(call, message.tool.name, typesetter)
    elif kind in SPEAKERS:
        yield f'<div class="prompt">{_speaker(SPEAKERS[kind], to_the_minute(message.time), "user")}'
        yield f'<p class="typed" dir="auto">{escape(text.strip())}</p></div>\n'
    elif kind == Kind.REPLY:
        yield f'<div class="reply" dir="auto">{typesetter.prose(text)}</div>\n'
    elif text.strip():
        is_prose = kind in (Kind.THINKING, Kind.COMPACTION)
        body = f'<div class="reply">{typesetter.prose(text)}</div>' if is_prose else typesetter.code(text)
        yield f'<details class="aside {kind.name.lower()}"{" open" * (kind == Kind.ERROR)}><summary>'
        yield f'<b>{ASIDES.get(kind, "Output")}</b><span class="gist">{escape(one_line(text, 120))}</span>'
        yield f"</summary>{body}</details>\n"


def _call(call: ShownCall, name: str, typesetter: Typesetter) -> Iterator[str]:
    summary = call.summary
    yield f'<details class="call{" failed" * summary.failed}"><summary><b>{escape(summary.verb)}</b>'
    yield f'<code class="gist">{escape(summary.target)}</code>'
    for style, sign, count in (("plus", "+", summary.added), ("minus", "−", summary.removed)):
        yield f'<span class="{style}">{sign}{count:,}</span>' * bool(count)
    yield f'<span class="outcome">{escape(summary.outcome)}</span>' * bool(summary.outcome)
    yield "</summary>\n"
    yield _caption(name) * bool(call.given or call.todos)
    for given in call.given:
        yield _caption(given.label) + typesetter.code(given.text, given.language)
    for path, lines in call.diffs:
        yield _caption(f"{name} · {path}") + "".join(typesetter.diff(lines, path))
    if call.todos:
        yield _checklist(call.todos)
    if call.output.strip():
        language = "diff" if call.output.startswith("diff --git") else ""
        path = call.path if summary.verb == "Read" and not summary.failed else ""
        yield _caption("Output") + typesetter.code(call.output, language, path=path)
    yield "</details>\n"


def _caption(text: str) -> str:
    return f'<p class="caption">{escape(one_line(text))}</p>' * bool(text)
