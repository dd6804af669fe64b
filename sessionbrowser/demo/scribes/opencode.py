"""Writes sessions into the database of OpenCode 1. Edits keep their whole texts, as in its first releases."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Self

import orjson

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.demo.scribes.edits import replacement
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.model import Todo, Tokens
from sessionbrowser.repository.clients.opencode.export import Ids
from sessionbrowser.repository.fields import Json

SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE project (
    id text PRIMARY KEY, worktree text NOT NULL, vcs text, name text, time_created integer NOT NULL,
    time_updated integer NOT NULL, sandboxes text NOT NULL);
CREATE TABLE session (
    id text PRIMARY KEY, project_id text NOT NULL, workspace_id text, parent_id text, slug text NOT NULL,
    directory text NOT NULL, path text, title text NOT NULL, version text NOT NULL, share_url text,
    summary_additions integer, summary_deletions integer, summary_files integer, summary_diffs text,
    metadata text, cost real DEFAULT 0 NOT NULL, tokens_input integer DEFAULT 0 NOT NULL,
    tokens_output integer DEFAULT 0 NOT NULL, tokens_reasoning integer DEFAULT 0 NOT NULL,
    tokens_cache_read integer DEFAULT 0 NOT NULL, tokens_cache_write integer DEFAULT 0 NOT NULL,
    revert text, permission text, agent text, model text, time_created integer NOT NULL,
    time_updated integer NOT NULL, time_compacting integer, time_archived integer);
CREATE TABLE message (
    id text PRIMARY KEY, session_id text NOT NULL, time_created integer NOT NULL,
    time_updated integer NOT NULL, data text NOT NULL);
CREATE TABLE part (
    id text PRIMARY KEY, message_id text NOT NULL, session_id text NOT NULL, time_created integer NOT NULL,
    time_updated integer NOT NULL, data text NOT NULL);
CREATE TABLE todo (
    session_id text NOT NULL, content text NOT NULL, status text NOT NULL, priority text NOT NULL,
    position integer NOT NULL, time_created integer NOT NULL, time_updated integer NOT NULL,
    PRIMARY KEY (session_id, position));
CREATE TABLE event_sequence (aggregate_id text PRIMARY KEY, seq integer NOT NULL, owner_id text);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE INDEX part_session_idx ON part (session_id);
INSERT INTO project VALUES ('global', '/', NULL, NULL, 0, 0, '[]');
COMMIT;
"""
_USD_PER_TOKEN = {
    "input": 3e-6,
    "output": 15e-6,
    "reasoning": 15e-6,
    "cache_read": 3e-7,
    "cache_write": 375e-8,
}
_ADD_USAGE = "UPDATE session SET cost = cost + ?, " + ", ".join(
    f"tokens_{kind} = tokens_{kind} + ?" for kind in _USD_PER_TOKEN
)


