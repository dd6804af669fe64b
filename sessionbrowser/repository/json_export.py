"""Reading our own JSON export back. docs/data.md has the schema."""

from sessionbrowser.errors import BadFileError
from sessionbrowser.model import Kind, Message, Request, Todo, ToolCall
from sessionbrowser.model.usage import ESTIMATE, TOKEN_KINDS
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.whole import ParsedSession

SCHEMA_VERSION = 1


def is_export(document: Json) -> bool:
    """What `show --json` prints is one too."""
    return "client" in as_object(document.get("session")) and isinstance(document.get("messages"), list)


def parse_export(document: Json) -> ParsedSession:
    if as_count(document.get("schema_version")) > SCHEMA_VERSION:
        raise BadFileError("It was exported by a newer sessionbrowser. Update yours to read it.")
    facts = as_object(document.get("session"))
    session = ParsedSession(
        as_text(facts.get("id")) or "export",
        [_message(each) for each in as_objects(document.get("messages"))],
        created=as_time(facts.get("created")),
        tags=[as_text(tag) for tag in facts.get("tags") or ()],
        todos=[
            Todo(as_text(t.get("text")), as_text(t.get("status"))) for t in as_objects(document.get("todos"))
        ],
    )
    for name in ("title", "project", "branch", "agent", "parent_id", "relation"):
        setattr(session, name, as_text(facts.get(name)) or None)
    tokens = as_object(facts.get("tokens"))
    session.records_usage = tokens.get("input") is not None
    if session.records_usage:  # An export holds only the totals.
        models = [as_text(model) for model in facts.get("models") or ()]
        request = Request(session.created or 0, models[0] if len(models) == 1 else "unattributed")
        counts: Json = {kind: as_count(tokens.get(kind)) for kind in TOKEN_KINDS}
        cost, tier = as_cost(facts.get("cost_usd")), ESTIMATE if facts.get("cost_estimated") is True else ""
        session.requests["export"] = request._replace(cost=cost, tier=tier, **counts)
    return session


def _message(fields: Json) -> Message:
    kind = Kind.__members__.get(as_text(fields.get("kind")).upper(), Kind.UNKNOWN)
    id, call = as_text(fields.get("id")), as_object(fields.get("tool"))
    message = Message(kind, as_text(fields.get("text")), id, as_time(fields.get("time")))
    message.model, message.rewound = as_text(fields.get("model")) or None, fields.get("rewound") is True
    if call:
        output = None if call.get("output") is None else as_text(call["output"])
        message.tool = ToolCall(
            "", as_text(call.get("name")), call.get("input"), output, call.get("failed") is True
        )
    return message
