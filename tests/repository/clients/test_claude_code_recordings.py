"""Sessions that the real Claude Code wrote."""

import json
import os
import pickle
from pathlib import Path

import pytest

from sessionbrowser.model import Kind, Todo
from sessionbrowser.repository.transcript import StoredTranscript
from tests.support.claude_code import own_tokens, reader_of, store_of, texts, tools, transcript, transcripts
from tests.support.recordings import expected, needs_public, recording_names

CURRENT, OLD = "claude-code-2.1.358", "claude-code-1.0.128"
PUBLIC = ("agtrace", "claude-code-log", "claude-code-viewer", "irrlicht")


@pytest.mark.parametrize("name", recording_names("claude-code"))
def test_recordings_come_to_what_is_expected(home, name):
    home.add_recording(name)
    found = {each.session.id: each for each in transcripts(home)}
    assert found.keys() == {session["id"] for session in expected(name)}
    for wanted in expected(name):
        each = found[wanted["id"]]
        for field in ("project", "parent_id", "user_prompts", "tool_calls", "files_changed"):
            assert getattr(each.session, field) == wanted[field], (wanted["id"], field)
        tokens = own_tokens(each)
        assert all(count in (None, getattr(tokens, kind)) for kind, count in wanted["tokens"].items())
        if not wanted["id"].startswith("6f0f"):  # Its title is in another file.
            assert wanted["title"] in (None, each.session.title)
        assert (wanted["needle"] or "") in str([message.to_json() for message in each.messages()])


def test_a_summary_in_another_file_can_find_its_session(home):
    home.add_recording(OLD)
    holder, owner = (reader_of(transcript(home, id)).outlines[0] for id in ("a045", "6f0f"))
    titles = [holder.titles_for_others[id] for id in owner.title_anchors if id in holder.titles_for_others]
    assert titles[-1] == "Invoice rounding, webhook backoff and changelog"
    assert not holder.title
    home.add_recording(CURRENT)
    assert not reader_of(transcript(home, "67a4")).outlines[0].title_anchors


def test_an_inline_subagent_is_linked_to_its_call(home):
    home.add_recording(OLD)
    children = [tool.child_id for tool in tools(transcript(home, "6f0f")) if tool.child_id]
    assert children == [transcript(home, "6054").session.id]


@pytest.mark.parametrize(("name", "id"), [(CURRENT, "1439"), (CURRENT, "de7b"), (OLD, "6f0f")])
def test_each_edit_starts_where_the_last_one_ended(home, name, id):
    home.add_recording(name)
    edits = [edit for tool in tools(transcript(home, id)) for edit in tool.edits]
    latest = {}
    for edit in edits:
        assert edit.after and (edit.before or edit.action == "create")
        assert latest.get(edit.path, edit.before) == edit.before
        latest[edit.path] = edit.after
    assert len(edits) > len(latest)


def test_a_large_files_text_comes_from_its_backup(home):
    home.add_recording(CURRENT)

    def first_edit():
        return next(edit for tool in tools(transcript(home, "de7b")) for edit in tool.edits)

    whole, path = first_edit(), Path(transcript(home, "de7b").source.path)
    stored = json.dumps(whole.before).encode()
    path.write_bytes(path.read_bytes().replace(b'"originalFile":' + stored, b'"originalFile":null'))
    assert first_edit() == whole
    for backup in home.path.glob(".claude/file-history/de7b*/*@v1"):
        backup.unlink()
    partial = first_edit()
    assert (partial.before, partial.after, partial.replacements) == (None, None, whole.replacements)
    assert partial.patch.startswith("@@ -")


def test_spilled_output_is_whole_even_in_a_copy_of_the_session(home):
    home.add_recording(CURRENT)
    path = Path(transcript(home, "67a4").source.path)
    path.with_name("copy.jsonl").write_bytes(path.read_bytes())
    [spill] = path.with_suffix("").glob("tool-results/*")
    for id in ("67a4", "copy"):
        assert tools(transcript(home, id))[0].output == spill.read_text()


def test_tasks_equal_the_clients_own_list(home):
    home.add_recording(CURRENT)
    stored = [json.loads(path.read_text()) for path in sorted(home.path.glob(".claude/tasks/1439*/*.json"))]
    assert transcript(home, "1439").todos == [Todo(task["subject"], task["status"]) for task in stored]


def test_side_files_are_kept_with_their_session(home):
    home.add_recording(CURRENT)
    store = store_of(home)
    kept = {Path(path) for source in store.scan([]) for path in store.files_to_keep(source)}
    everything = {path for path in store.root.rglob("*") if path.is_file()}
    assert everything - kept == {store.root / "history.jsonl"}


def assert_any_number_of_goes_reads_the_same(home):
    for whole in {each.source.key: each for each in transcripts(home)}.values():
        store, source, once = whole.store, whole.source, reader_of(whole)
        data = Path(source.path).read_bytes()
        os.truncate(source.path, 0)
        reader, step = store.reader(source), len(data) // 23 + 1
        for start in range(0, len(data), step):
            with open(source.path, "ab") as file:
                file.write(data[start : start + step])
            reader.read(store, source)
            for outline in reader.outlines:
                outline.summarise(store.client, source.path, 0)
            reader = pickle.loads(pickle.dumps(reader))
        assert describe(reader, store, source) == describe(once, store, source)


def describe(reader, store, source):
    described = [reader.problems, reader.unknown]
    for outline in reader.outlines:
        session = outline.summarise(store.client, source.path, 0)
        shown = StoredTranscript(session, outline.entries, store, source)
        described += [session, outline.requests, shown.todos, list(shown.messages(rewound=True))]
    return described


@pytest.mark.parametrize("name", recording_names("claude-code"))
def test_recordings_read_the_same_in_any_number_of_goes(home, name):
    home.add_recording(name)
    assert_any_number_of_goes_reads_the_same(home)


@needs_public
@pytest.mark.parametrize("name", PUBLIC)
def test_public_sessions_read_the_same_in_any_number_of_goes(home, name):
    home.add_public(name)
    assert_any_number_of_goes_reads_the_same(home)


@needs_public
@pytest.mark.parametrize("name", PUBLIC)
def test_public_sessions_show_all_that_was_typed_and_said_once(home, name):
    home.add_public(name)
    shown, stored = [], []
    for each in transcripts(home):
        reader = reader_of(each)
        assert (reader.problems, reader.unknown) == ([], {})
        assert not each.session.title.startswith(("<", "[", "Caveat"))
        shown += [m.text for m in each.messages([Kind.PROMPT, Kind.TASK, Kind.REPLY], rewound=True)]
    for source in store_of(home).scan([]):
        for record in map(json.loads, Path(source.path).read_bytes().splitlines()):
            message = record.get("message", {})
            if any(record.get(mark) for mark in ("isMeta", "isCompactSummary", "isApiErrorMessage")):
                continue
            content = message.get("content") or record.get("attachment", {}).get("prompt") or []
            said = [content] if isinstance(content, str) else [block.get("text", "") for block in content]
            stored += [text for text in said if text.strip() and not text.startswith(("<", "[Request"))]
    assert sorted(shown) == sorted(stored)


@needs_public
def test_a_public_rewind_and_a_branch_that_is_none(home):
    home.add_public("claude-code-log")
    assert texts(transcript(home, "03eb5929"), Kind.PROMPT)[1].startswith("I actually don't like")
    stray_command = transcript(home, "71c9afe9")
    assert len(stray_command.positions()) == len(stray_command)
