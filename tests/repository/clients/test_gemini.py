"""Gemini CLI's store: replaying its log, finding its projects, and what we write for it."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.errors import StoreError
from sessionbrowser.model import FileEdit, Kind, Replacement
from sessionbrowser.repository.clients.gemini.projects import project_hash
from sessionbrowser.repository.clients.gemini.records import SUMMARY_ANSWER, is_left_out_on_resume
from sessionbrowser.repository.clients.gemini.store import GeminiStore
from sessionbrowser.repository.formats.jsonl import Rewritten, encode_lines, read_records
from sessionbrowser.repository.writer import NewSession, Said
from tests.support.direct import Read, assert_recording, assert_same_in_many_goes, find, read_all, said, spent
from tests.support.recordings import needs_public, recording_names

TIME = "2026-03-02T09:00:00.000Z"
HEADER = {
    "sessionId": "s1",
    "projectHash": project_hash("/code/my shop"),
    "startTime": TIME,
    "lastUpdated": TIME,
}
CONVERSATION = [Said("user", "Q"), Said("assistant", "A")]


@pytest.fixture
def store(home):
    return GeminiStore(home.path / ".gemini", home.environment())


def user(id, content, **fields):
    return {"id": id, "timestamp": TIME, "type": "user", "content": content, **fields}


def model(id, content, **fields):
    return user(id, content, type="gemini", model="m", tokens={"input": 9, "output": 1}, **fields)


def echo(id, text):
    """A reply as Gemini writes it back from the model's context."""
    return user(id, [{"text": text}], type="gemini")


def response(id, output):
    return {"functionResponse": {"id": id, "name": "tool", "response": {"output": output}}}


def call(id, name="tool", output="out", **fields):
    return {
        "id": id,
        "name": name,
        "args": {},
        "status": "success",
        "result": [response(id, output)],
        **fields,
    }


def write(store, *records, folder="shop", suffix=".jsonl", header=HEADER):
    path = store.root / "tmp" / folder / "chats" / f"session-2026-03-02T09-00-s1{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    document = json.dumps(header | {"messages": records}, indent=2).encode()
    path.write_bytes(document if suffix == ".json" else encode_lines([header, *records]))
    return next(read for read in read_all(store) if read.source.path == str(path))


TWO_TURNS = (user("u1", "one"), model("g1", "1"), user("u2", "two"), model("g2", "2"))
SUMMARY = "<state_snapshot>so far</state_snapshot>"
COMPACTION = (
    *(user("s", SUMMARY), echo("a", SUMMARY_ANSWER), user("c1", "two"), echo("c2", "2")),
    {"$patch": {"removeIds": ["u1", "g1", "u2", "g2"]}},
)


@pytest.mark.parametrize("name", recording_names("gemini"))
def test_a_recording_comes_to_what_is_expected(home, store, name):
    home.add_recording(name)
    assert_recording(store, name)


@pytest.mark.parametrize("name", ["gemini-0.52.0", "gemini-0.72.0"])
def test_reading_in_many_goes_equals_reading_once(home, store, name):
    home.add_recording(name)
    assert_same_in_many_goes(store)


@needs_public
def test_other_peoples_sessions_load_whole(home, store):
    home.add_public("irrlicht")
    home.add_public("agtrace")
    found = read_all(store)
    assert len(found) == 13
    assert sum(read.session.user_prompts for read in found) == 20
    assert sum(read.session.project is not None for read in found) == 12
    for read in found:
        assert not read.reader.problems and not read.reader.unknown
        assert not read.session.title.startswith("<")
        assert Kind.UNKNOWN not in {message.kind for message in read.transcript.messages(rewound=True)}
    for document in store.root.rglob("session-*.json"):
        document.unlink()
    assert_same_in_many_goes(store, step=2_003)


