"""Pi's store: its tree, forks, old formats and folders, and what we write for it."""

import json

import pytest

from sessionbrowser.model import FileEdit, Kind, Replacement, Todo, Tokens
from sessionbrowser.repository.clients.pi.store import PiStore
from sessionbrowser.repository.formats.jsonl import encode_lines, read_records
from sessionbrowser.repository.writer import NewSession, Said
from tests.support.direct import assert_recording, assert_same_in_many_goes, find, read_all, said, spent
from tests.support.recordings import needs_public

HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": "2026-03-02T09:00:00.000Z", "cwd": "/p"}
USAGE = {"input": 10, "output": 7, "reasoning": 2, "cacheRead": 100, "cacheWrite": 5, "cost": {"total": 0.5}}


@pytest.fixture
def store(home):
    return PiStore(home.path / PiStore.home_folder, home.environment())


def entry(id, parent, role, content, **fields):
    body = {"role": role, "content": content, **fields}
    return {
        "type": "message",
        "id": id,
        "parentId": parent,
        "timestamp": HEADER["timestamp"],
        "message": body,
    }


def write(store, *records, header=HEADER):
    path = store.root / "--p--" / f"2026-03-02T09-00-00-000Z_{header['id']}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_lines([header, *records]))
    return find(store, header["id"])


def test_the_recording_comes_to_what_is_expected(home, store):
    home.add_recording("pi-1.10.0")
    assert_recording(store, "pi-1.10.0")


def test_reading_in_many_goes_equals_reading_once(home, store):
    home.add_recording("pi-1.10.0")
    assert_same_in_many_goes(store)


@needs_public
def test_other_peoples_sessions_load_whole(home, store):
    home.add_public("irrlicht")
    home.add_public("pi-mono")
    found = read_all(store)
    assert len(found) == 12
    for read in found:
        assert not read.reader.problems and not read.reader.unknown
        bodies = [record["message"] for record in read_records(read.source.path) if "message" in record]
        typed = [body["content"][0]["text"] for body in bodies if body["role"] == "user"]
        assert [m.text for m in read.transcript.messages([Kind.PROMPT], rewound=True)] == typed
        paid = sum(body["usage"]["cost"]["total"] for body in bodies if "usage" in body)
        assert sum(request.cost for request in read.own_requests) == pytest.approx(paid)


def test_an_abandoned_branch_is_rewound_and_paid_for(home, store):
    scribe = home.add_session("one", "1", client="pi")
    scribe.prompt("two")
    scribe.edit("a.py", None, "x\n")
    scribe.rewind()
    scribe.prompt("three")
    read = find(store, scribe.id)
    assert said(read) == ["one", "1", "~two", "three"]
    assert read.session.files_changed == []
    assert spent(read) == scribe.spent


def test_lost_parents_cycles_and_repeated_ids_lose_nothing(store):
    read = write(
        store,
        entry("a", "c", "user", "one"),
        entry("b", "lost", "assistant", "two"),
        entry("b", "lost", "assistant", "two"),
        entry("c", "c", "user", "three"),
    )
    assert said(read) == ["one", "two", "three"]


def test_a_fork_inherits_its_parents_requests_under_the_same_keys(home, store):
    parent = home.add_session("one", client="pi")
    child = parent.fork()
    child.prompt("two")
    child.reply("2")
    fork, origin = find(store, child.id), find(store, parent.id)
    assert (fork.session.parent_id, fork.session.relation) == (parent.id, "fork")
    assert {key for key, request in fork.requests.items() if request.inherited} == set(origin.requests)
    assert spent(fork) == child.spent


def test_unrelated_sessions_share_no_key_even_with_the_same_entry_ids(store):
    first = write(store, entry("a", None, "assistant", "yes", usage=USAGE))
    second = write(store, entry("a", None, "assistant", "no", usage=USAGE), header=HEADER | {"id": "s2"})
    assert first.requests.keys().isdisjoint(second.requests)


