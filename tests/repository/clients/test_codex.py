"""Reading Codex's rollouts."""

import pickle
from pathlib import Path

import orjson
import pytest
import zstandard

from sessionbrowser.model import Kind, Todo
from sessionbrowser.model.usage import TOKEN_KINDS
from sessionbrowser.repository.clients.codex.records import message_item
from sessionbrowser.repository.clients.codex.store import CodexStore
from sessionbrowser.repository.formats.jsonl import Rewritten, read_records
from sessionbrowser.repository.transcript import StoredTranscript
from tests.support.codex import Rollout, open_session, prompts, read, source_of, store_in, texts
from tests.support.recordings import expected, needs_public, recording_names

PARENT, FORK = "01a2abb3-f291", "01a2abb4-1615"
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch"
APPLIED = "Success. Updated the following files:\nA a.txt\n"


def own_tokens(reader):
    own = [request for request in reader.outline.requests.values() if not request.inherited]
    return {kind: sum(getattr(request, kind) for request in own) for kind in TOKEN_KINDS}


def tools_of(transcript):
    return [message.tool for message in transcript.messages([Kind.TOOL])]


def compress(path, to):
    to.parent.mkdir(exist_ok=True)
    to.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()


@pytest.mark.parametrize("name", recording_names("codex"))
def test_recordings(home, name):
    home.add_recording(name)
    assert sorted(source.key for source in store_in(home).scan([])) == sorted(s["id"] for s in expected(name))
    for wanted in expected(name):
        reader, transcript = read(home, wanted["id"]), open_session(home, wanted["id"])
        found = transcript.session.to_json()
        found["tokens"] = own_tokens(reader) if reader.outline.records_usage else None
        checked = {f: value for f, value in wanted.items() if value is not None and f != "needle"}
        assert {field: found[field] for field in checked} == checked
        assert found["parent_id"] == wanted["parent_id"]
        assert (wanted["needle"] or "") in "\n".join(texts(transcript))
        assert (reader.problems, reader.unknown) == ([], {})


@needs_public
@pytest.mark.parametrize("name", ["irrlicht", "agtrace"])
def test_public_sessions_hold_all_that_was_typed_and_said_once(home, name):
    home.add_public(name)
    for source in store_in(home).scan([]):
        bodies = [record["payload"] for record in read_records(source.path)]
        typed = [body["message"] for body in bodies if body.get("type") == "user_message"]
        items = [body["item"] for body in bodies if "item" in body]
        typed += [item["content"][0]["text"] for item in items if item["type"] == "UserMessage"]
        reader, transcript = read(home, source.key), open_session(home, source.key)
        assert prompts(transcript) == typed
        assert len(texts(transcript, Kind.REPLY)) == sum(body.get("role") == "assistant" for body in bodies)
        assert typed[0].startswith(transcript.session.title[:30])
        assert (reader.problems, reader.unknown) == ([], {})


@needs_public
def test_a_public_fork_counts_only_its_own_requests(home):
    home.add_public("irrlicht")
    totals = [sum(own_tokens(read(home, id)).values()) for id in ("019e7583", "019e7584")]
    assert totals == [58_464, 87_723 - 58_464]


@pytest.mark.parametrize("name", recording_names("codex"))
def test_reading_in_many_goes_equals_reading_once(home, name):
    home.add_recording(name)
    store = store_in(home)

    def summary(reader, source):
        outline = reader.outline
        session = outline.summarise("codex", source.path, 0)
        transcript = StoredTranscript(session, outline.entries, store, source)
        return session, list(transcript.messages(rewound=True)), outline.requests, transcript.todos

    for source in store.scan([]):
        if source.path.endswith(".zst"):
            continue
        once, path = summary(read(home, source.key), source), Path(source.path)
        data, reader = path.read_bytes(), store.reader(source)
        path.write_bytes(b"")
        for start in range(0, len(data), 397):
            with path.open("ab") as file:
                file.write(data[start : start + 397])
            reader.read(store, source)
            reader.outline.summarise("codex", source.path, 0)
            reader = pickle.loads(pickle.dumps(reader))
        assert summary(reader, source) == once
        assert reader.problems == []


