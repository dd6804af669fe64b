"""The optional model, played by a loopback server."""

import json
import shutil
from dataclasses import replace

import pytest

from sessionbrowser import Library
from sessionbrowser.errors import ConfigError
from sessionbrowser.model.state.settings import PROVIDERS
from tests.support.chat_server import chat_server
from tests.support.worked import KEY, end_turn, texts, worked_session

KEYS = {
    provider.key_variable: f"dummy-{name}" for name, provider in PROVIDERS.items() if provider.key_variable
}


@pytest.fixture
def server():
    with chat_server() as running:
        yield running


@pytest.fixture
def scribe(home):
    return worked_session(home)


def library_for(home, server, lines="refine = true"):
    home.configure(f'[state]\nbase_url = "{server.url}"\nmodel = "tiny"\n{lines}')
    return Library(home.environment(**KEYS))


def test_a_key_and_an_address_are_not_consent(home, server, scribe):
    library = library_for(home, server, 'provider = "openai"')
    assert library.state(scribe.id, refine=True).refined_turns == 0
    assert home.run("state", scribe.id, "--save", variables=KEYS).returncode == 0
    with pytest.raises(ConfigError, match="refine = true"):
        library.states.refine_state(scribe.id)
    assert server.requests == []


def test_what_a_hook_calls_never_asks_but_uses_what_is_stored(home, server, scribe):
    library = library_for(home, server)
    assert "A refined goal" not in library.state_block(scribe.id)
    end_turn(library, scribe.id)
    library.continue_session(scribe.id)
    assert server.requests == []
    assert "A refined goal" in home.run("state", scribe.id, variables=KEYS).stdout
    assert "A refined goal" in library.state_block(scribe.id)
    assert [request["key"] for request in server.requests] == [None]


def test_without_auto_summary_it_is_asked_only_outright(home, server, scribe):
    library = library_for(home, server, "refine = true\nauto_summary = false")
    assert library.state(scribe.id, refine=True).refined_turns == 0
    assert library.states.refine_state(scribe.id).refined_turns == 3


@pytest.mark.parametrize("provider", ["opencode-zen", "openrouter", "openai", "nvidia"])
def test_a_preset_sends_its_own_key(home, server, scribe, provider):
    library_for(home, server, f'refine = true\nprovider = "{provider}"').states.refine_state(scribe.id)
    [request] = server.requests
    assert (request["path"], request["key"]) == ("/v1/chat/completions", f"Bearer dummy-{provider}")
    body = json.loads(request["body"])
    assert body["model"] == "tiny" and "temperature" not in body


def test_a_refusal_gives_the_servers_reason_but_not_the_key(home, server, scribe):
    server.status = 400
    server.raw = json.dumps({"error": {"message": "No 'temperature' with dummy-openai."}}).encode()
    library = library_for(home, server, 'refine = true\nprovider = "openai"\ntemperature = 0')
    [note] = library.states.refine_state(scribe.id).notes
    assert note.endswith("status 400 (No 'temperature' with [REDACTED]).")
    assert json.loads(server.requests[0]["body"])["temperature"] == 0


def test_a_small_window_gets_less(home, server):
    scribe = home.scribe()
    for number in range(30):
        scribe.prompt(f"第{number}步：" + "请修复登录页面的跳转。" * 100)
        scribe.reply("We decided to sign the cookie. " * 100)

    def sizes():
        sent = [json.loads(request["body"])["messages"] for request in server.requests]
        return [sum(len(message["content"].encode()) for message in messages) for messages in sent]

    server.status, server.raw = 400, b'{"error": "the request exceeds the context size"}'
    library_for(home, server, "refine = true\ncontext_tokens = 32000").states.refine_state(scribe.id)
    server.status, server.raw = 200, b""
    assert library_for(home, server).states.refine_state(scribe.id).refined_turns == 30
    large, again, local = sizes()
    assert large > 20_000 and 4_000 < again == local <= 8_200


def test_it_gets_only_new_redacted_text_and_its_answer_is_checked(home, server, scribe):
    answer = {
        "goal": f"Ship \x1b[31mwith {KEY}",
        "summary": "Nearly there",
        "decisions": ["Cookies are signed", {"text": "CSV", "turn": 99}, 5],
        "pending": [],
        "episodes": [{"turn": 1, "title": "Sign-out", "summary": "Mended"}, {"turn": 2, "title": "Invented"}],
    }
    server.answer = f"Here you are:\n```json\n{json.dumps(answer)}\n```"
    library = library_for(home, server)
    state = library.state(scribe.id, refine=True)
    assert (state.goal.text, state.summary.text) == ("Ship with [REDACTED]", "Nearly there")
    assert [(item.text, item.turn) for item in state.decisions] == [("Cookies are signed", 3), ("CSV", 3)]
    assert (texts(state.pending), len(state.errors)) == (["Quote commas"], 1)
    assert [episode.title[:8] for episode in state.episodes] == ["Sign-out", "Export i"]

    shutil.rmtree(home.environment().cache_dir)
    assert library_for(home, server).state(scribe.id, refine=True) == state
    assert len(server.requests) == 1

    scribe.prompt(f"Let's use {KEY} for the upload")
    scribe.reply("The upload works.")
    library = library_for(home, server)
    meanwhile = library.state(scribe.id)
    assert (meanwhile.summary.text, meanwhile.decisions[-1].turn) == ("The upload works.", 4)
    server.answer = {"summary": "Uploaded"}
    state = library.state(scribe.id, refine=True)
    sent = server.requests[1]["body"]
    assert "for the upload" in sent and KEY not in sent and "redirect loop" not in sent
    assert (state.goal.text, state.summary.text) == ("Ship with [REDACTED]", "Uploaded")


def test_a_rewind_drops_what_the_model_had_read(home, server, scribe):
    library = library_for(home, server)
    library.states.refine_state(scribe.id)
    scribe.rewind()
    scribe.prompt("Do something else")
    assert library.state(scribe.id).refined_turns == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 429}, "status 429"),
        ({"status": 302}, "status 302"),
        ({"status": 307}, "status 307"),
        ({"stalls": True}, "no answer in 0.2 seconds"),
        ({"raw": b"<html>"}, "not a chat completion"),
        ({"raw": b'{"choices": [{"message": {"content": null}}]}'}, "not a chat completion"),
        ({"answer": "I cannot {help"}, "not JSON"),
        ({"answer": {"goal": 1, "decisions": "many", "pending": [3]}}, "none of the fields"),
    ],
)
def test_a_failure_leaves_the_offline_state(home, server, scribe, fault, cause):
    vars(server).update(fault)
    timeout = 0.2 if server.stalls else 60
    library = library_for(home, server, f'refine = true\nprovider = "openai"\ntimeout = {timeout}')
    state = library.state(scribe.id, refine=True)
    assert cause in state.notes[0]
    assert replace(state, notes=()) == library.state(scribe.id, refine=True) == library.state(scribe.id)
    assert len(server.requests) <= 1
    log = (home.environment().data_dir / "state.log").read_text()
    assert cause in log and "dummy" not in log and "debug" not in log


def test_a_missing_key_sends_nothing(home, server, scribe):
    library = library_for(home, server, 'refine = true\napi_key_variable = "MY_KEY"\nlog_level = "off"')
    assert "is not set" in library.states.refine_state(scribe.id).notes[0]
    assert server.requests == []
    assert not (home.environment().data_dir / "state.log").exists()
