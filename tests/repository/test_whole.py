"""A client that parses its sessions whole, and the scans that it gets for nothing."""

import json
import pickle

import pytest

from sessionbrowser.model import FileEdit, Kind, Message, ToolCall, ToolKind
from sessionbrowser.model.tools.summary import describe_call, tool_kind
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.transcript import read_transcripts
from sessionbrowser.repository.whole import ParsedSession, WholeStore


class NotesStore(WholeStore):
    client = label = short_label = "notes"
    home_folder = ".notes"
    session_files = ("projects/*/**/chat-*.json",)
    tool_kinds = {"peek": ToolKind.READ}

    def side_files(self, path):
        return [path + ".meta"]

    def parse(self, source, log):
        title = log.side_document(source.path + ".meta").get("title")
        for id, records in log.document(source.path).items():
            session = ParsedSession(id, title=title, records_usage=False)
            for record in records:
                with log.record():
                    session.messages += decode(record)
            yield session


def decode(record):
    if "tool" not in record:
        return [Message(Kind.PROMPT, record["text"].strip(), rewound="undone" in record)]
    edits = (FileEdit(record["wrote"], "write", after=""),) if "wrote" in record else ()
    call = ToolCall("c", record["tool"], {"target": "a.py"}, edits=edits)
    return [Message(Kind.TOOL, tool=call), Message(Kind.RESULT, tool=ToolCall("c", output="ok"))]


@pytest.fixture
def store(home):
    return NotesStore(home.path / ".notes", home.environment())


def write(store, sessions, name="projects/shop/chat-1.json"):
    (path := store.root / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(sessions))
    return path


def test_the_scan_finds_what_the_patterns_name_and_follows_side_files(store):
    assert not store.is_installed()
    for name in ("projects/chat-0.json", "projects/shop/other.json", "logs/a/chat-3.json"):
        write(store, {}, name)
    write(store, {}, "projects/shop/deep/er/chat-2.json")
    path = write(store, {})
    before = {source.key: source.stamp for source in store.scan([])}
    assert sorted(before) == ["projects/shop/chat-1.json", "projects/shop/deep/er/chat-2.json"]
    path.with_name("chat-1.json.meta").write_text("{}")
    (changed,) = (source for source in store.scan([]) if source.stamp != before[source.key])
    assert store.files_to_keep(changed) == [str(path), f"{path}.meta"] and store.is_installed()


def test_each_session_of_a_source_gets_a_transcript(store):
    calls = [{"tool": "peek"}, {"tool": "put", "wrote": "b.py"}]
    write(store, {"a": [{"text": "One"}, {"text": 5}, *calls], "b": [{"text": "Two", "undone": 1}]})
    first, second = read_transcripts(store, *store.scan([]))
    read, edit = (message.tool for message in first.messages([Kind.TOOL]))
    assert (first.session.title, first.session.files_changed, read.output) == ("One", ["b.py"], "ok")
    assert (tool_kind(read), tool_kind(edit)) == (ToolKind.READ, ToolKind.EDIT)
    assert str(describe_call(read)) == "Read a.py"
    assert [(m.text, m.rewound) for m in second.messages(rewound=True)] == [("Two", True)]


def test_only_new_messages_are_added_and_a_changed_one_starts_again(store):
    write(store, {"a": [{"text": "One"}]})
    reader = store.reader(*store.scan([]))
    reader.read(store, *store.scan([]))
    reader = pickle.loads(pickle.dumps(reader))
    write(store, {"a": [{"text": "One"}, {"text": "Two"}]})
    reader.read(store, *store.scan([]))
    assert [text for _, _, text in reader.outlines[0].fresh_text] == ["One", "Two"]
    write(store, {"a": [{"text": "Uno"}, {"text": "Two"}]})
    with pytest.raises(Rewritten):
        reader.read(store, *store.scan([]))


class InProjects(NotesStore):
    home_folder = ""
    session_files = ()
    project_files = (".chat.json",)


def test_files_in_projects_are_looked_for_only_where_there_is_reason_to(home):
    store = InProjects(home.path, home.environment())
    known, unknown = (write(store, {}, f"code/{name}/.chat.json") for name in ("known", "unknown"))
    assert store.scan([]) == []
    store.known_projects = [str(known.parent / "src")]
    assert [source.path for source in store.scan([])] == [str(known)]
    configured = InProjects(home.path / "code", home.environment())
    assert sorted(source.path for source in configured.scan([])) == [str(known), str(unknown)]


def test_images_go_to_the_placeholders_in_order_or_to_none(store):
    def prompt(letter):
        return {"text": "[image]", "url": "data:image/gif;base64,R0lGOD" + letter * 26}

    write(store, {"a": [prompt("A"), {"text": "Plain"}, prompt("/")]})
    (transcript,) = read_transcripts(store, *store.scan([]))
    assert [[image.data[-1] for image in transcript.images(n)] for n in range(3)] == [[0], [], [255]]
    write(store, {"a": [{"text": "[image]"}, prompt("A")]})
    (transcript,) = read_transcripts(store, *store.scan([]))
    assert transcript.images(0) == []


def test_a_lost_line_is_marked_in_a_file_that_holds_subagents_too(home):
    home.add_recording("copilot-1.0.102")
    with next(home.path.rglob("events.jsonl")).open("a") as events:
        events.write('{"type": "user.mess\n{"type": "session.idle"}\n')
    library = home.library()
    assert Kind.SKIPPED in [message.kind for message in library.transcript(library.sessions()[0])]
