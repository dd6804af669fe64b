import json
import os
import re

import pytest

from sessionbrowser.mcp_server import answers, reviews
from sessionbrowser.model import Todo
from tests.support.exported import leaks, leaky_session, login_session
from tests.support.recordings import recording_names
from tests.support.secrets import ANTHROPIC, GITHUB, KEY_LINES, PASSWORD


def rows(answer):
    lines = [line for line in answer.splitlines() if line.startswith("| ") and "---" not in line]
    header, *body = (line[2:-2].split(" | ") for line in lines)
    return [dict(zip(header, cells, strict=True)) for cells in body]


def listed(agent, /, **arguments):
    answer = agent.ask("session_list", **arguments)
    return [row["Title"] for row in rows(answer)] if "|" in answer else []


def test_the_list_is_a_table_of_this_project(home, agent):
    session = home.add_session("Split on a | b")
    home.add_session("Elsewhere", project="site")
    [row] = rows(agent.ask("session_list"))
    assert "|".join(row) == "ID|Title|Agent|Model|Messages|Created|Updated|Tokens in|Tokens out|Cost"
    assert [*row.values()][:6] == [
        *(session.id, "Split on a \\| b", "claude-code", session.model, "2", "2026-03-02 10:00")
    ]
    assert row["Tokens in"].startswith(f"{session.spent.input} +") and row["Cost"].startswith("~$")
    assert "Messages" not in agent.ask("session_list", include_message_count=False)


def test_the_list_is_filtered_and_paged(home, agent):
    home.add_session("Café menu", client="opencode")
    home.add_session("Login", client="codex", start=1_780_000_000)
    home.add_session("Docs", project="site")
    assert listed(agent, project_path="*") == ["Login", "Docs", "Café menu"]
    assert listed(agent, project_path="../site") == ["Docs"]
    assert listed(agent, search="cafe") == listed(agent, agent="build") == ["Café menu"]
    assert listed(agent, agent="codex") == listed(agent, from_date="2026-04-01", to_date=None) == ["Login"]
    assert listed(agent, to_date="2020-01-01") == []
    assert "1–1 of 2. For more, pass offset=1." in agent.ask("session_list", limit=1)
    assert listed(agent, offset=1) == ["Café menu"]


def test_archived_sessions_are_listed_on_request(home, agent):
    session = home.add_session("Old", client="codex")
    (archive := home.path / ".codex" / "archived_sessions").mkdir()
    session.path.rename(archive / session.path.name)
    assert (listed(agent), listed(agent, include_archived=True)) == ([], ["Old (archived)"])


PARTS = [
    "Find out why",
    "stale cookie",
    "outlives",
    "Read auth/views.py",
    "Run pytest",
    "41 passed",
    "[pending]",
]


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ({}, [0, 2, 3, 4]),
        ({"include_thinking": True, "include_tool_results": True, "include_todos": True}, range(7)),
        ({"message_type": "user"}, [0]),
        ({"message_type": "assistant"}, [2]),
        ({"role_filter": "assistant"}, [2, 3, 4]),
        ({"tool_filter": "bash"}, [4, 5]),
        ({"message_type": "tool", "include_tool_results": False}, [3, 4]),
        ({"include_transcript": False, "include_todos": True}, [6]),
        ({"turn": 3}, [4]),
        ({"offset": 1, "limit": 1}, [3]),
    ],
)
def test_reading_shows_what_was_asked_for(home, agent, arguments, wanted):
    answer = agent.ask("session_read", session_id=login_session(home).id[:8], **arguments)
    assert [number for number, part in enumerate(PARTS) if part in answer] == list(wanted)


def follow(agent, tool, **arguments):
    """Every page of a cut text, joined."""
    answer = agent.ask(tool, **arguments)
    cut = re.search(r"\n\n\[Cut here.*text_offset=(\d+)\.\]$", answer)
    return (
        answer[: cut.start()] + follow(agent, tool, **arguments | {"text_offset": int(cut[1])})
        if cut
        else answer
    )