@pytest.mark.parametrize(
    ("name", "parent", "fork"),
    [
        ("codex-0.177.3", PARENT, FORK),
        ("codex-0.177.3", "01a2abb4-44c9", "01a2abb4-476a"),
        ("codex-0.110.0", "01a2abb9-78ad", "01a2abb9-8023"),
    ],
)
def test_a_forks_copies_have_their_parents_keys(home, name, parent, fork):
    home.add_recording(name)
    original, copies = read(home, parent).outline.requests, read(home, fork).outline.requests
    assert {key for key, request in copies.items() if request.inherited} == original.keys() & copies.keys()
    assert original.keys() & copies.keys()


def test_a_fork_from_before_turns_had_ids(home):
    parent = Rollout(home, 1).prompt("One").count(100, 100)
    fork = Rollout(home, 2, forked_from_id=parent.id).copy(parent)
    fork.now += 60
    fork.prompt("Two").count(250, 150)
    requests = read(home, fork.id).outline.requests
    assert [(request.input, request.inherited) for request in requests.values()] == [
        (100, True),
        (150, False),
    ]
    assert read(home, parent.id).outline.requests.keys() < requests.keys()


def test_unrelated_sessions_with_equal_counts_share_no_key(home):
    ids = [Rollout(home, n).event("task_started", turn_id="0").prompt("Hi").count(9, 9).id for n in (1, 2)]
    first, second = (read(home, id).outline.requests.keys() for id in ids)
    assert first and second and not first & second


def test_totals_that_repeat_or_reset_and_a_resume_by_a_newer_version(home):
    rollout = Rollout(home).prompt("One").count(100, 100).count(100, 100).count(100, 7).count(130, 30)
    rollout.prompt("Two").count(50, 50)
    usage = {"usage": {"input_tokens": 8}, "thread_id": rollout.id, "response_id": "same"}
    for total in (58, 66):
        rollout.add("token_usage_record", usage | {"thread_token_usage": {"total_tokens": total}})
        rollout.count(total, 8)
    assert [request.input for request in read(home, rollout.id).outline.requests.values()] == [
        100,
        30,
        50,
        8,
        8,
    ]


def test_a_request_counts_once_when_its_event_precedes_its_usage_record(home):
    rollout = Rollout(home).prompt("One")
    for total, last in ((100, 100), (200, 100), (230, 30)):
        rollout.count(total, last)
        usage = {"usage": {"input_tokens": last}, "thread_id": rollout.id, "response_id": f"r{total}"}
        rollout.add("token_usage_record", usage)
    assert [request.input for request in read(home, rollout.id).outline.requests.values()] == [100, 100, 30]


def test_a_fork_still_reads_after_its_base_is_archived_and_compressed(home):
    home.add_recording("codex-0.177.3")
    transcript, base = open_session(home, FORK), Path(source_of(home, PARENT).path)
    before = list(transcript.messages())
    compress(base, home.path / ".codex" / "archived_sessions" / f"{base.name}.zst")
    assert list(transcript.messages()) == before
    assert open_session(home, PARENT).session.archived


@pytest.mark.parametrize("share", [0, 0.3])
def test_a_fork_gains_its_first_turns_when_the_rest_of_its_base_arrives(home, share):
    home.add_recording("codex-0.177.3")
    base = Path(source_of(home, PARENT).path)
    whole = base.read_bytes()
    base.write_bytes(whole[: int(len(whole) * share)])
    library = home.library()
    assert library.session(FORK).user_prompts < 3
    with base.open("ab") as file:
        file.write(whole[int(len(whole) * share) :])
    assert library.session(FORK).user_prompts == 3


def test_a_missing_base_is_a_problem_and_the_rest_loads(home):
    home.add_recording("codex-0.177.3")
    base, store = source_of(home, PARENT), store_in(home)
    Path(base.path).rename(home.path / "away")
    reader, transcript = read(home, FORK), open_session(home, FORK)
    assert [problem.cause for problem in reader.problems] == ["its first turns are in a rollout that is gone"]
    assert reader.depends_on == {base.key}
    assert transcript.session.user_prompts == 1
    assert own_tokens(reader)["input"] == 901
    assert "gone" in store.why_not_resume(transcript.session, transcript.source)
    (home.path / "away").rename(base.path)
    with pytest.raises(Rewritten):
        reader.read(store, transcript.source)


def test_a_plain_file_wins_over_its_compressed_twin(home):
    scribe = home.add_session("One", client="codex")
    scribe.path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(scribe.path.read_bytes()))
    assert [source.path for source in store_in(home).scan([])] == [str(scribe.path)]