@pytest.mark.parametrize(
    ("records", "shown"),
    [
        pytest.param([model("g1", "uno")], ["one", "uno", "two", "2"], id="repeated id"),
        pytest.param(
            [{"$patch": {"id": "u1", "content": "1st"}}], ["1st", "1", "two", "2"], id="lone update"
        ),
        pytest.param([{"$rewindTo": "u2"}], ["one", "1", "~two", "~2"], id="rewind"),
        pytest.param([{"$rewindTo": "?"}], ["~one", "~1", "~two", "~2"], id="rewind to an unknown id"),
        pytest.param([{"$patch": {"removeIds": ["u2", "g2"]}}], ["one", "1", "~two", "~2"], id="end removed"),
        pytest.param([{"$patch": {"removeIds": ["u1", "g1"]}}], ["one", "1", "two", "2"], id="start dropped"),
        pytest.param([{"$patch": {"orderIds": ["u1", "g1"]}}], ["two", "2", "one", "1"], id="reordered"),
        pytest.param([{"$set": {"messages": []}}], ["one", "1", "two", "2"], id="emptied at start-up"),
        pytest.param(COMPACTION, ["one", "1", "two", "2", SUMMARY], id="compaction"),
        pytest.param(
            [{"$set": {"messages": COMPACTION[:-1]}}],
            ["one", "1", "two", "2", SUMMARY],
            id="compaction by $set",
        ),
        pytest.param(
            [user("s", "In short"), *COMPACTION[1:]], ["one", "1", "two", "2", "In short"], id="bare summary"
        ),
        pytest.param(
            [*COMPACTION, {"$rewindTo": "c1"}], ["one", "1", "~two", "~2", SUMMARY], id="rewind to a copy"
        ),
        pytest.param(
            [user("c", "one"), echo("d", "1"), *COMPACTION[2:]], ["one", "1", "two", "2"], id="all copied"
        ),
        pytest.param(
            [
                user("u3", "three"),
                user("u4", "four"),
                {"$patch": {"id": "u3", "content": ["three", "four"], "removeIds": ["u4"]}},
            ],
            ["one", "1", "two", "2", "three", "four"],
            id="joined prompts",
        ),
    ],
)
def test_each_change_to_the_list_shows_every_message_once(store, records, shown):
    read = write(store, *TWO_TURNS, *records)
    assert said(read) == shown
    assert len(read.requests) == 2


def test_a_version_that_changes_nothing_is_not_indexed_again(store):
    patch = {"$patch": {"updates": [{"id": "g1", "content": [{"text": "1"}]}]}}
    read = write(store, *TWO_TURNS, model("g1", "1"), patch)
    assert [text for _, _, text in read.outline.fresh_text] == ["one", "1", "two", "2"]


def test_a_patch_changes_a_result_unless_it_only_masks_it(store):
    both = [response("a", "new"), response("b", "<tool_output_masked>gone</tool_output_masked>")]
    patch = {"id": "g", "toolCalls": [{"id": "a", "result": both}, {"id": "b", "result": both}]}
    read = write(store, model("g", "", toolCalls=[call("a"), call("b")]), {"$patch": {"updates": [patch]}})
    assert [(m.tool.name, m.tool.output) for m in read.transcript.messages()] == [
        ("tool", "new"),
        ("tool", "out"),
    ]


def test_a_call_known_only_from_parts_gets_its_result(store):
    asked = user("g", [{"functionCall": {"id": "a", "name": "tool", "args": {"x": 1}}}], type="gemini")
    (message,) = write(store, asked, user("r", [response("a", "out")])).transcript.messages()
    assert (message.tool.input, message.tool.output) == ({"x": 1}, "out")


def test_a_session_whose_only_turn_was_taken_back_keeps_its_title(store):
    assert write(store, user("u", "one"), {"$rewindTo": "u"}).session.title == "one"


@pytest.mark.parametrize(
    ("message", "kind", "text"),
    [
        (user("u", "<hook_context>x</hook_context>\n\nfix it"), Kind.PROMPT, "fix it"),
        (user("u", "see @a\n--- Content from referenced files ---\nx"), Kind.PROMPT, "see @a"),
        (
            user("u", ["see", {"inlineData": {"mimeType": "image/png", "data": "QQ"}}]),
            Kind.PROMPT,
            "see\n[image]",
        ),
        (
            user("u", "User steering update:\n<user_input>\nuse uv\n</user_input>\nMore."),
            Kind.PROMPT,
            "use uv",
        ),
        (user("u", "what is a <state_snapshot>?"), Kind.PROMPT, "what is a <state_snapshot>?"),
        (user("u", "A long template", displayContent="/review a.py"), Kind.COMMAND, "/review a.py"),
        (user("u", "System: Please continue."), Kind.NOTICE, "System: Please continue."),
        (user("u", "429", type="error"), Kind.ERROR, "429"),
        (user("u", "x", type="hologram"), Kind.UNKNOWN, "[hologram] x"),
    ],
)
def test_only_what_was_typed_is_a_prompt(store, message, kind, text):
    first = write(store, message, model("g", "ok")).transcript[0]
    assert (first.kind, first.text) == (kind, text)