def test_a_long_result_is_cut_and_can_be_read_whole(home, agent):
    scribe, output = home.add_session("Build"), "\n".join(f"step {number}" for number in range(8_000))
    scribe.shell("make", output)
    answer = agent.ask("session_read", session_id=scribe.id, include_tool_results=True)
    assert (
        output[:2_000].strip() + "\n```\n[Cut at 2,000 of" in answer
        and "offset=2 and text_offset=0" in answer
    )
    assert follow(agent, "session_read", session_id=scribe.id, offset=2, text_offset=0).endswith(output)


def test_a_long_session_is_read_in_parts_that_fit(home, agent):
    scribe = home.scribe()
    for number in range(12):
        scribe.prompt(f"Prompt {number}. " + "word " * 1_000)
    first = agent.ask("session_read", session_id=scribe.id)
    offset = int(re.search(r"pass offset=(\d+)", first)[1])
    second = agent.ask("session_read", session_id=scribe.id, offset=offset)
    assert re.findall(r"\*\* Prompt (\d+)", first + second) == [str(number) for number in range(12)]
    assert len(first) < answers.ANSWER_BYTES + 1_000


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("session_export", {"format": "json"}), ("session_diff", {}), ("session_info", {})],
)
def test_the_pages_of_a_text_add_up(home, agent, monkeypatch, tool, arguments):
    arguments = arguments | {"session_id": login_session(home).id}
    whole = agent.ask(tool, **arguments)
    monkeypatch.setattr(answers, "ANSWER_BYTES", len(whole) // 3)
    assert "Cut here" in agent.ask(tool, **arguments)
    assert follow(agent, tool, **arguments) == whole


def test_a_search_shows_matches_with_their_context(home, agent):
    session = login_session(home)
    home.add_session("41 passed", project="site")
    answer = agent.ask("session_search", query='"41 passed"')
    assert answer.startswith("1 session in") and session.id in answer
    assert (
        "  - user: Run the tests\n- **turn 3, tool_output:** 1 failed, 41 passed in 2.31s\n  - assistant"
        in answer
    )
    assert "Run the tests" not in agent.ask("session_search", query="passed", include_context=False)
    assert agent.ask("session_search", query="passed", include_tool_output=False).startswith("No matches")
    assert agent.ask("session_search", query="PASSED", case_sensitive=True).startswith("No matches")
    assert "pass offset=1" in agent.ask("session_search", query="passed", project_path="*", limit=1)
    assert 'Found "cookie" for "cokoie"' in agent.ask("session_search", query="cokoie")


def test_a_hit_names_its_missing_words_and_its_family(home, agent):
    original = home.add_session("Mend the kettle", "The fuse had blown.")
    fork = original.fork()
    fork.prompt("Now descale it")
    answer = agent.ask("session_search", query="kettle fuse zeppelin")
    assert answer.count("## ") == 1 and "\nmissing: zeppelin\n" in answer
    hit, family = answer.split("Also in its family: ")
    assert original.id in hit and fork.id in family
    assert "missing:" not in agent.ask("session_search", query="kettle fuse")


def test_a_search_in_one_session_pages_its_matches(home, agent):
    answer = agent.ask("session_search", query="cookie", session_id=login_session(home).id, limit=2)
    assert answer.count("- **turn") == 2 and "For more, pass offset=2." in answer


@pytest.mark.parametrize("naming", ["variable", "ai.opencode/sessionID", "threadId", "x-codex-turn-metadata"])
def test_the_calling_session_is_known(home, agent, naming):
    caller, latest = home.add_session("Fix the webhook now"), home.add_session("Webhook retries")
    meta = {naming: {"session_id": caller.id} if naming.startswith("x-") else caller.id}
    if naming == "variable":
        meta, agent.variables = None, {"CLAUDE_CODE_SESSION_ID": caller.id}
    found = agent.ask("session_search", meta, query="webhook", limit=1)
    assert latest.id in found and caller.id not in found and "More sessions" not in found
    assert f"({caller.id}), the calling session" in agent.ask("session_state", meta)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("session_read", {"include_tool_results": True, "include_thinking": True, "include_todos": True}),
        ("session_read", {"offset": 1, "text_offset": 0}),
        ("session_info", {}),
        ("session_diff", {}),
        ("session_state", {}),
        ("session_analytics", {}),
        ("session_export", {"format": "json"}),
        ("session_fork", {}),
        ("session_search", {"query": "deploy"}),
        ("session_search", {"query": "please"}),  # The snippet begins inside a key.
        ("session_search", {"query": KEY_LINES[3][:8]}),
        ("session_search", {"query": "DB_PASSWORD"}),
        ("session_list", {}),
    ],
)
def test_no_answer_holds_a_secret(home, agent, tool, arguments):
    named = {"session_id": leaky_session(home).id}
    answer = agent.ask(tool, **({} if tool == "session_list" else named), **arguments)
    assert "[REDACTED]" in answer and not leaks(answer)


