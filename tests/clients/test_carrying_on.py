"""What each real client sends to its model after a fork or a continuation."""

import pytest

from sessionbrowser.model import Kind
from tests.clients.adapters import ADAPTERS
from tests.clients.harness import PROMPT, RealClient

pytestmark = pytest.mark.real_client

# A recorded session and the last turn to keep.
PLACES = ("parallel calls", "rewind", "compaction")
CUTS = {
    name: dict(zip(PLACES, cuts, strict=True))
    for name, cuts in {
        "claude-code": [("14390e78", 1), ("14390e78", 3), ("de7b355c", 3)],
        "codex": [("01a2abb3-f291", 1), ("01a2abb4-3899", 2), ("01a2abb4-1ca2", 2)],
        "opencode-1": [("ses_d5449019", 1), ("ses_d5448828", 1), ("ses_d5448a93", 3)],
        "opencode-2": [("ses_d5443d26", 1), ("ses_d544338e", 1), ("ses_d544358c", 3)],
        "gemini": [("d40d1b91", 1), ("8ef1b9e2", 2), ("5caa3f34", 4)],
        "pi": [("01a2abc3-e147", 1), ("01a2abc3-f4e3", 2), ("01a2abc3-f4e3", 4)],
    }.items()
}
SPOKEN = (Kind.PROMPT, Kind.TASK, Kind.REPLY)


def words(text):
    return " ".join(text.split())


class Source:
    """A recorded session, split at a turn."""

    def __init__(self, home, id, at=None):
        with home.library() as library:
            self.session = library.session(id)
            messages = list(library.transcript(self.session).messages(rewound=True))
        self.at = at or self.session.turns
        self.kept = [m for m in messages if m.turn <= self.at and not m.rewound]
        kept_text = words(" ".join(m.text for m in self.kept))
        others = [m for m in messages if (m.turn > self.at or m.rewound) and m.kind in SPOKEN]
        self.cut = [words(m.text) for m in others if words(m.text) not in kept_text]


def carry_on(client, command, source, *options):
    """Write the new session with the command, resume it as it says, and return what the model received."""
    child = client.sessionbrowser(command, source.session.key, *options, "--json").json()
    assert child["id"] in child["argv"] and child["env"] == {}
    extra = child["argv"][child["argv"].index(child["id"]) + 1 :]
    run = client.ask(resume=child["id"], cwd=child["cwd"], arguments=extra)
    with client.home.library() as library:
        after = library.session(child["id"])
        assert (after.parent_id, after.turns) == (source.session.id, (child["turns"] or 1) + 1)
    return run.last


def assert_in_order(request, texts):
    received, start = words(request.text("user", "assistant")), 0
    for text in map(words, [*texts, PROMPT]):
        assert text in received[start:], f"Missing or out of order: {text}\n\n{received[start:][-3000:]}"
        start = received.index(text, start) + len(text)


def assert_has_exactly(request, source, messages=None):
    assert_in_order(request, [m.text for m in messages or source.kept if m.kind in SPOKEN])
    assert not [text for text in source.cut if text in words(request.text())]


def results(request):
    return [part for part in request.parts if part.role == "tool"]


@pytest.fixture
def client(home, name):
    client = RealClient(home, name)
    client.add_recording()
    return client


@pytest.mark.parametrize("name", ADAPTERS)
@pytest.mark.parametrize("after", ["parallel calls", "rewind"])
def test_a_fork_resumes_with_exactly_the_kept_turns(home, client, name, after):
    source = Source(home, *CUTS[name][after])
    assert source.cut
    request = carry_on(client, "fork", source, "--at", source.at)
    assert_has_exactly(request, source)
    assert len(results(request)) == sum(message.kind == Kind.TOOL for message in source.kept)


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_fork_after_a_compaction_resumes_with_the_summary_and_what_followed(home, client, name):
    source = Source(home, *CUTS[name]["compaction"])
    request = carry_on(client, "fork", source, "--at", source.at)
    start = max(n for n, message in enumerate(source.kept) if message.kind == Kind.COMPACTION)
    assert words(source.kept[start].text) in words(request.text())
    assert_has_exactly(request, source, source.kept[start:])
    first_reply = next(message.text for message in source.kept if message.kind == Kind.REPLY)
    assert words(first_reply) not in words(request.text("assistant"))


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_fork_before_a_compaction_resumes_without_it_in_another_folder(home, client, name):
    # Codex's recorded compaction is in turn 1, so no cut comes before it.
    id, _ = CUTS[name]["rewind" if name == "codex" else "compaction"]
    source, folder = Source(home, id, 1), home.project("it's $(moved)")
    request = carry_on(client, "fork", source, "--at", 1, "--folder", folder)
    assert_has_exactly(request, source)
    assert "$(moved)" in request.text("system", "user")


