"""Opening Codex's sessions without an index, and writing records that its scribe does not."""

import orjson

from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.codex.records import envelope, message_item
from sessionbrowser.repository.clients.codex.store import CodexStore
from sessionbrowser.repository.formats.jsonl import encode_lines, read_records
from sessionbrowser.repository.transcript import read_transcripts
from tests.support.home import START


def store_in(home):
    return CodexStore(home.path / ".codex", home.environment())


def source_of(home, id_start):
    (source,) = [source for source in store_in(home).scan([]) if source.key.startswith(id_start)]
    return source


def read(home, id_start):
    store, source = store_in(home), source_of(home, id_start)
    reader = store.reader(source)
    reader.read(store, source)
    return reader


def open_session(home, id_start):
    (transcript,) = read_transcripts(store_in(home), source_of(home, id_start))
    return transcript


def texts(transcript, *kinds):
    return [message.text for message in transcript.messages(kinds or None)]


def prompts(transcript):
    return texts(transcript, Kind.PROMPT)


class Rollout:
    """A file in the legacy format, written record by record."""

    def __init__(self, home, number=1, **header):
        self.id, self.now = self.id_of(number), START
        self.path = home.path / ".codex" / "sessions" / f"rollout-2026-03-02T09-00-00-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.add("session_meta", {"id": self.id, "cwd": "/work", **header})

    @staticmethod
    def id_of(number):
        return f"019c0000-0000-7000-8000-{number:012}"

    def add(self, kind, payload):
        with self.path.open("ab") as file:
            file.write(encode_lines([envelope(self.now, kind, payload)]))
        return self

    def item(self, **item):
        return self.add("response_item", item)

    def event(self, name, **fields):
        return self.add("event_msg", {"type": name, **fields})

    def prompt(self, text, **fields):
        return self.item(**message_item("user", text)).event("user_message", message=text, **fields)

    def call(self, name, arguments, output):
        self.item(type="function_call", name=name, arguments=orjson.dumps(arguments).decode(), call_id="c")
        return self.item(type="function_call_output", call_id="c", output=output)

    def count(self, total, last):
        info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
        return self.event("token_count", info=info)

    def copy(self, other):
        for record in read_records(str(other.path)):
            self.add(record["type"], record["payload"])
        return self