def test_no_cut_and_no_correction_shows_part_of_a_secret(home, agent):
    a, b = (home.add_session(f"{'x ' * count}{ANTHROPIC}/{'y' * 9}") for count in (20, 45))
    a.shell("env", f"{'x' * 1_980} {GITHUB} PASSWORD={PASSWORD} DB_PASS=swordfish")
    said = agent.ask("session_read", session_id=a.id, message_type="tool")
    said += agent.ask("session_diff", session_id=a.id, other_session_id=b.id)
    said += agent.ask("session_search", query="yyyyyyyyy") + agent.ask("session_search", query="swordfisk")
    assert not leaks(said) and "swordfish" not in said


def test_a_hunk_does_not_show_a_secret_whose_name_is_above_it(home, agent):
    session = home.add_session("Add a replica")
    before = f"- name: DB_PASSWORD\n  value: {PASSWORD}\n- name: HOST\n  value: db\nreplicas: 1\n"
    session.edit("deploy.yaml", before, before.replace("replicas: 1", "replicas: 2"))
    answer = agent.ask("session_diff", session_id=session.id)
    assert "value: [REDACTED]" in answer and "DB_PASSWORD" not in answer


def test_info_and_its_alias(home, agent):
    session = login_session(home)
    session.subagent("Look around", "List the views", "Two views.")
    answer = agent.ask("session_info", session_id=session.id)
    for part in ("Bash 1 (1 failed)", "Files changed: auth/views.py", "- subagent: ", "Todos (1 of 2 done)"):
        assert part in answer
    assert agent.ask("session_inspect", session_id=session.id) == answer
    assert "Todos" not in agent.ask("session_info", session_id=session.id, include_todos=False)
    child = re.search(r"- subagent: .*\((\S+)\)", answer)[1]
    assert "List the views" in agent.ask("session_read", session_id=child)


def message_ids(agent, session):
    return re.findall(r"message_id (\S+)", agent.ask("session_read", session_id=session.id))


def test_a_diff_of_the_session_or_of_one_turn(home, agent):
    session = login_session(home)
    first, second, _ = message_ids(agent, session)
    for arguments in ({}, {"message_id": second}):
        answer = agent.ask("session_changes", session_id=session.id, **arguments)
        assert "- auth/views.py: modified, +3 -1, turn 2." in answer and "\n+    return response\n" in answer
    assert "No file changes." in agent.ask("session_diff", session_id=session.id, message_id=first)
    assert "Message not found: x" in agent.refusal("session_diff", session_id=session.id, message_id="x")


@pytest.mark.parametrize("tool", ["session_fork", "session_branch"])
def test_a_fork_keeps_the_turns_and_can_be_compared(home, agent, tool):
    session = login_session(home)
    cut = (
        {"turn": 1, "client": "codex"}
        if tool == "session_fork"
        else {"message_id": message_ids(agent, session)[0]}
    )
    answer = agent.ask(tool, session_id=session.id, **cut)
    client, id = re.match(r"Created (\S+) session (\S+)\. ", answer).groups()
    fork = home.library().session(id)
    assert (fork.client, fork.turns, fork.parent_id) == (cut.get("client", "claude-code"), 1, session.id)
    assert client == fork.client and "auth/views.py" in answer
    compared = agent.ask("session_diff", session_id=session.id, other_session_id=id)
    assert "| auth/views.py | +3 -1 | – | only A |" in compared and "goes on with: " in compared