def test_reverts_that_leave_a_whole_file_behind(home):
    scribe = home.add_session("One", client="codex")
    for text, rewinds in (("Two", 1), ("Three", 0), ("Four", 2), ("Five", 0)):
        scribe.prompt(text)
        scribe.edit(f"{text}.txt", None, "x\n")
        for _ in range(rewinds):
            scribe.rewind()
    transcript = open_session(home, scribe.id)
    shown = [(m.text, m.rewound) for m in transcript.messages([Kind.PROMPT], rewound=True)]
    assert shown == [("One", False), ("Two", True), ("Three", True), ("Four", True), ("Five", False)]
    assert transcript.session.files_changed == ["Five.txt"]
    assert sum(own_tokens(read(home, scribe.id)).values()) == scribe.spent.total
    assert prompts(open_session(home, scribe.fork().id)) == ["One", "Five"]


def test_a_base_that_points_at_itself(home):
    rollout = Rollout(home, history_base={"thread_id": Rollout.id_of(1), "end_ordinal_exclusive": 9})
    assert prompts(open_session(home, rollout.prompt("One").id)) == ["One"]


def test_a_rename_is_seen_without_reading_the_rollout_again(home):
    scribe = home.add_session("One", client="codex")
    reader, before = read(home, scribe.id), source_of(home, scribe.id)
    scribe.title("First")
    scribe.title('A "better" name')
    with (scribe.root / "session_index.jsonl").open("a") as file:
        file.write(f'{{"id":"{scribe.id}","thread_name":"Half wri')
    reader.outline.fresh_text.clear()
    reader.read(store_in(home), source_of(home, scribe.id))
    assert source_of(home, scribe.id).stamp != before.stamp
    assert (reader.outline.title, reader.outline.fresh_text) == ('A "better" name', [])


def test_the_scribes_subagent_todos_and_compaction(home):
    scribe = home.add_session("One", client="codex")
    scribe.inject("Not typed")
    scribe.todos([Todo("Test", "pending")])
    child = scribe.subagent("audit", "Look around", "Nothing found")
    child.reply("Nothing found")
    scribe.compact("So far")
    parent, subagent = open_session(home, scribe.id), open_session(home, child.id).session
    assert (texts(parent, Kind.REPLY), texts(parent, Kind.COMPACTION)) == (["Done."], ["So far"])
    assert (parent.todos, tools_of(parent)[-1].child_id) == ([Todo("Test", "pending")], child.id)
    assert (subagent.parent_id, subagent.relation, subagent.agent) == (scribe.id, "subagent", "explore")
    assert (subagent.title, subagent.user_prompts) == ("Look around", 0)


def test_only_text_with_an_event_was_typed(home):
    rollout = Rollout(home).item(**message_item("user", "<new_context>x</new_context>"))
    rollout.prompt("<b>Bold</b>").item(**message_item("user", "Warning: injected")).prompt("<b>Bold</b>")
    rollout.prompt("# Context from my IDE setup:\n\n## My request for Codex:\nFix it\n", images=["data:AAAA"])
    transcript = open_session(home, rollout.id)
    assert prompts(transcript) == ["<b>Bold</b>", "<b>Bold</b>", "Fix it\n\n[image]"]
    assert texts(transcript, Kind.NOTICE) == ["<new_context>x</new_context>", "Warning: injected"]


def test_code_mode_shows_each_command_and_output_once(home):
    home.add_recording("codex-0.177.3")
    transcript = open_session(home, "01a2abb4-1ca2")
    first, second, third, _ = tools_of(transcript)
    assert first.output.startswith("$ cat bot.py\n") and first.output.count("def greet") == 1
    assert second.failed and not third.failed
    assert [edit.path for edit in third.edits] == ["/home/dev/projects/tianqi-bot/bot.py"]
    assert [todo.status for todo in transcript.todos] == ["in_progress", "pending"]
    (shell,) = transcript.messages([Kind.SHELL])
    assert shell.tool.input == {"command": "git diff --stat"}


def test_a_failed_script_keeps_its_edits_and_its_plan(home):
    script = """await tools.update_plan({plan: [{status: 'pending', step: 'It\\'s "on"'}]}); throw 1"""
    rollout = Rollout(home).prompt("Go").item(type="custom_tool_call", name="exec", input=script, call_id="c")
    rollout.event(
        "patch_apply_end", call_id="exec-1", changes={"/work/a.txt": {"type": "add", "content": ""}}
    )
    output = [{"text": "Script failed\nWall time 0.1 seconds\nOutput:\n"}, {"text": "Script error: 1"}]
    rollout.item(type="custom_tool_call_output", call_id="c", output=output)
    transcript = open_session(home, rollout.id)
    assert tools_of(transcript)[0].failed
    assert (transcript.session.files_changed, transcript.todos) == (
        ["a.txt"],
        [Todo('It\'s "on"', "pending")],
    )


