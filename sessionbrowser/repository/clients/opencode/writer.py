"""Adding a session through OpenCode's own `import`, so that we never write to its database."""

import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from sessionbrowser.base.atomic import DRAFT_SUFFIX, draft_prefix
from sessionbrowser.base.encoding import dump
from sessionbrowser.base.programs import find_program
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.clients.opencode.export import Export
from sessionbrowser.repository.clients.opencode.generation import FILES, V2
from sessionbrowser.repository.clients.opencode.messages import OUR_PROVIDER
from sessionbrowser.repository.clients.opencode.program import Program, last_words
from sessionbrowser.repository.clients.opencode.records import Record
from sessionbrowser.repository.clients.opencode.table_records import open_records
from sessionbrowser.repository.entries import REWOUND
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import CannotFork, NewSession, Said, Writer

_RECENT_SESSIONS = 5


class OpenCodeWriter(Writer):
    needs_folder = True  # The import takes the folder that it runs in for the session's.
    runs_client = True

    def __init__(self, store: Store, command: Sequence[str] = ()) -> None:
        self._store, self._command = store, command
        self._created_in_v2 = False

    def obstacle(self) -> str | None:
        try:
            self._program()
        except StoreError as error:
            return str(error)
        return None

    def agent_arguments(self, agent: str) -> list[str]:
        """Version 2 goes by the stored agent and has no such option. Version 1's `run` needs it."""
        return [] if self._created_in_v2 else ["--agent", agent]

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        program = self._program()
        generation, version = program.identify(new.folder)
        export = self._export(new, generation, version)
        self._created_in_v2 = generation == V2
        export.say(conversation, None if generation == V2 else self._recent_model())
        return self._import(program, generation, export, new.folder)

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        from_v2 = transcript.source.details[0] == V2
        program = self._program(prefer_v2=from_v2)
        generation, version = program.identify(new.folder)
        if from_v2 != (generation == V2):
            raise CannotFork(f"OpenCode {version} cannot import a session of version {2 if from_v2 else 1}.")
        export = self._export(new, generation, version)
        export.copy(transcript.session.id, *_kept(transcript, turns))
        return self._import(program, generation, export, new.folder)

    def _program(self, prefer_v2: bool = False) -> Program:
        environment = self._store.environment
        names = ("opencode2", "opencode") if prefer_v2 else ("opencode", "opencode2")
        installed = (name for name in names if find_program(name, environment.variables))
        command = self._command or [next(installed, "opencode")]
        return Program(command, environment, self._store.root_variables())

    def _export(self, new: NewSession, generation: int, version: str) -> Export:
        # Later generations work the project out for themselves.
        return Export(
            new, generation, version, self._project_id(new.folder) if generation == FILES else "global"
        )

    def _project_id(self, folder: str) -> str:
        """As the first generation has it: the repository's first commit, which it notes in `.git`."""
        variables = self._store.environment.variables
        for above in (Path(folder), *Path(folder).parents):
            if not (above / ".git").exists():
                continue
            with suppress(OSError, StoreError, ValueError):
                return read_bytes(str(above / ".git" / "opencode")).decode().strip()
            if not (git := find_program("git", variables)):
                break
            with suppress(OSError, subprocess.SubprocessError):
                command = [git, "rev-list", "--max-parents=0", "--all"]
                roots = subprocess.run(
                    command, cwd=above, env=variables, capture_output=True, check=True
                ).stdout
                return min(roots.decode().split(), default="global")
        return "global"

    def _recent_model(self) -> tuple[str, str] | None:
        for source in sorted(self._store.scan([]), key=lambda source: -source.modified)[:_RECENT_SESSIONS]:
            with suppress(OSError, StoreError, LookupError), open_records(source) as records:
                for id in reversed(records.message_ids()):
                    record = records.record(id)
                    if record.type == "assistant" and all(record.model) and record.model[0] != OUR_PROVIDER:
                        return record.model
        return None

    def _import(self, program: Program, generation: int, export: Export, folder: str) -> str:
        # Without --standalone, version 2 leaves a service running.
        words = ["session", "import", "--standalone"] if generation == V2 else ["import"]
        try:
            with tempfile.TemporaryDirectory(DRAFT_SUFFIX, draft_prefix()) as private:
                file = Path(private, "session.json")
                file.write_bytes(dump(export.to_json()))
                done = program.run([*words, str(file)], folder)
        except OSError as error:
            raise StoreError(f"Cannot write the session for OpenCode to import: {cause(error)}.") from error
        # It can report success for a session that it did not store, or stored without its messages.
        source = next((source for source in self._store.scan([]) if source.details[1] == export.id), None)
        if source is None:
            raise StoreError(f"{program.name} added no session to {self._store.root}: {last_words(done)}")
        with open_records(source) as records:
            if not records.message_ids():
                raise StoreError(
                    f"{program.name} imported {export.id} without its messages: {last_words(done)}"
                )
        return export.id


def _kept(transcript: StoredTranscript, turns: int) -> tuple[Json, list[Record]]:
    """The source's facts, and its stored messages up to the end of a turn or to a pending undo."""
    entries, end = transcript.entries, transcript.turns[:turns][-1].end
    kept = list(takewhile(lambda entry: not entries.flags[entry] & REWOUND, entries.order[:end]))
    if not kept:
        raise StoreError("Every turn of this session was undone, so there is nothing to fork.")
    last_id = entries.locators[entries.first_piece[kept[-1]]]
    dropped_ids = {entries.ids[entry] for entry in entries.order[len(kept) :]}
    try:
        with open_records(transcript.source) as stored:
            info, ids = stored.info(), stored.message_ids()
            after = ids.index(last_id) + 1
            records = [stored.record(id) for id in ids[:after]]
            # Version 2 closes a turn with a row that shows nothing.
            records += takewhile(lambda record: record.type == "idle", map(stored.record, ids[after:]))
    except OSError as error:
        raise StoreError(f"Cannot read {transcript.source.path}: {cause(error)}.") from error
    except (LookupError, ValueError) as error:
        raise StoreError("The session changed while it was being copied. Try again.") from error
    if any(not record.info for record in records):
        raise CannotFork("Some of its messages are damaged.")
    # An undo can cut a message in two.
    records[-1].parts = list(takewhile(lambda part: part.get("id") not in dropped_ids, records[-1].parts))
    return info, records