def test_resume_makes_a_continuation(home, agent):
    session = login_session(home)
    id = re.search(r"session (\S+)\. ", agent.ask("session_resume", session_id=session.id))[1]
    assert home.library().session(id).relation == "continuation"
    assert "expects the old redirect" in agent.ask("session_read", session_id=id)


def test_analytics_and_the_timeline(home, agent, monkeypatch):
    first, second = login_session(home), home.add_session("Later", client="opencode", start=1_780_000_000)
    other = home.add_session("Elsewhere", project="site")
    total = json.loads(agent.ask("session_analytics", format="json", group_by="model"))
    assert (total["sessions"], total["tokens"]["output"]) == (2, (first.spent + second.spent).output)
    assert f"{other.spent.output:,} output" in agent.ask("session_analytics", session_id=other.id)
    assert agent.ask("session_analytics", to_date="2020-01-01").startswith("No sessions")
    days = {row["Day"]: row["Tokens"] for row in rows(agent.ask("session_timeline"))}
    assert days == {"2026-03-02": f"{first.spent.total:,}", "2026-05-28": f"{second.spent.total:,}"}
    assert {row["Agent"] for row in rows(agent.ask("session_timeline", group_by="agent"))} == {
        "build",
        "(none)",
    }
    monkeypatch.setattr(reviews, "_MOST_GROUPS", 1)
    earlier = re.search(r"to_date=(\S+)\.", agent.ask("session_timeline", group_by="hour"))[1]
    assert "| 2026-03-02T10:00" in agent.ask("session_timeline", group_by="hour", to_date=earlier)


def test_export_replaces_only_what_it_wrote(home, agent):
    session, file = login_session(home), home.project() / "notes" / "a.md"
    for format, start in (("markdown", "# Fix"), ("json", "{")):
        answer = agent.ask("session_export", session_id=session.id, format=format, output_path="notes/a.md")
        assert answer == f"Wrote {file}. Redacted 0 secrets." and file.read_text().startswith(start)
    file.write_text("Edited since.")
    answer = agent.ask("session_export", session_id=session.id, output_path=str(file))
    assert "already exists" in answer and "Find out why" in answer and file.read_text() == "Edited since."


@pytest.mark.parametrize(
    "path",
    ["../out.md", "~/out.md", "up/out.md", "dangling", "mine", "mine/a.md", ".git/hooks/a", ".", "a\0"],
)
def test_export_returns_the_text_where_it_may_not_write(home, agent, path):
    session, project = login_session(home), home.project()
    (project / "up").symlink_to(project.parent)
    (project / "dangling").symlink_to(project.parent / "out.md")
    (project / "mine").write_text("mine")
    before = sorted(project.parent.rglob("*"))
    answer = agent.ask("session_export", session_id=session.id, output_path=path)
    assert answer.startswith("Could not write the file: ") and "Find out why" in answer
    assert sorted(project.parent.rglob("*")) == before and (project / "mine").read_text() == "mine"
    assert not (home.path / "out.md").exists()


def test_tags(home, agent):
    id = home.add_session("Login").id
    assert agent.ask("session_tag", session_id=id, tags=["auth", "待复习"]).endswith(": auth, 待复习")
    assert agent.ask("session_tag", session_id=id, tags="bug", remove=["auth"]).endswith(": 待复习, bug")
    assert "100" in agent.refusal("session_tag", session_id=id, tags=["x" * 101])
    assert agent.ask("session_tag", session_id=id, list=True).endswith(": 待复习, bug")
    assert agent.ask("session_tag", list=True) == "Tags in use: bug, 待复习"


def test_links(home, agent):
    a, b = home.add_session("A").id, home.add_session("B").id
    for task, session in (("t1", a), ("t2", b)):
        assert agent.ask("session_link", task_id=task, session_id=session).startswith("Linked")
    assert [row["Session"] for row in rows(agent.ask("session_link", task_id="t2"))] == [b]
    assert [row["Task"] for row in rows(agent.ask("session_link", session_id=a))] == ["t1"]
    assert "- Tasks: t1" in agent.ask("session_info", session_id=a)
    assert agent.ask("session_link", task_id="t1", session_id=a, unlink=True).startswith("Unlinked")
    assert [row["Task"] for row in rows(agent.ask("session_link"))] == ["t2"]


