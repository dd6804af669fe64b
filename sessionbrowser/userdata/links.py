"""A project's `.rolebox/state/session-links.json`, which people and other programs write too."""

import json
import os
import stat
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sessionbrowser.base import dates, limits
from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.config import decode_edited
from sessionbrowser.base.locks import file_lock
from sessionbrowser.base.text import short_size
from sessionbrowser.errors import UserDataError, cause
from sessionbrowser.model.link import Link

_WAIT_SECONDS = 30


class LinksFile:
    def __init__(self, project: Path, data_dir: Path) -> None:
        self.path = project / ".rolebox" / "state" / "session-links.json"
        self._lock = data_dir / "links.lock"  # Not beside the file, where it would litter the project.

    def read(self) -> list[Link]:
        return [link for link in map(self._link, self._entries()) if link]

    def add(self, task_id: str, session_id: str) -> Link:
        """A link that is there already stays as it is."""
        with self._editing() as entries:
            for link in map(self._link, entries):
                if link and link[:2] == (task_id, session_id):
                    return link
            link = Link(task_id, session_id, dates.utc_stamp(dates.now()), str(self.path))
            entries.append(link.to_json())
            return link

    def remove(self, task_id: str, session_id: str) -> None:
        with self._editing() as entries:
            entries[:] = [
                entry for entry in entries if (self._link(entry) or ())[:2] != (task_id, session_id)
            ]

    def _link(self, entry: object) -> Link | None:
        if not isinstance(entry, dict):
            return None
        task, session, created = (entry.get(name) for name in ("taskId", "sessionId", "createdAt"))
        if type(task) not in (str, int) or type(session) not in (str, int):
            return None
        when = _text(created) if isinstance(created, str) else None
        return Link(_text(task), _text(session), when, str(self.path))

    @contextmanager
    def _editing(self) -> Iterator[list[Any]]:
        """The entries, with all that we do not understand in them, to be changed in place."""
        deadline = time.monotonic() + _WAIT_SECONDS

        def waiting() -> None:
            if time.monotonic() > deadline:
                raise UserDataError(f"Another program is still writing {self.path}. Try again.")

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            target = Path(os.path.realpath(self.path))
            make_private_folder(self._lock.parent)
            with file_lock(self._lock, waiting):
                entries = self._entries()
                before = list(entries)
                yield entries
                if entries != before:
                    text = json.dumps(entries, indent=2, ensure_ascii=False) + "\n"
                    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
                    write_atomically(target, text.encode("utf-8", "backslashreplace"), mode=mode)
        except OSError as error:
            raise UserDataError(f"Cannot write {self.path}: {cause(error)}.") from error

    def _entries(self) -> list[Any]:
        try:
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise self._broken("is not a regular file")
            if status.st_size > limits.LINE_BYTES:
                raise self._broken(f"is over the limit of {short_size(limits.LINE_BYTES)}")
            data = self.path.read_bytes()
            entries = json.loads(decode_edited(data).rstrip() or "[]")
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise UserDataError(f"Cannot read {self.path}: {cause(error)}.") from error
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self._broken(f"is not UTF-8 in line {line}") from error
        except (ValueError, RecursionError) as error:
            raise self._broken(f"is not valid JSON ({error})") from error
        if not isinstance(entries, list):
            raise self._broken("must hold one JSON array of links")
        return entries

    def _broken(self, why: str) -> UserDataError:
        return UserDataError(f"{self.path} {why}. It is left as it is: mend it, or move it away.")


def _text(value: object) -> str:
    """JSON can spell half an emoji, which no output could hold."""
    return unicodedata.normalize("NFC", str(value).strip().encode("utf-8", "replace").decode())
