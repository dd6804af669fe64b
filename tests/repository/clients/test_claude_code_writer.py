import json
import shutil
from pathlib import Path

import pytest

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.claude_code.layout import project_folder_name
from sessionbrowser.repository.writer import CannotFork, NewSession, Said
from tests.support.claude_code import requests, store_of, texts, tools, transcript, transcripts
from tests.support.recordings import recording_names

CURRENT = "claude-code-2.1.358"


def fork(home, source, turns, folder=None):
    new = NewSession("A fork", folder or str(home.project("moved")))
    return transcript(home, store_of(home).writer().fork(new, source, turns))


def records(found):
    return [json.loads(line) for line in Path(found.source.path).read_bytes().splitlines()]


def contents(found, turns):
    return [
        (m.kind, m.text, m.tool and (m.tool.input, m.tool.output, m.tool.edits))
        for m in found.messages()
        if m.turn <= turns
    ]


@pytest.mark.parametrize("name", recording_names("claude-code"))
def test_every_cut_holds_exactly_the_kept_turns_and_no_usage(home, name):
    home.add_recording(name)
    for source in [each for each in transcripts(home) if each.session.relation != "subagent"]:
        before = Path(source.source.path).read_bytes()
        for turns in range(1, source.session.turns + 1):
            made = fork(home, source, turns)
            session = made.session
            assert (session.relation, session.parent_id) == ("fork", source.session.id)
            assert (session.title, session.turns) == ("A fork", turns)
            assert session.project == str(home.project("moved"))
            assert contents(made, turns) == contents(source, turns)
            assert len(made.positions()) == len(made)
            assert not requests(made)
            *chain, _ = records(made)
            parents = [record["parentUuid"] or record.get("logicalParentUuid") for record in chain]
            assert parents == [None, *(record["uuid"] for record in chain[:-1])]
            Path(made.source.path).unlink()
        assert Path(source.source.path).read_bytes() == before


def test_a_fork_keeps_spilled_output_once_its_source_is_gone(home):
    home.add_recording(CURRENT)
    source = transcript(home, "67a4")
    output, made = tools(source)[0].output, fork(home, source, 1)
    shutil.rmtree(Path(source.source.path).parent)
    assert tools(made)[0].output == output
    assert "67a49115-5d31-4a4c-84cf-680175a33e9a/tool-results" not in str(records(made))


def test_a_fork_takes_its_tasks_along(home):
    home.add_recording(CURRENT)
    source = transcript(home, "1439")
    made = fork(home, source, source.session.turns)
    original, copied = (
        {path.name: json.loads(path.read_text()) for path in (home.path / ".claude/tasks" / id).iterdir()}
        for id in (source.session.id, made.session.id)
    )
    assert copied == original


def test_only_a_fork_to_another_folder_forgets_the_old_one(home):
    home.add_recording(CURRENT)
    source = transcript(home, "de7b")
    assert "workingDirectory" in str(records(fork(home, source, 1, source.session.project)))
    assert "workingDirectory" not in str(records(fork(home, source, 1)))


def test_a_result_that_came_after_the_next_prompt_stays_with_its_call(home):
    scribe = home.add_session("One")
    scribe.respond({"type": "tool_use", "id": "slow", "name": "Bash", "input": {}})
    scribe.prompt("Two")
    scribe.user([{"type": "tool_result", "tool_use_id": "slow", "content": "late"}])
    made = fork(home, transcript(home, scribe.id), 1)
    assert (texts(made, Kind.PROMPT), tools(made)[0].output) == (["One"], "late")


def test_what_the_client_wrote_after_the_transcript_was_read_is_left_out(home):
    scribe = home.add_session("One")
    source = transcript(home, scribe.id)
    scribe.prompt("Two")
    assert texts(fork(home, source, 1)) == ["One", "Done."]


def test_a_subagent_is_carried_over_as_text_and_a_vanished_source_is_an_error(home):
    scribe = home.add_session("One")
    child = scribe.subagent("Audit", "Audit it", "Fine")
    with pytest.raises(CannotFork):
        fork(home, transcript(home, child.id), 1)
    source = transcript(home, scribe.id)
    scribe.path.unlink()
    with pytest.raises(StoreError, match="Cannot read"):
        fork(home, source, 1)


def test_a_new_session_lies_under_the_resolved_folder_with_rising_times(home):
    link = home.path / "link"
    link.symlink_to(home.project())
    conversation = [Said("user", "Q"), Said("assistant", "A")] * 2
    made = transcript(home, store_of(home).writer().create(NewSession("New", str(link)), conversation))
    assert (made.session.title, texts(made), requests(made)) == ("New", ["Q", "A", "Q", "A"], {})
    assert Path(made.source.path).parent.name == project_folder_name(str(home.project().resolve()))
    times = [message.time for message in made.messages()]
    assert times == sorted(set(times))