def test_state_in_both_languages(home, agent):
    assert "There is no session" in agent.refusal("session_state")
    session = login_session(home)
    answer = agent.ask("session_state")
    assert f"({session.id}), the project's latest session" in answer and "Add a regression test" in answer
    pairs = {"view": "ver", "summary": "resumen", "episodes": "episodios", "clean": "limpiar"}
    said = [agent.ask("session_state", action=action) for action in pairs]
    assert said == [agent.ask("session_state", action=action) for action in pairs.values()]
    assert len(set(said)) == 4 and said[-1].startswith("Removed 0 state files")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("session_read", {"session_id": "nope"}, "Session not found: nope"),
        ("session_fork", {"session_id": GITHUB}, "Session not found: [REDACTED]"),
        ("session_read", {}, "session_id is required."),
        ("session_list", {"from_date": "soon"}, "'soon' is not a date. Use 2026-01-24"),
        ("session_list", {"limit": 101}, "limit must be a whole number from 1 to 100, not 101."),
        ("session_search", {"query": "a", "limit": 0}, "limit must be a whole number from 1 to 50, not 0."),
        ("session_read", {"session_id": "a", "limit": 201}, "limit must be a whole number from 1 to 200"),
        (
            "session_timeline",
            {"group_by": "year"},
            "group_by must be one of hour, day, week, agent, not 'year'.",
        ),
        ("session_search", {"query": " "}, "query is empty."),
        ("session_link", {"task_id": "a", "unlink": True}, "To unlink, give both"),
    ],
)
def test_a_mistake_gets_a_plain_message(agent, tool, arguments, message):
    assert agent.refusal(tool, **arguments).startswith(message)


def test_an_excluded_project_is_out_of_reach(home, agent):
    session = home.add_session("Payroll", project="private")
    home.configure('exclude_projects = ["~/code/private"]')
    assert agent.ask("session_search", query="payroll", project_path="*").startswith("No matches")
    assert "not found" in agent.refusal("session_export", session_id=session.id)


@pytest.mark.parametrize("name", recording_names())
def test_every_recorded_session_can_be_read(home, agent, name):
    home.add_recording(name)

    async def read_all(client):
        for number, session in enumerate(home.library().sessions(all=True)):
            # tests/library has the facts and the diff of every session.
            for tool in ("session_read", "session_state", *("session_info", "session_diff") * (number == 0)):
                result = await client.call_tool(tool, {"session_id": session.key})
                assert not result.is_error and session.id in result.content[0].text

    agent.connected(read_all)


def test_a_cancelled_todo_is_not_counted_as_open(home, agent):
    session = home.add_session("Fix the login", client="opencode")
    session.todos([Todo("Fix it", "completed"), Todo("Rewrite it", "cancelled")])
    assert "Todos (1 of 1 done)" in agent.ask("session_info", session_id=session.id)
    assert "Todos: 1 of 1 done" in home.run("info", session.id).stdout


def test_after_clear_the_calling_session_is_the_new_one(home, agent):
    old, new, _ = (home.add_session(f"Webhook {number}") for number in range(3))
    agent.variables = {"CLAUDE_CODE_SESSION_ID": old.id}
    note = home.path / ".claude" / "sessions" / f"{os.getppid()}.json"
    note.parent.mkdir()
    note.write_text(f'{{"pid": {os.getppid()}, "sessionId": "{new.id}"}}')
    assert f"({new.id}), the calling session" in agent.ask("session_state")
    found = agent.ask("session_search", query="webhook")
    assert old.id in found and new.id not in found


def test_an_unknown_argument_is_refused_with_the_right_ones(agent):
    refusal = agent.refusal("session_search", query="x", project="*")
    assert "no argument project." in refusal and "project_path" in refusal


@pytest.mark.parametrize("tool", ["session_read", "session_export"])
def test_an_answer_in_chinese_fits_in_bytes(home, agent, tool):
    scribe = home.scribe()
    for _ in range(12):
        scribe.prompt("请修复登录页面的跳转。" * 300)
    answer = agent.ask(tool, session_id=scribe.id)
    assert 25_000 < len(answer.encode()) < 39_000 and "offset=" in answer