def test_edits_carry_whole_texts_where_gemini_has_them(store):
    change = {"file_path": "a.py", "old_string": "a", "new_string": "b"}
    display = {"filePath": "/p/a.py", "originalContent": "a\n", "newContent": "b\n", "isNewFile": False}
    calls = [
        call("1", "replace", args=change, resultDisplay=display),
        call("2", "write_file", resultDisplay=display | {"originalContent": "", "isNewFile": True}),
        call("3", "replace", args=change | {"expected_replacements": 2}),
        call("4", "replace", args=change, resultDisplay=display, status="cancelled"),
        call("5", "replace", args=change, status="scheduled", result=None),
    ]
    read = write(store, model("g", "", toolCalls=calls))
    assert [edit for message in read.transcript.messages() for edit in message.tool.edits] == [
        FileEdit("/p/a.py", "update", before="a\n", after="b\n"),
        FileEdit("/p/a.py", "create", after="b\n"),
        FileEdit("a.py", "update", replacements=(Replacement("a", "b", True),), exact=False),
    ]


def test_of_one_id_in_three_files_the_latest_wins_and_then_the_log(store):
    old = write(store, *TWO_TURNS, folder=HEADER["projectHash"], suffix=".json")
    moved = write(store, *TWO_TURNS, suffix=".json")
    resumed = write(store, *TWO_TURNS)
    assert old.outline.precedence < moved.outline.precedence < resumed.outline.precedence
    later = write(store, *TWO_TURNS, suffix=".json", header=HEADER | {"lastUpdated": "2026-03-03T00:00:00Z"})
    assert later.outline.precedence > resumed.outline.precedence


def test_a_document_is_read_anew_when_it_changes_and_a_cut_one_says_so(store):
    first = write(store, *TWO_TURNS[:2], suffix=".json")
    second = write(store, *TWO_TURNS, suffix=".json")
    with pytest.raises(Rewritten):
        first.reader.read(store, second.source)
    Path(second.source.path).write_text('{"sessionId": "s1", "mess')
    with pytest.raises(StoreError, match="not valid JSON"):
        read_all(store)


@pytest.mark.parametrize("known_from", ["registry", "marker", "working folder", "tool call", "nowhere"])
def test_a_hashed_folder_is_matched_against_known_paths(home, store, known_from):
    other = store.root / "tmp" / "other"
    other.mkdir(parents=True)
    calls = [call("a", output="Wrote /code/my shop/src/a.py.")] if known_from == "tool call" else []
    if known_from == "registry":
        (store.root / "projects.json").write_text('{"projects": {"/code/my shop": "my-shop"}}')
    elif known_from == "marker":
        (other / ".project_root").write_text("/code/my shop")
    elif known_from == "working folder":
        store = GeminiStore(store.root, home.environment(Path("/code/my shop/src")))
    read = write(store, model("g", "ok", toolCalls=calls), folder=HEADER["projectHash"], suffix=".json")
    assert read.session.project == (None if known_from == "nowhere" else "/code/my shop")


def test_a_marker_that_appears_later_changes_the_stamp_and_the_project(store):
    before = write(store, *TWO_TURNS)
    (store.root / "tmp" / "shop" / ".project_root").write_text("/code/shop")
    (source,) = store.scan([])
    assert source.stamp != before.source.stamp
    assert Read(store, source, before.reader).session.project == "/code/shop"


def test_a_subagent_has_its_parents_name_for_it_and_its_task_as_title(home, store):
    parent = home.add_session("one", client="gemini")
    child = parent.subagent("Look", "Find the callers", "None", agent="investigator")
    child.reply("None")
    child.title("None")
    read = find(store, child.id)
    assert (read.session.parent_id, read.session.relation) == (parent.id, "subagent")
    assert (read.session.agent, read.session.title) == ("investigator", "Find the callers")
    assert "subagent" in store.why_not_resume(read.session, read.source)
    assert find(store, parent.id).transcript[-1].tool.child_id == child.id


def test_an_imported_session_inherits_under_the_same_keys(home, store):
    parent = home.add_session("one", client="gemini")
    child = parent.fork()
    child.prompt("two")
    child.reply("2")
    fork, origin = find(store, child.id), find(store, parent.id)
    assert (fork.session.parent_id, fork.session.relation) == (parent.id, "fork")
    assert {key for key, request in fork.requests.items() if request.inherited} == set(origin.requests)
    assert fork.reader.depends_on == {origin.source.key}
    assert spent(fork) == child.spent