def test_the_whole_output_is_shown_where_the_models_copy_was_cut(home):
    rollout = Rollout(home).prompt("Go").item(type="function_call", name="exec_command", call_id="c")
    rollout.event("exec_command_end", call_id="c", aggregated_output="start middle end", exit_code=0)
    rollout.item(type="function_call_output", call_id="c", output="Exit code: 0\nOutput:\nstart…end")
    assert tools_of(open_session(home, rollout.id))[0].output == "start middle end"


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Chunk ID: 1\nProcess exited with code 2\nOutput:\nno", True),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1\nOutput:\n", False),
        ("Wall time: 1 seconds\nProcess running with session ID 4\nOutput:\n", False),
        ('{"output":"no","metadata":{"exit_code":1}}', True),
        ("exec command rejected by user", True),
        ("Plan updated", False),
    ],
)
def test_failed_commands(home, output, failed):
    rollout = Rollout(home).prompt("Go").call("exec_command", {"cmd": "x"}, output)
    assert tools_of(open_session(home, rollout.id))[0].failed is failed


@pytest.mark.parametrize(
    ("arguments", "output", "changed"),
    [
        ({"command": ["apply_patch", PATCH], "workdir": "/work/src"}, APPLIED, ["src/a.txt"]),
        ({"cmd": f"cd lib && apply_patch <<'EOF'\n{PATCH}\nEOF"}, APPLIED, ["lib/a.txt"]),
        ({"command": ["apply_patch", PATCH]}, "Not allowed here", []),
        ({"cmd": f"echo '{PATCH}'"}, APPLIED, []),
    ],
)
def test_patches_run_through_the_shell(home, arguments, output, changed):
    rollout = Rollout(home).prompt("Go").call("shell", arguments, output)
    assert open_session(home, rollout.id).session.files_changed == changed


def test_unknown_and_malformed_records(home):
    rollout = Rollout(home).prompt("Go").item(type="hologram", caption="Hello").event("novelty")
    rollout.add("response_item", None).event("token_count", info=7).event("error", message="Overloaded")
    reader, transcript = read(home, rollout.id), open_session(home, rollout.id)
    assert texts(transcript) == ["Go", "hologram\nHello", "Overloaded"]
    assert {kind for kind, _ in reader.unknown} == {"hologram", "event:novelty"}
    assert [problem.line for problem in reader.problems] == [6, 7]


def test_any_field_may_have_another_type(home):
    home.add_recording("codex-0.177.3")
    path = Path(source_of(home, "01a2abb4-1ca2").path)
    header, *records = read_records(str(path))
    lines = [header]
    for record in (header, *records):
        body = record["payload"].get("item", record["payload"])
        for field, value in list(body.items()):
            for odd in (None, 7, "x", [7], {"type": []}):
                body[field] = odd
                lines.append(orjson.loads(orjson.dumps(record)))
            body[field] = value
    path.write_bytes(b"\n".join(map(orjson.dumps, lines)))
    transcript = open_session(home, "01a2abb4-1ca2")
    assert "下雪天也要支持 ❄️" in prompts(transcript)
    assert len(list(transcript.messages(rewound=True))) == len(transcript)


def test_resuming(home):
    home.add_recording("codex-0.177.3")
    home.add_recording("codex-0.29.0")
    store, archived, bare = store_in(home), open_session(home, "01a2abb4-4c2f"), open_session(home, "70ef")
    assert store.resume_arguments(archived.session, archived.source) == ["resume", archived.session.id]
    assert store.unarchive_arguments(archived.session) == ["unarchive", archived.session.id]
    assert store.unarchive_arguments(bare.session) is None
    assert store.why_not_resume(archived.session, archived.source) is None
    assert "early format" in store.why_not_resume(bare.session, bare.source)


def test_another_root_is_named_in_the_environment(home):
    moved, usual = home.environment(CODEX_HOME="~/other"), home.path / ".codex"
    assert CodexStore.default_roots(moved) == [home.path / "other"]
    assert store_in(home).root_variables() == {}
    assert CodexStore(usual, moved).root_variables() == {"CODEX_HOME": str(usual)}
