"""Writing sessions for Codex."""

import shutil
from pathlib import Path

import pytest

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind
from sessionbrowser.repository.formats.jsonl import read_records
from sessionbrowser.repository.writer import CannotFork, NewSession, Said
from tests.support.codex import Rollout, open_session, prompts, read, source_of, store_in, texts

NEW = NewSession("A title", "/elsewhere")
CONVERSATION = [Said("user", "<environment_context>"), Said("assistant", "Yes?")] * 2


def fork(home, id_start, turns):
    return store_in(home).writer().fork(NEW, open_session(home, id_start), turns)


def records_of(home, id):
    return list(read_records(source_of(home, id).path))


def conversation(transcript, turns):
    kept = (m for m in transcript.messages() if m.turn <= turns and m.kind is not Kind.NOTICE)
    return [(message.kind, message.text, message.tool) for message in kept]


@pytest.mark.parametrize("name", ["codex-0.177.3", "codex-0.110.0"])
def test_a_fork_at_any_turn_holds_exactly_those_turns_and_needs_no_other_file(home, name):
    home.add_recording(name)
    before = {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}
    wanted = {}
    for source in store_in(home).scan([]):
        transcript = open_session(home, source.key)
        if transcript.session.relation != "subagent":
            for turn in transcript.turns:
                wanted[fork(home, source.key, turn.number)] = (
                    source.key,
                    conversation(transcript, turn.number),
                )
    for path, data in before.items():
        assert path.read_bytes() == data
        path.unlink()
    for id, (parent, messages) in wanted.items():
        copy, reader, records = open_session(home, id), read(home, id), records_of(home, id)
        assert conversation(copy, 99) == messages
        assert (copy.session.parent_id, copy.session.project) == (parent, NEW.folder)
        assert len(copy) == copy.session.messages  # Nothing rewound came along.
        assert (reader.outline.requests, reader.problems) == ({}, [])
        assert [record["type"] for record in records].count("session_meta") == 1
        if records[0]["payload"].get("history_mode") == "paginated":
            assert [record["ordinal"] for record in records] == list(range(len(records)))


def test_a_cut_before_a_prompt_typed_in_mid_task_ends_the_task(home):
    rollout = Rollout(home).event("task_started", turn_id="t").prompt("One").call("shell", {}, "ok")
    id = fork(home, rollout.prompt("Two").id, 1)
    kinds = [record["payload"].get("type") for record in records_of(home, id)]
    assert kinds[-2:] == ["function_call_output", "task_complete"]
    assert prompts(open_session(home, id)) == ["One"]


@pytest.mark.parametrize(
    ("name", "id_start", "reason"),
    [("codex-0.29.0", "70ef", "format"), ("codex-0.177.3", "01a2abb4-30c1", "subagent")],
)
def test_what_cannot_be_copied(home, name, id_start, reason):
    home.add_recording(name)
    with pytest.raises(CannotFork, match=reason):
        fork(home, id_start, 1)


def test_a_fork_whose_base_is_gone_cannot_be_copied(home):
    home.add_recording("codex-0.177.3")
    Path(source_of(home, "01a2abb3-f291").path).unlink()
    with pytest.raises(CannotFork, match="gone"):
        fork(home, "01a2abb4-1615", 1)


def test_a_created_session_reads_back_and_can_be_forked(home):
    id = store_in(home).writer().create(NEW, CONVERSATION)
    said = [said.text for said in CONVERSATION]
    assert texts(open_session(home, id), Kind.PROMPT, Kind.REPLY) == said
    assert texts(open_session(home, fork(home, id, 1)), Kind.PROMPT, Kind.REPLY) == said[:2]
    assert not store_in(home).activity(source_of(home, id)).in_turn


@pytest.mark.parametrize(
    ("config", "provider"),
    [
        ("", "openai"),
        ('model_provider = "azure"', "azure"),
        ('model_provider = "azure"\nprofile = "home"\n[profiles.home]\nmodel_provider = "ollama"', "ollama"),
    ],
)
def test_a_created_session_has_the_users_own_provider(home, config, provider):
    (home.path / ".codex").mkdir()
    (home.path / ".codex" / "config.toml").write_text(config)
    id = store_in(home).writer().create(NEW, CONVERSATION)
    assert records_of(home, id)[0]["payload"]["model_provider"] == provider


def test_failures_name_their_cause(home):
    root, writer = home.path / ".codex", store_in(home).writer()
    root.mkdir()
    (root / "config.toml").write_text("model_provider =")
    with pytest.raises(StoreError, match=r"config\.toml is not valid TOML"):
        writer.create(NEW, CONVERSATION)
    shutil.rmtree(root)
    root.touch()
    with pytest.raises(StoreError, match="Cannot write"):
        writer.create(NEW, CONVERSATION)
