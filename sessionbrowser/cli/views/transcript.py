"""A transcript, laid out for people."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rich.text import Text

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import clean, one_line
from sessionbrowser.cli.output import console
from sessionbrowser.library import Library
from sessionbrowser.model import Kind, Message, Session, Todo
from sessionbrowser.model.tools.summary import describe_call

_SPEAKERS = {Kind.PROMPT: "You", Kind.COMMAND: "Command", Kind.TASK: "Task"}
_FOLDED = {Kind.THINKING: "Thinking", Kind.NOTICE: "Injected", Kind.UNKNOWN: "Unknown"}
_MARKED = {Kind.COMPACTION: ("Summary of the conversation so far", "magenta"), Kind.ERROR: ("Error", "red")}


def print_transcript(
    library: Library, session: Session, messages: Iterable[Message], todos: Sequence[Todo], *, full: bool
) -> None:
    out, speaker = console(), library.clients[session.client].label

    def write(text: str, style: str = "", indent: str = "") -> None:
        lines = clean(text).rstrip()
        if sys.stdout.isatty():  # The terminal itself would break a line in the middle of a word.
            lines = "\n".join(line.plain.rstrip() for line in Text(lines).wrap(out, out.width - len(indent)))
        out.print(Text(indent + lines.replace("\n", "\n" + indent), style), soft_wrap=True)

    write(session.title, "bold")
    facts = (
        speaker,
        library.environment.tilde(session.project or ""),
        session.branch_label,
        session.machine and f"on {session.machine}",
        *session.models,
        session.id,
    )
    write(one_line(" · ".join(filter(None, facts))), "dim")
    answering = False
    for message in messages:
        kind, rewound = message.kind, " (rewound)" * message.rewound
        if kind in _SPEAKERS:
            time = f" · {to_the_minute(message.time)}" if message.time else ""
            write(f"\n{_SPEAKERS[kind]} · turn {message.turn}{time}{rewound}", "bold cyan")
            write(message.text)
            answering = False
            continue
        if not answering and kind in (Kind.REPLY, Kind.THINKING, Kind.TOOL):
            write(f"\n{speaker}{rewound}", "bold green")
            answering = True
        if tool := message.tool:
            call = describe_call(tool, session.project)
            if kind is Kind.SHELL and not (call.target or tool.edits):  # What a slash command printed.
                call = replace(call, verb="Output:", target=one_line(tool.output or "", 64))
            write(f"▸ {one_line(str(call))}", "red" if tool.failed else "dim", "  ")
            for text in filter(None, (tool.input_text(), tool.output) if full else ()):
                write(text, "dim", "    │ ")
        elif kind == Kind.SKIPPED:
            write(f"\n{message.text}", "yellow")
            answering = False
        elif kind in _FOLDED:
            write(f"▸ {_FOLDED[kind]}: {message.text if full else one_line(message.text, 64)}", "dim", "  ")
        elif kind in _MARKED:
            label, colour = _MARKED[kind]
            write(f"\n{label}", f"bold {colour}")
            write(message.text)
            answering = False
        else:
            write(message.text)
    if todos:
        write("\nTodos", "bold")
        for todo in todos:
            write(f"{todo.checkbox} {one_line(todo.text)}")
