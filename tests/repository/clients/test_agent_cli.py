import json
from pathlib import Path

from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.agent_cli.store import AgentCliStore
from sessionbrowser.repository.writer import NewSession, Said
from tests.support.claude_code import reader_of, store_of, texts, tools, transcript, transcripts
from tests.support.recordings import expected


def read(home, id):
    return transcript(home, id, AgentCliStore)


def test_the_recording_comes_to_what_is_expected(home):
    home.add_recording("agent-cli")
    assert len(transcripts(home, AgentCliStore)) == len(expected("agent-cli"))
    for wanted in expected("agent-cli"):
        found = read(home, wanted["id"])
        for field in ("project", "parent_id", "user_prompts", "tool_calls", "files_changed"):
            assert getattr(found.session, field) == wanted[field]
        assert found.session.title == (wanted["title"] or texts(found)[0])
        assert wanted["needle"] in " ".join(texts(found))
        assert not reader_of(found).outlines[0].records_usage


def test_edits_are_known_by_name_and_arguments(home):
    scribe = home.add_session("Go", client="agent-cli")
    scribe.edit("new.py", None, "x\n")
    scribe.edit("old.py", "x\n", "y\n")
    scribe.edit("refused.py", None, "x\n", failed=True)
    scribe.tool("http_post", {"path": "/login", "content": "x"}, "200")
    assert read(home, scribe.id).session.files_changed == ["new.py", "old.py"]


def test_an_edit_needs_its_new_text_under_some_known_name(home):
    scribe = home.add_session("Go", client="agent-cli")
    scribe.tool("edit", {"path": "a.py", "old_string": "keep me\n", "replacement": "new\n"}, "Done")
    scribe.tool("edit", {"path": "b.py", "old_str": "x\n", "new_text": "y\n"}, "Done")
    scribe.tool("edit", {"path": "c.py", "old_str": "x\n", "new_str": ""}, "Done")
    edits = [edit for tool in tools(read(home, scribe.id)) for edit in tool.edits]
    changes = [(edit.path, each.old, each.new) for edit in edits for each in edit.replacements]
    assert changes == [("b.py", "x\n", "y\n"), ("c.py", "x\n", "")]


def test_text_sent_with_a_result_was_not_typed_and_a_bad_line_is_named(home):
    scribe = home.add_session("Go", client="agent-cli")
    scribe.message("user", [{"type": "tool_result", "tool_use_id": "x"}, {"type": "text", "text": "Hurry"}])
    scribe.message("user", None)
    found = read(home, scribe.id)
    assert (texts(found, Kind.PROMPT), texts(found, Kind.NOTICE)) == (["Go"], ["Hurry"])
    assert [problem.line for problem in reader_of(found).problems] == [4]


def test_a_fork_keeps_its_turns_and_answers_every_call(home):
    scribe = home.add_session("One", client="agent-cli")
    scribe.shell("ls", "a.py")
    scribe.message("user", [{"type": "tool_result", "tool_use_id": "stray", "content": "?"}])
    scribe.message("assistant", [{"type": "tool_use", "id": "cut", "name": "bash", "input": {}}])
    scribe.prompt("Two")
    store, folder = store_of(home, AgentCliStore), str(home.project("moved"))
    made = read(home, store.writer().fork(NewSession("Fork", folder), read(home, scribe.id), 1))

    session = made.session
    assert (session.title, session.project) == ("Fork", folder)
    assert (session.relation, session.parent_id) == ("fork", scribe.id)
    assert Path(made.source.path).parent == store.project_folder(folder)
    assert texts(made) == ["One", "Done."]
    assert [(tool.output is not None, tool.failed) for tool in tools(made)] == [(True, False), (True, True)]


def test_a_new_session_is_chained(home):
    new, conversation = NewSession("New", str(home.project())), [Said("user", "Q"), Said("assistant", "A")]
    made = read(home, store_of(home, AgentCliStore).writer().create(new, conversation))
    first, second, _ = map(json.loads, Path(made.source.path).read_bytes().splitlines())
    assert "parentUuid" not in first
    assert second["parentUuid"] == first["uuid"]
    assert (made.session.title, made.session.relation, texts(made)) == ("New", None, ["Q", "A"])