def old_format():
    records = [
        entry("", "", "user", "one"),
        entry("", "", "assistant", "1", usage=USAGE),
        entry("", "", "hookMessage", "injected"),
        entry("", "", "user", "two"),
        {"type": "compaction", "summary": "so far", "firstKeptEntryIndex": 4},
    ]
    return [{key: value for key, value in r.items() if key not in ("id", "parentId")} for r in records]


def test_the_oldest_format_is_read_in_order_and_its_late_header_makes_nothing_inherited(store):
    read = write(store, *old_format(), header=HEADER | {"version": None, "timestamp": "2026-03-02T09:05:00Z"})
    assert said(read) == ["one", "1", "two", "so far"]
    assert spent(read) == Tokens(10, 5, 2, 100, 5)


def test_usage_outside_replies_counts_and_a_zero_cost_is_unknown(store):
    free = USAGE | {"cost": {"total": 0}, "cacheWrite1h": 3}
    read = write(
        store,
        entry("a", None, "assistant", "1", model="big", usage=USAGE),
        {"type": "usage", "id": "b", "parentId": "a", "model": "small", "usage": free},
        entry("c", "b", "toolResult", "done", toolCallId="x", usage=USAGE),
    )
    costs = [(request.model, request.cost, request.cache_write_1h) for request in read.own_requests]
    assert costs == [("big", 0.5, 0), ("small", None, 3), ("big", 0.5, 0)]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ('<skill name="pdf" location="/s">\nLong text\n</skill>\n\nsplit it', "/skill:pdf split it"),
        ('<file name="/p/a.py">\nx = 1\n</file>\n<file name="/p/b.png"></file>\nexplain', "explain"),
        ('<file name="/p/a.py">\nx = 1\n</file>\n', "@/p/a.py"),
        ([{"type": "text", "text": "see"}, {"type": "image", "data": "QUJD"}], "see\n[image]"),
    ],
)
def test_a_prompt_is_what_was_typed(store, stored, typed):
    read = write(store, entry("a", None, "user", stored))
    assert said(read) == [typed]
    assert read.session.user_prompts == 1


def test_edits_from_old_arguments_patches_and_nested_calls(store):
    def call(id, name, **arguments):
        return {"type": "toolCall", "id": id, "name": name, "arguments": arguments}

    calls = [
        call("1", "edit", path="@old.py", oldText="a", newText="b"),
        call("2", "edit", path="new.py", edits=json.dumps([{"oldText": "a", "newText": "b"}])),
        call("3", "write", path="refused.py", content="x"),
        call("4", "script"),
    ]
    patch = {"patch": "--- new.py\n+++ new.py\n@@ -1 +1 @@\n-a\n+b\n"}
    nested = {"calls": [call("5", "write", path="inner.py", content="y") | {"status": "ok"}]}
    read = write(
        store,
        entry("a", None, "assistant", calls),
        entry("b", "a", "toolResult", "ok", toolCallId="1", toolName="edit"),
        entry("c", "b", "toolResult", "ok", toolCallId="2", toolName="edit", details=patch),
        entry("d", "c", "toolResult", "no", toolCallId="3", toolName="write", isError=True),
        entry("e", "d", "toolResult", "threw", toolCallId="4", isError=True, nestedCalls=nested),
    )
    assert [edit for message in read.transcript.messages() for edit in message.tool.edits] == [
        FileEdit("old.py", "update", replacements=(Replacement("a", "b"),)),
        FileEdit("new.py", "update", patch="@@ -1 +1 @@\n-a\n+b\n"),
        FileEdit("inner.py", "write", after="y"),
    ]


def test_todos_come_from_the_todo_extension(store):
    details = {"todos": [{"id": 1, "text": "a", "done": True}, {"id": 2, "text": "b", "done": False}]}
    read = write(
        store,
        entry("a", None, "assistant", [{"type": "toolCall", "id": "1", "name": "todo"}]),
        entry("b", "a", "toolResult", "", toolCallId="1", toolName="todo", details=details),
    )
    assert read.transcript.todos == [Todo("a", "completed"), Todo("b", "pending")]