# Every source is retold by the same code, so one pair for each target is enough.
@pytest.mark.parametrize(
    ("origin", "name"),
    [
        ("claude-code", "codex"),
        ("claude-code", "opencode-2"),
        ("codex", "opencode-1"),
        ("opencode-1", "gemini"),
        ("gemini", "pi"),
        ("pi", "claude-code"),
    ],
)
def test_a_fork_for_another_client_resumes_with_calls_as_text_and_no_thinking(home, origin, name):
    client = RealClient(home, name)
    client.add_recording(ADAPTERS[origin].recording)
    source = Source(home, *CUTS[origin]["parallel calls"])
    request = carry_on(client, "fork", source, "--at", source.at, "--to", client.adapter.client)
    assert_has_exactly(request, source)
    calls = [message.tool for message in source.kept if message.kind == Kind.TOOL]
    assert request.text("assistant").count("[Tool call") == len(calls)
    assert all(call.name.lower() in request.text("assistant").lower() for call in calls)
    assert not results(request)
    thoughts = [message.text for message in source.kept if message.kind == Kind.THINKING]
    assert thoughts and not [text for text in thoughts if words(text) in words(request.text())]


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_continuation_resumes_with_the_goal_the_files_and_the_last_messages(home, name):
    client = RealClient(home, name)
    client.add_recording("claude-code-2.1.358")
    source = Source(home, "14390e78")
    request = carry_on(client, "continue", source, "--to", client.adapter.client)
    goal = next(message.text for message in source.kept if message.kind == Kind.PROMPT)
    replies = [message.text for message in source.kept if message.kind == Kind.REPLY]
    assert_in_order(request, [goal, *source.session.files_changed, *replies[-3:]])
    assert words(replies[0]) not in words(request.text())


@pytest.mark.parametrize("name", ["claude-code", "opencode-1", "opencode-2"])
def test_a_continuation_runs_with_the_chosen_agent(home, name):
    client, charter = RealClient(home, name), "You audit ledgers and nothing else."
    for file, heading in (
        (".claude/agents/auditor.md", "name: auditor\ndescription: Audits"),
        (".config/opencode/agents/auditor.md", "mode: primary\ndescription: Audits"),
    ):
        (home.path / file).parent.mkdir(parents=True)
        (home.path / file).write_text(f"---\n{heading}\n---\n{charter}\n")
    source = Source(home, home.add_session("Check the totals", client="pi").id)
    request = carry_on(client, "continue", source, "--to", client.adapter.client, "--agent", "auditor")
    assert charter in request.text("system")


@pytest.mark.parametrize(
    ("name", "recording", "id"),
    [
        ("claude-code", "claude-code-1.0.128", "279fd27e"),
        ("claude-code", "claude-code-2.1.358", "agent-a7534ab5"),
        ("codex", "codex-0.29.0", "1432631b"),
        ("gemini", "gemini-0.22.4", "05866f92"),
        ("opencode-1", "opencode-1.0.185", "ses_d54490aa"),
        ("opencode-2", "opencode-1.19.5", "ses_d5449019"),
    ],
)
def test_a_fork_of_an_old_format_or_a_subagent_resumes_in_todays_client(home, name, recording, id):
    client = RealClient(home, name)
    client.add_recording(recording)
    source = Source(home, id, 1)
    assert_has_exactly(carry_on(client, "fork", source, "--at", 1), source)
