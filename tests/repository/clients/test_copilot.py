"""What Copilot CLI's recordings do not show."""

import json
import os

import pytest

from sessionbrowser.model import Kind

ID, FORK = "7d03510d-240a-43f8-9570-976a4050ed2f", "2bcc1594-d80e-4bb5-81cc-5ba8e6008250"


def write(home, *events, name="s1/events.jsonl"):
    path = home.path / ".copilot/session-state" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for number, (type, data) in enumerate(events):
            time = f"2026-03-02T09:00:{number:02}Z"
            print(
                json.dumps({"type": type, "data": data, "id": f"{name}{number}", "timestamp": time}),
                file=file,
            )
    return path


def run(prompt, **used):
    """One reply, and then the totals at exit."""
    totals = {"requests": {"count": used.pop("count")}, "totalNanoAiu": used.pop("credits", 0), "usage": used}
    return [
        ("user.message", {"content": prompt}),
        ("assistant.message", {"content": "Done.", "outputTokens": 7}),
        ("session.shutdown", {"modelMetrics": {"gpt-5-mini": totals}}),
    ]


@pytest.mark.parametrize(
    ("count", "sent", "credits"), [(1, 300, 3e9), (2, 400, 4e9)], ids=["of the run", "so far"]
)
def test_totals_count_once_whichever_runs_they_cover(home, count, sent, credits):
    first = run("One", count=1, inputTokens=100, credits=1e9)
    write(home, *first, ("session.resume", {}), *run("Two", count=count, inputTokens=sent, credits=credits))
    with home.library() as library:
        session = library.session("s1")
        assert (session.tokens.input, session.cost_usd) == (400, pytest.approx(0.04))


def test_a_run_with_no_totals_has_its_output_and_injected_text_is_no_prompt(home):
    write(
        home,
        ("session.info", {"message": "Folder /code/shop has been added to trusted folders."}),
        ("user.message", {"content": "Use the PDF tools.", "source": "skill-pdf"}),
        ("user.message", {"content": "Fix it\n\n<reminder>\nKeep a todo list.\n</reminder>"}),
        ("assistant.message", {"content": "Fixed.", "outputTokens": 7}),
        ("user.message", {"content": "", "isAutopilotContinuation": True}),
        name="s1.jsonl",
    )
    with home.library() as library:
        session = library.session("s1")
        assert (session.title, session.user_prompts, session.project) == ("Fix it", 1, "/code/shop")
        assert session.tokens.output == 7


def test_a_fork_takes_neither_its_parent_s_usage_nor_its_subagent(home):
    home.add_recording("copilot-1.0.102")
    events = (home.path / f".copilot/session-state/{ID}/events.jsonl").read_text()
    with home.library() as library:
        before = {session.id: session.tokens for session in library.sessions(all=True)}
        write(home, name=f"{FORK}/events.jsonl").write_text(events.replace(ID, FORK))
        write(
            home,
            ("session.info", {"message": f'Forked from "a (b)" ({ID}) as {FORK}.'}),
            name=f"{FORK}/events.jsonl",
        )
        after = library.sessions(all=True)
        assert {session.id: session.tokens for session in after if session.tokens.total} == before
        assert len({session.id for session in after}) == 4 and library.session(FORK).parent_id == ID


def test_the_first_format_a_given_name_and_a_lock(home):
    call = {
        "id": "c",
        "function": {"name": "str_replace_editor", "arguments": '{"command": "create", "path": "/a"}'},
    }
    chat = [
        {"role": "user", "content": "Make it"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Created."},
    ]
    (folder := home.path / ".copilot/history-session-state").mkdir(parents=True)
    (folder / "session_old_1.json").write_text(json.dumps({"sessionId": "old", "chatMessages": chat}))
    events = write(home, ("user.message", {"content": "Hello there"}))
    events.with_name("workspace.yaml").write_text("id: s1\r\nname: 'It''s\r\n  mine: yes'\r\ncwd: /code\r\n")
    events.with_name(f"inuse.{os.getpid()}.lock").touch()
    with home.library() as library:
        assert library.session("old").files_changed == ["/a"]
        assert [message.kind for message in library.messages("old")] == [Kind.PROMPT, Kind.TOOL]
        assert (library.session("s1").title, library.session("s1").project) == ("It's mine: yes", "/code")
        assert [each.session.id for each in library.status().sessions] == ["s1"]


def test_output_from_before_a_rewind_counts_though_the_totals_start_again(home):
    write(home, *run("One", count=1)[:2], *run("Three", count=1, inputTokens=100, outputTokens=7))
    tokens = home.library().session("s1").tokens
    assert (tokens.input, tokens.output) == (100, 14)