def test_unknown_records_and_blocks_are_reported_and_the_rest_loads(store):
    read = write(
        store,
        entry("a", None, "user", "one"),
        {"type": "hologram", "id": "b", "parentId": "a"},
        entry("c", "b", "assistant", [{"type": "smell"}], stopReason="error", errorMessage="429"),
    )
    assert [m.kind for m in read.transcript.messages()] == [Kind.PROMPT, Kind.UNKNOWN, Kind.ERROR]
    assert read.reader.unknown == {("hologram", "format 3"): 1, ("block:smell", "format 3"): 1}


def test_the_session_folder_can_be_replaced(home):
    agent = home.path / "agent"
    environment = home.environment(PI_CODING_AGENT_DIR="~/agent")
    assert PiStore.default_roots(environment) == [agent / "sessions"]
    assert PiStore(agent / "sessions", environment).root_variables() == {"PI_CODING_AGENT_DIR": str(agent)}
    agent.mkdir()
    (agent / "settings.json").write_text('{"sessionDir": "~/set"}')
    assert PiStore.default_roots(environment) == [home.path / "set", agent / "sessions"]
    environment = home.environment(PI_CODING_AGENT_SESSION_DIR="~/flat")
    flat = PiStore(PiStore.default_roots(environment)[0], environment)
    id = flat.writer().create(
        NewSession("T", str(home.project())), [Said("user", "Q"), Said("assistant", "A")]
    )
    read = find(flat, id)
    assert "/" not in read.source.key
    assert flat.resume_arguments(read.session, read.source) == ["--session", id]
    assert flat.root_variables() == {"PI_CODING_AGENT_SESSION_DIR": str(home.path / "flat")}


def test_a_session_filed_under_another_project_is_resumed_by_its_path(store):
    usual = write(store, entry("a", None, "user", "one"))
    stray = write(store, entry("a", None, "user", "one"), header=HEADER | {"id": "s2", "cwd": "/q"})
    assert store.resume_arguments(usual.session, usual.source) == ["--session", "s1"]
    assert store.resume_arguments(stray.session, stray.source) == ["--session", stray.source.path]
    assert store.root_variables() == {}
    assert store.why_not_resume(usual.session, usual.source) is None


@pytest.mark.parametrize("turns", [1, 2, 3, 4])
def test_a_fork_holds_the_live_turns_and_no_usage(home, store, turns):
    home.add_recording("pi-1.10.0")
    source = find(store, "01a2abc3-f4e3")
    fork = find(
        store, store.writer().fork(NewSession("Again", str(home.project())), source.transcript, turns)
    )
    kept = [(m.kind, m.text, m.tool) for m in source.transcript.messages() if m.turn <= turns]
    assert [(m.kind, m.text, m.tool) for m in fork.transcript.messages(rewound=True)] == kept
    assert (fork.session.title, fork.session.project) == ("Again", str(home.project()))
    assert fork.session.parent_id == source.session.id
    assert not fork.requests


def test_a_fork_of_the_oldest_format_is_in_the_current_one(home, store):
    source = write(store, *old_format())
    fork = find(store, store.writer().fork(NewSession("T", str(home.project())), source.transcript, 2))
    _, *entries = read_records(fork.source.path)
    assert [e["parentId"] for e in entries] == [None, *(e["id"] for e in entries[:-1])]
    assert entries[2]["message"]["role"] == "custom"
    assert entries[4]["firstKeptEntryId"] == entries[3]["id"]


def test_a_created_session_names_no_model_and_costs_nothing(home, store):
    conversation = [Said("user", "Q"), Said("assistant", "A")]
    read = find(store, store.writer().create(NewSession("T", str(home.project())), conversation))
    assert said(read) == ["Q", "A"]
    assert not read.requests and not read.session.models
