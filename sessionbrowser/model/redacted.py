"""Copies of sessions and messages with the secrets taken out of every field."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from sessionbrowser.base.redaction import MARK, Redactor, find_secrets
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.message import FileEdit, Message, Replacement, Todo, ToolCall
from sessionbrowser.model.session import Session


def redact_session(session: Session, redactor: Redactor) -> Session:
    values: dict[str, Any] = {field.name: getattr(session, field.name) for field in fields(session)}
    project = session.project or ""
    for start, end, _ in find_secrets(project):  # Clients name a folder after it, with other punctuation.
        respelt = ".".join(re.split(r"[^A-Za-z0-9]", project[start:end]))
        values["path"], count = re.subn(respelt, MARK, values["path"], flags=re.IGNORECASE)
        redactor.count += count
    return Session(**{name: redactor.value(value) for name, value in values.items()})


def redact_todos(todos: Sequence[Todo], redactor: Redactor) -> tuple[Todo, ...]:
    return tuple(Todo(redactor.text(todo.text), redactor.text(todo.status)) for todo in todos)


def redact_message(message: Message, redactor: Redactor) -> Message:
    return replace(
        message,
        text=redactor.text(message.text),
        id=redactor.text(message.id),
        model=message.model and redactor.text(message.model),
        tool=message.tool and _redact_call(message.tool, redactor),
    )


def _redact_call(tool: ToolCall, redactor: Redactor) -> ToolCall:
    before, repeats = redactor.count, redactor.uncounted()  # Edits and todos say again what the input says.
    call = replace(
        tool,
        name=redactor.text(tool.name),
        input=redactor.value(tool.input),
        output=tool.output and redactor.text(tool.output),
        edits=tuple(_redact_edit(edit, repeats) for edit in tool.edits),
        todos=tool.todos and redact_todos(tool.todos, repeats),
    )
    if repeats.count:  # The lines around a change can hold more.
        in_diffs = sum(line.count(MARK) for edit in call.edits for line in edit_lines(edit))
        redactor.count = max(redactor.count, before + in_diffs)
    return call


def _redact_edit(edit: FileEdit, redactor: Redactor) -> FileEdit:
    text = redactor.text
    return replace(
        edit,
        path=text(edit.path),
        before=edit.before and text(edit.before),
        after=edit.after and text(edit.after),
        patch=edit.patch and text(edit.patch),
        replacements=tuple(Replacement(text(r.old), text(r.new), r.everywhere) for r in edit.replacements),
        moved_to=edit.moved_to and text(edit.moved_to),
    )
