"""A tool call unfolded: what it was given, what it changed and what came back."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rich.segment import Segment

from sessionbrowser.base.text import clean, one_line
from sessionbrowser.model import FileEdit, Todo, ToolCall
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.tools.summary import COMMAND_KEYS, PATH_KEYS, CallSummary, command_of
from sessionbrowser.model.transcript import project_path
from sessionbrowser.tui.conversation.look import TODO_MARKS, Look
from sessionbrowser.tui.conversation.markdown import markdown
from sessionbrowser.tui.conversation.paragraph import Highlight, Paragraph, printable
from sessionbrowser.tui.widgets.syntax import language_of

_COLOURED_LINES = 600  # Of one edit or file.
_LINE_NUMBER = re.compile(r" *\d+(?:[→|:]| |$)")
_PROSE_KEYS = ("prompt", "plan", "message")


def call_body(
    tool: ToolCall,
    summary: CallSummary,
    project: str | None,
    look: Look,
    width: int,
    sought: Highlight | None,
) -> list[Paragraph]:
    """A diff or a checklist stands in for the raw call, unless what is sought is only in that."""
    fields = tool.input if isinstance(tool.input, dict) else {}
    path = next((value for key in PATH_KEYS if isinstance(value := fields.get(key), str)), "")
    digest = [p for edit in tool.edits for p in _edit(edit, len(tool.edits) > 1, project, look)]
    digest += todo_list(tool.todos or (), look)
    whole = not digest or not (path or summary.verb == "Todos" or "patch" in tool.name)
    if sought and not whole and not any(sought.occurs_in(paragraph.text) for paragraph in digest):
        whole = sought.occurs_in(tool.input_text()) or sought.occurs_in(tool.output or "")
    sections = [digest]
    if whole:
        given = list(_input(tool.input, look, width))
        if len(fields) == 1 and path and not (sought and sought.occurs_in(path)):
            given = []  # The folded line says it all.
        sections = [given, digest, _output(tool, summary, path, look, width)]
    return [paragraph for section in sections if section for paragraph in (Paragraph(), *section)][1:]


def todo_list(todos: Sequence[Todo], look: Look) -> list[Paragraph]:
    paragraphs = []
    for todo in todos:
        mark, mark_colour, colour = TODO_MARKS.get(todo.status, TODO_MARKS["pending"])
        text = Paragraph([Segment(one_line(todo.text, 500), look.colors.style(colour))])
        paragraphs.append(
            text.behind(Segment(f"{mark} ", look.colors.style(mark_colour)), Segment("  ", look.text))
        )
    return paragraphs


def _input(value: Any, look: Look, width: int) -> Iterator[Paragraph]:
    if not isinstance(value, dict):
        if text := _as_text(value):
            language = "javascript" if re.search(r"\btools\.\w+\(", text) else ""
            yield Paragraph(look.code(text, "diff" if text.startswith("*** Begin Patch") else language))
        return
    if command := command_of(value):
        runs = look.code(printable(command), "bash")
        yield Paragraph(runs).behind(Segment("$ ", look.tool), Segment("  ", look.text))
    for key, item in value.items():
        if (command and key in COMMAND_KEYS) or not (text := _as_text(item)):
            continue
        name = Segment(f"{one_line(str(key), 80)}: ", look.muted)
        if "\n" not in text:
            yield Paragraph([name, Segment(text, look.text)])
            continue
        yield Paragraph([name])
        body = [Paragraph(look.code(text, "" if isinstance(item, str) else "json"))]
        if key in _PROSE_KEYS and isinstance(item, str):
            body = markdown(text, look.text, look, width - 2)
        yield from (paragraph.behind(Segment("  ", look.text)) for paragraph in body)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return printable(value or "")
    compact = json.dumps(value, ensure_ascii=False, default=str)
    return printable(
        compact if len(compact) < 60 else json.dumps(value, ensure_ascii=False, indent=2, default=str)
    )


def _output(tool: ToolCall, summary: CallSummary, path: str, look: Look, width: int) -> list[Paragraph]:
    text = printable(tool.output or "")
    if not text:
        return [
            Paragraph(
                [Segment("No result was recorded." if tool.output is None else "No output.", look.thinking)]
            )
        ]
    if summary.verb in ("Subagent", "Fetch", "Search web") and not tool.failed:
        return markdown(text, look.text, look, width)
    if summary.verb == "Read" and not tool.failed:
        return [Paragraph(_file_text(text, language_of(path), look))]
    return [Paragraph(look.code(text, "diff" if text.startswith("diff --git") else ""))]


def _file_text(text: str, language: str, look: Look) -> list[Segment]:
    """Line numbers that the tool added are kept from the lexer, and muted."""
    if not _LINE_NUMBER.match(text) or text.count("\n") > _COLOURED_LINES:
        return look.code(text, language)
    lines = text.split("\n")
    numbers = [found[0] if (found := _LINE_NUMBER.match(line)) else "" for line in lines]
    code = "".join(f"{line[len(number) :]}\n" for line, number in zip(lines, numbers, strict=True))
    runs = []
    for number, line in zip(numbers, Segment.split_lines(look.code(code, language)), strict=False):
        runs += [Segment("\n", look.text), Segment(number, look.muted), *line]
    return runs[1:]


def _edit(edit: FileEdit, named: bool, project: str | None, look: Look) -> Iterator[Paragraph]:
    if named:
        paths = (one_line(project_path(path, project)) for path in (edit.path, edit.moved_to) if path)
        yield Paragraph([Segment(" → ".join(paths), look.heading)])
    lines, style = edit_lines(edit), look.colors.style
    language = language_of(edit.path) if len(lines) <= _COLOURED_LINES else ""
    for n, (sign, run) in enumerate(groupby(lines, lambda line: line[0])):
        if sign == "@":
            number = re.match(r"@@ -\S+ \+(\d+)", next(run))
            if n or (number and int(number[1]) > 1):
                yield Paragraph([Segment(f"⋯ line {number[1]}" if number else "⋯", look.muted)])
            continue
        runs = look.code(clean("\n".join(line[1:] for line in run)).expandtabs(4), language)
        colour = {"+": "diff-added", "-": "diff-removed"}.get(sign)
        fill = style(on=f"{colour}-background") if colour else None
        yield Paragraph(runs, fill=fill, sign=Segment(f"{sign} ", style(colour)))


def input_as_text(tool: ToolCall) -> str:
    return command_of(tool.input) or _as_text(tool.input)
