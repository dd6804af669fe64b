"""A tie between a task and a session."""

from typing import NamedTuple


class Link(NamedTuple):
    task_id: str
    session_id: str
    created_at: str | None  # As the file has it: ISO 8601.
    file: str

    def to_json(self) -> dict[str, str | None]:
        return {"taskId": self.task_id, "sessionId": self.session_id, "createdAt": self.created_at}
