"""A session as one JSON object, a message to a line. docs/data.md has the schema."""

from collections.abc import Iterator

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.export.document import Document
from sessionbrowser.repository.json_export import SCHEMA_VERSION


def write(document: Document) -> Iterator[str]:
    options = document.options
    yield f'{{"schema_version":{SCHEMA_VERSION},\n'
    yield f'"session":{_json(document.session.to_json())},\n"messages":['
    for number, message in enumerate(document.messages()):
        yield f"{',' * bool(number)}\n{_json(message.to_json())}"
    yield f'\n],\n"todos":{_json([todo.to_json() for todo in document.todos])},\n'
    about = {
        "first_turn": document.turns[0],
        "last_turn": document.turns[-1],
        "todos": options.todos,
        "transcript": options.transcript,
        "tool_output": options.tool_output,
        "redacted": document.redacted if options.redact else None,
    }
    yield f'"export":{_json(about)}}}\n'


def _json(value: object) -> str:
    return encode_json(value).decode()