def test_the_files_to_keep_are_enough_to_read_the_session(home, store, tmp_path):
    scribe = home.add_session("one", client="gemini")
    outputs = scribe.path.parents[1] / "tool-outputs"
    for folder in (f"session-{scribe.id}", "session-another"):
        (outputs / folder).mkdir(parents=True)
        (outputs / folder / "out.txt").write_text("long")
    read, kept = find(store, scribe.id), GeminiStore(tmp_path / "kept", home.environment())
    paths = [Path(path) for path in store.files_to_keep(read.source)]
    assert [path.name for path in paths] == [scribe.path.name, ".project_root", "out.txt"]
    for path in paths:
        (copy := kept.root / path.relative_to(store.root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    assert find(kept, scribe.id).source.key == read.source.key
    assert find(kept, scribe.id).session.project == scribe.project


def test_another_home_and_what_is_worth_a_scan(home, store):
    environment = home.environment(GEMINI_CLI_HOME="~/work")
    (root,) = GeminiStore.default_roots(environment)
    assert root == home.path / "work" / ".gemini"
    assert GeminiStore(root, environment).root_variables() == {"GEMINI_CLI_HOME": str(root.parent)}
    assert store.root_variables() == {}
    changes = ["a", "a/.project_root", "a/chats/x.jsonl", "a/logs.json"]
    assert [store.concerns(str(store.root / "tmp" / path)) for path in changes] == [True, True, True, False]


def sent_on_resume(read):
    """The prompts and summaries in the list as Gemini would replay it."""
    messages = {}
    for record in read_records(read.source.path):
        for id in record.get("$patch", {}).get("removeIds", ()):
            del messages[id]
        if record.get("type") == "user" and not is_left_out_on_resume(record):
            messages[record["id"]] = record["content"][0].get("text")
        elif "id" in record:
            messages[record["id"]] = None
    return list(filter(None, messages.values()))


@given(steps=st.lists(st.sampled_from(["turn", "turn", "rewind", "compact"]), max_size=7), data=st.data())
def test_any_history_and_any_fork_of_it_show_the_live_turns_once(home, store, steps, data):
    shutil.rmtree(store.root, ignore_errors=True)
    scribe, live = home.scribe("gemini"), []
    for number, step in enumerate(["turn", *steps]):
        if step == "compact":
            scribe.compact("so far")
            continue
        if step == "rewind":
            scribe.rewind()
            live.pop()
        live.append(f"prompt {number % 2}")
        scribe.prompt(live[-1])
        scribe.shell("ls", "a.py")
        scribe.reply("Done.")
    source = find(store, scribe.id)
    assert [message.text for message in source.transcript.messages([Kind.PROMPT])] == live
    assert (source.session.tool_calls, spent(source)) == (len(live), scribe.spent)
    turns = data.draw(st.integers(1, len(live)))
    fork = find(store, store.writer().fork(NewSession("T", scribe.project), source.transcript, turns))
    assert [m.text for m in fork.transcript.messages([Kind.PROMPT], rewound=True)] == live[:turns]
    assert (fork.session.tool_calls, fork.requests) == (turns, {})


@pytest.mark.parametrize(
    ("turns", "sent"), [(1, ["one"]), (2, [SUMMARY, "two"]), (3, [SUMMARY, "two", "three"])]
)
def test_a_fork_is_compacted_only_if_it_reaches_the_compaction(home, store, turns, sent):
    scribe = home.add_session("one", client="gemini")
    scribe.prompt("two")
    scribe.reply("2")
    scribe.compact("so far")
    scribe.prompt("three")
    new = NewSession("Again", str(home.project("other")))
    fork = find(store, store.writer().fork(new, find(store, scribe.id).transcript, turns))
    assert sent_on_resume(fork) == sent
    assert (fork.session.title, fork.session.project) == (new.title, new.folder)


@pytest.mark.parametrize(
    "text", ["/review", " ? why", "<session_context>", SUMMARY, "System: Please continue."]
)
def test_a_created_prompt_survives_whatever_it_starts_with(home, store, text):
    conversation = [Said("user", text), Said("assistant", "A")]
    read = find(store, store.writer().create(NewSession("T", str(home.project())), conversation))
    assert (said(read), read.session.user_prompts) == ([text, "A"], 1)
    assert sent_on_resume(read)[0].endswith(text)


def test_a_new_project_gets_a_folder_that_no_other_has(home, store):
    home.add_session("one", client="gemini", project="a/shop")
    (store.root / "projects.json").write_text('{"projects": {"/elsewhere": "shop-1"}}')
    new = NewSession("T", str(home.project("b/shop")))
    made = [find(store, store.writer().create(new, CONVERSATION)) for _ in range(2)]
    assert {(read.source.key.split("/")[1], read.session.project) for read in made} == {
        ("shop-2", new.folder)
    }


def test_a_project_still_in_a_hashed_folder_gets_a_document_there(home, store):
    new = NewSession("T", str(home.project()))
    (chats := store.root / "tmp" / project_hash(new.folder) / "chats").mkdir(parents=True)
    read = find(store, store.writer().create(new, CONVERSATION))
    assert (Path(read.source.path).parent, Path(read.source.path).suffix) == (chats, ".json")
    assert (said(read), read.session.project) == (["Q", "A"], new.folder)
