"""Which sessions hold keys, so that those can be rotated."""

from collections.abc import Iterator
from contextlib import suppress

from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import one_line
from sessionbrowser.errors import NotFoundError
from sessionbrowser.index.db.sessions import where
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.redacted import redact_message
from sessionbrowser.model.search import Filters, Progress
from sessionbrowser.model.secrets import Exposure, HeldSecret

_DATABASES = (".db", ".sqlite", ".sqlite3", ".vscdb")
_NAMED_BY_PLACE = ("password", "secret", "key", "token", "cookie", "webhook", "Kubernetes secret")


class Secrets:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def secrets(self, filters: Filters | None = None) -> list[Exposure]:
        """The sessions that hold keys or passwords, newest first. It reads every one, rewound turns too."""
        sessions, found = self.catalog.sessions(filters, all=True), []
        for done, session in enumerate(sessions, 1):
            with suppress(NotFoundError):  # It was deleted meanwhile.
                if held := list(self._held_by(session)):
                    command = self._delete_command(session)
                    found.append(Exposure(session, held, command, self._is_alone(session)))
            self.workspace.on_progress(Progress("secrets", done, len(sessions)))
        return found

    def _held_by(self, session: Session) -> Iterator[HeldSecret]:
        seen = set()
        for message in self.workspace.index.transcript(session).messages(rewound=True):
            redact_message(message, redactor := Redactor())
            for secret, kind in redactor.found.items():
                if secret not in seen:
                    seen.add(secret)
                    yield HeldSecret(kind, message.turn, _masked(secret, kind))

    def _delete_command(self, session: Session) -> str | None:
        if session.kept:
            parent = self.catalog.parent(session) if session.relation == "subagent" else None
            return Launch("", ("sessionbrowser", "forget", (parent or session).key)).command_line()
        store, source = self.catalog.home_of(session)
        program, arguments = store.resume_program(session, source), store.delete_arguments(session)
        if not (program and arguments) or session.id.startswith("-"):
            return None
        return Launch("", (program, *arguments), store.root_variables(source)).command_line()

    def _is_alone(self, session: Session) -> bool:
        sharing = self.workspace.index.count(where("path = ?", session.path))
        return sharing == 1 and not session.path.endswith(_DATABASES)


def _masked(secret: str, kind: str) -> str:
    """Enough to tell a key from others on its provider's page. Nothing of a password, or of a short value."""
    if kind in ("password", "password hash", "private key") or len(secret) < 20:
        return "••••"
    start = "" if kind in _NAMED_BY_PLACE else secret[: min(7, len(secret) // 5)]
    return one_line(f"{start}••••{secret[-4:]}")
