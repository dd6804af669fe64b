"""Reading a store of one session a file without the index, to see what its reader decides."""

import pickle
from dataclasses import asdict
from pathlib import Path

import pytest

from sessionbrowser.model import Kind, Tokens
from sessionbrowser.repository.transcript import StoredTranscript
from tests.support.recordings import expected


class Read:
    def __init__(self, store, source, reader=None):
        self.source, self.reader = source, reader or store.reader(source)
        self.reader.read(store, source)
        (self.outline,) = self.reader.outlines
        self.session = self.outline.summarise(store.client, source.path, 0.0)
        self.transcript = StoredTranscript(self.session, self.outline.entries, store, source)
        self.requests = self.outline.requests
        self.own_requests = [request for request in self.requests.values() if not request.inherited]


def read_all(store):
    return [read for source in store.scan([]) if (read := Read(store, source)).session]


def find(store, id):
    """Of several copies, the one that would be listed."""
    copies = [read for read in read_all(store) if read.session.id.startswith(id)]
    return max(copies, key=lambda read: read.outline.precedence)


def said(read):
    """The conversation's texts, with `~` before a rewound one."""
    kinds = (Kind.PROMPT, Kind.COMMAND, Kind.TASK, Kind.REPLY, Kind.COMPACTION)
    return ["~" * m.rewound + m.text for m in read.transcript.messages(kinds, rewound=True)]


def spent(read):
    return sum((Tokens(*request[2:7]) for request in read.own_requests), Tokens())


def assert_recording(store, name):
    assert {read.session.id for read in read_all(store)} == {wanted["id"] for wanted in expected(name)}
    for wanted in expected(name):
        read = find(store, wanted["id"])
        assert not read.reader.problems and not read.reader.unknown
        found = read.session.to_json() | {"tokens": asdict(spent(read))}
        found["cost_usd"] = pytest.approx(sum(request.cost or 0 for request in read.own_requests))
        checked = {key: value for key, value in wanted.items() if value is not None and key != "needle"}
        assert {key: found[key] for key in checked} == checked
        assert not wanted["needle"] or any(wanted["needle"] in text for text in said(read))


def assert_same_in_many_goes(store, step=397):
    def result(read):
        return read.session, read.requests, list(read.transcript.messages(rewound=True)), read.reader.problems

    for source in store.scan([]):
        once, path, reader = result(Read(store, source)), Path(source.path), None
        data = path.read_bytes()
        path.write_bytes(b"")
        for start in range(0, len(data), step):
            with path.open("ab") as file:
                file.write(data[start : start + step])
            read = Read(store, source, reader)
            reader = pickle.loads(pickle.dumps(read.reader))
        assert result(read) == once
