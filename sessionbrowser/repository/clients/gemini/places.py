"""Finding one message again, which may be a line, or one of many in a line or a document."""

from collections.abc import Iterable, Iterator

from sessionbrowser.repository.fields import Json, as_object, as_objects
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.located import record_at

# A record's offset and length, which of its messages, and that message's type, which a patch leaves out.
Place = tuple[int, int, int, str]


def messages_in(record: Json) -> list[Json]:
    """The messages, or changes to messages, that a record holds."""
    if patch := as_object(record.get("$patch")):
        return ([patch] if "id" in patch else []) + as_objects(patch.get("updates"))
    if "$set" in record or "sessionId" in record or "messages" in record:
        return as_objects(as_object(record.get("$set", record)).get("messages"))
    return [record]


def messages_at(path: str, places: Iterable[Place]) -> Iterator[Json]:
    held, messages = -1, list[Json]()
    with open_bytes(path) as file:
        for offset, length, index, kind in places:
            if offset != held:
                held, messages = offset, messages_in(record_at(file, offset, length))
            yield messages[index] | {"type": kind}