class OpenCodeScribe(Scribe):
    """`rewind` leaves an undo pending. As in the client, the next prompt deletes the turn and its usage."""

    client = "opencode"
    default_model = "claude-sonnet-4-5"

    def _open(self) -> None:
        self.path = self.home / ".local/share/opencode/opencode.db"
        self.agent, self.parent_id = "build", ""
        self._ids, self._created = Ids(self.random), self._ms
        self.id = self._ids.new("ses", self._created)
        self._title = f"New session - {utc_stamp(self.now)}"
        self._prompt_id = ""
        self._turns: list[tuple[str, int]] = []  # The id and time of each prompt.
        self._undone: list[tuple[str, int]] = []

    @property
    def _ms(self) -> int:
        return round(self.now * 1000)

    def prompt(self, text: str) -> None:
        if self._undone:
            self._delete_from(self._undone.pop()[1])
            self._undone.clear()
        self._user({"type": "text", "text": text})
        self._turns.append((self._prompt_id, self._ms))

    def reply(self, text: str, thinking: str = "") -> None:
        thought = [{"type": "reasoning", "text": thinking}] if thinking else []
        self._step([*thought, {"type": "text", "text": text}], finish="stop")

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        self._tool("bash", {"command": command}, output, {"exit": int(failed), "truncated": False})

    def read(self, path: str, text: str) -> None:
        file = f"{self.project}/{path}"
        numbered = "\n".join(f"{n}: {line}" for n, line in enumerate(text.splitlines(), start=1))
        output = f"<path>{file}</path>\n<type>file</type>\n<content>\n{numbered}\n</content>"
        self._tool("read", {"filePath": file}, output, {"truncated": False})

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        file = f"{self.project}/{path}"
        if after is None:
            name, output = "apply_patch", f"Success. Updated the following files:\nD {path}"
            arguments: Json = {"patchText": f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"}
            described = {"filePath": file, "relativePath": path, "type": "delete"}
            metadata: Json = {"files": [described | {"before": before, "after": ""}]}
        elif not before:
            name, output = "write", "Wrote file successfully."
            arguments, metadata = {"filePath": file, "content": after}, {"exists": before is not None}
        else:
            name, output = "edit", "Edit applied successfully."
            old, new = replacement(before, after)
            arguments = {"filePath": file, "oldString": old, "newString": new}
            metadata = {"filediff": {"file": file, "before": before, "after": after}}
        refusal = "The user rejected permission to use this specific tool call."
        self._tool(name, arguments, refusal if failed else output, None if failed else metadata)

    def title(self, text: str) -> None:
        self._title = text
        self._set("title", text)

    def inject(self, text: str) -> None:
        self._user({"type": "text", "text": text, "synthetic": True})

    def todos(self, todos: Sequence[Todo]) -> None:
        items = [{"content": todo.text, "status": todo.status, "priority": "medium"} for todo in todos]
        self._tool("todowrite", {"todos": items}, _json(items), {"todos": items})
        rows = [(self.id, todo.text, todo.status, n, self._ms, self._ms) for n, todo in enumerate(todos)]
        with self._writing() as database:
            database.execute("DELETE FROM todo WHERE session_id = ?", (self.id,))
            database.executemany("INSERT INTO todo VALUES (?, ?, ?, 'medium', ?, ?, ?)", rows)

    def compact(self, summary: str) -> None:
        self._user({"type": "compaction", "auto": True})
        marks = {"summary": True, "agent": "compaction", "mode": "compaction"}
        self._step([{"type": "text", "text": summary}], finish="stop", **marks)

    def rewind(self) -> None:
        self._undone.append(self._turns.pop())
        self._set("revert", _json({"messageID": self._undone[-1][0]}))

    def subagent(self, description: str, task: str, result: str, agent: str = "explore") -> Self:
        child = self._relative()
        child.agent, child.parent_id = agent, self.id
        child._title = f"{description} (@{agent} subagent)"
        child.prompt(task)
        arguments = {"subagent_type": agent, "description": description, "prompt": task}
        self._tool("task", arguments, result, {"sessionId": child.id, "parentSessionId": self.id})
        return child

    def fork(self) -> Self:
        fork = self._relative()
        fork._title = f"{self._title} (fork #1)"
        with fork._writing() as database:
            messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
            for id, data in database.execute(messages, (self.id,)).fetchall():
                info = orjson.loads(data)
                rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
                parts = [orjson.loads(part) for (part,) in rows]
                fork._insert(database, info, parts)
                if any(id == prompt for prompt, _ in self._turns):
                    fork._turns.append((fork._prompt_id, info["time"]["created"]))
        return fork

    def _relative(self) -> Self:
        return type(self)(self.home, self.project, self.tick(), seed=self.new_uuid(), model=self.model)

    def _user(self, part: Json) -> None:
        self.tick()
        model = {"providerID": "anthropic", "modelID": self.model}
        info = {"role": "user", "time": {"created": self._ms}, "agent": self.agent, "model": model}
        with self._writing() as database:
            self._insert(database, info, [part])

    def _tool(self, name: str, arguments: Json, output: str, metadata: Json | None) -> None:
        """Without metadata, the call failed."""
        outcome: Json = {"status": "error", "error": output}
        if metadata is not None:
            outcome = {"status": "completed", "output": output, "title": name, "metadata": metadata}
        call = {"type": "tool", "tool": name, "callID": f"toolu_{self.random.getrandbits(64):016x}"}
        self._step([call | {"state": outcome | {"input": arguments}}], finish="tool-calls")

    def _step(self, parts: list[Json], **fields: Any) -> None:
        self.tick()
        spent = self.spend()
        cost = round(sum(getattr(spent, kind) * rate for kind, rate in _USD_PER_TOKEN.items()), 8)
        tokens = {kind: getattr(spent, kind) for kind in ("total", "input", "output", "reasoning")}
        cache = {"read": spent.cache_read, "write": spent.cache_write}
        usage = {"cost": cost, "tokens": tokens | {"cache": cache}}
        info = {
            "role": "assistant",
            "time": {"created": self._ms, "completed": self._ms},
            "agent": self.agent,
            "mode": self.agent,
            "providerID": "anthropic",
            "modelID": self.model,
            "path": {"cwd": self.project, "root": self.project},
        }
        for part in parts:
            part.get("state", part)["time"] = {"start": self._ms, "end": self._ms}
        finish = {"type": "step-finish", "reason": fields["finish"], **usage}
        with self._writing() as database:
            self._insert(database, info | usage | fields, [{"type": "step-start"}, *parts, finish])

    def _insert(self, database: sqlite3.Connection, info: Json, parts: list[Json]) -> None:
        id, now = self._ids.new("msg", self._ms), self._ms
        if info["role"] == "user":
            self._prompt_id = id
        else:
            info["parentID"], tokens = self._prompt_id, info["tokens"]
            counts = tokens["input"], tokens["output"], tokens["reasoning"], *tokens["cache"].values()
            database.execute(f"{_ADD_USAGE} WHERE id = ?", (info["cost"], *counts, self.id))
        row = (id, self.id, info["time"]["created"], now, _json(info))
        database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        rows = [(self._ids.new("prt", now), id, self.id, now, now, _json(part)) for part in parts]
        database.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _delete_from(self, created: int) -> None:
        doomed = "FROM message WHERE session_id = ? AND time_created >= ?"
        with self._writing() as database:
            for (data,) in database.execute(f"SELECT data {doomed}", (self.id, created)).fetchall():
                info = orjson.loads(data)
                if (tokens := info.get("tokens")) and info["time"]["created"] >= self._created:
                    counts = tokens["input"], tokens["output"], tokens["reasoning"], *tokens["cache"].values()
                    self.spent += Tokens(*(-count for count in counts))
            database.execute(f"DELETE FROM part WHERE message_id IN (SELECT id {doomed})", (self.id, created))
            database.execute(f"DELETE {doomed}", (self.id, created))
            database.execute("UPDATE session SET revert = NULL WHERE id = ?", (self.id,))

    def _set(self, column: str, value: str) -> None:
        with self._writing() as database:
            database.execute(f"UPDATE session SET {column} = ? WHERE id = ?", (value, self.id))

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which also makes or touches the session's row."""
        is_new = not self.path.exists()
        if is_new:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database:
            database.execute("PRAGMA synchronous = OFF")
            if is_new:
                database.executescript(SCHEMA)
            with database:
                database.execute(
                    """INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, agent,
                        time_created, time_updated) VALUES (?, 'global', ?, 'demo', ?, ?, '1.19.5', ?, ?, ?)
                    ON CONFLICT (id) DO UPDATE SET time_updated = excluded.time_updated""",
                    (
                        self.id,
                        self.parent_id or None,
                        self.project,
                        self._title,
                        self.agent,
                        self._created,
                        self._ms,
                    ),
                )
                database.execute(
                    """INSERT INTO event_sequence VALUES (?, 0, NULL)
                    ON CONFLICT (aggregate_id) DO UPDATE SET seq = seq + 1""",
                    (self.id,),
                )
                yield database


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()
