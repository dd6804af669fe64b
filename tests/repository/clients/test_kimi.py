"""What the recordings do not show. These shapes come from the source of Kimi CLI and Kimi Code."""

import json
import shutil

from sessionbrowser.model import Kind, Tokens

OLD = "b49dfca1-aa0e-4faa-af56-e60f4c2fe0b4"


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def test_an_imported_session_is_listed_once_until_it_is_carried_on(home):
    home.add_recording("kimi-1.49.0")
    folder = home.path / ".kimi-code/sessions/wd_logship" / f"ses_{OLD}"
    prompt = {"type": "context.append_message", "message": {"role": "user", "content": "Is it done?"}}
    write(folder / "state.json", {"custom": {"kimi_cli_session_id": OLD}})
    write(folder / "agents/main/wire.jsonl", prompt)
    library = home.library()
    assert [(session.id, session.user_prompts) for session in library.sessions()] == [(OLD, 3)]
    assert library.plan_resume(OLD, folder=str(home.path)).argv[-1] == f"ses_{OLD}"
    write(folder / "agents/main/wire.jsonl", prompt | {"time": 1798590000000})
    assert library.session(f"ses_{OLD}").parent_id == OLD


def test_a_session_with_only_its_context(home):
    home.add_recording("kimi-1.49.0")
    (wire,) = home.path.glob(".kimi/sessions/*/*/wire.jsonl")
    shutil.move(wire.with_name("context_1.jsonl"), wire.parent.with_name("early.jsonl"))
    session = home.library().session("early")
    assert (session.user_prompts, session.files_changed) == (2, ["RETRIES.md", "ship.py"])
    assert (session.project, session.tokens) == ("/home/dev/projects/logship", None)


def test_an_early_subagent_is_only_events_in_its_parent_s_file(home):
    def event(type, /, **payload):
        return {"type": type, "payload": payload}

    events = [
        event("TurnBegin", user_input="Look"),
        event("ToolCall", id="c1", function={"name": "Task", "arguments": '{"description": '}),
        event("ToolCallPart", arguments_part='"Survey"}'),
        event("SubagentEvent", task_tool_call_id="c1", event=event("ContentPart", type="text", text="Seen.")),
        event(
            "SubagentEvent", task_tool_call_id="c1", event=event("StatusUpdate", token_usage={"output": 7})
        ),
    ]
    write(
        home.path / ".kimi/sessions/0/s/wire.jsonl",
        *({"timestamp": 1770000000.5, "message": e} for e in events),
    )
    library = home.library()
    child = library.session("c1@s")
    assert (child.title, child.parent_id, child.tokens) == ("Survey", "s", Tokens(output=7))
    assert [message.text for message in library.transcript(child).messages([Kind.REPLY])] == ["Seen."]


def test_both_generations_are_found_in_a_copy_of_another_home(home):
    home.add_recording("kimi-1.49.0")
    shutil.move(home.path / ".kimi", home.project("laptop"))
    home.configure('homes = ["~/code/laptop"]')
    assert [session.id for session in home.library().sessions()] == [OLD]


def test_a_subagent_s_title_is_its_task_without_the_git_context(home):
    text = "<git-context>\nBranch: main\n</git-context>\n\nFind the callers."
    message = {"role": "user", "content": text, "origin": {"kind": "system_trigger", "name": "subagent"}}
    wire = home.path / ".kimi-code/sessions/wd_shop/s1/agents/agent-0/wire.jsonl"
    write(wire, {"type": "context.append_message", "message": message})
    assert [session.title for session in home.library().sessions(all=True)] == ["Find the callers."]
