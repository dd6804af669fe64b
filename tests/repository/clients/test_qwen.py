"""What Qwen Code's recordings do not show."""

import json
import shutil

from sessionbrowser.model import Kind


def said(uuid, role, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"uuid": uuid, "type": role, "message": {"parts": parts}} | fields


def system(uuid, subtype, parent=None, **payload):
    return {
        "uuid": uuid,
        "parentUuid": parent,
        "type": "system",
        "subtype": subtype,
        "systemPayload": payload,
    }


def write(home, *records):
    (folder := home.path / ".qwen/projects/-code-shop/chats").mkdir(parents=True)
    (folder / "s1.jsonl").write_text(
        "".join(json.dumps(each | {"cwd": "/code/shop"}) + "\n" for each in records)
    )
    (folder / "s1.ledger.jsonl").write_text('{"entry": 1}\n')


def test_rewound_turns_commands_and_injected_text(home):
    usage = {
        "promptTokenCount": 10,
        "candidatesTokenCount": 5,
        "thoughtsTokenCount": 2,
        "totalTokenCount": 17,
    }
    write(
        home,
        said(
            "a",
            "user",
            "<system-reminder>Plan.</system-reminder>",
            "Fix @a.py",
            "\n--- Content from referenced files ---",
            "x",
        ),
        said("b", "assistant", "Fixed."),
        said("c", "user", "Undo that"),
        said("d", "assistant", "Undone.", usageMetadata=usage),
        system("e", "rewind", "b"),
        system("f", "slash_command", phase="invocation", rawCommand="/review", sentToModel=True),
        said("g", "user", "You are a reviewer."),
        said("h", "user", "A task ended.", subtype="notification"),
        system("i", "custom_title", customTitle="Mine"),
    )
    with home.library() as library:
        (session,) = library.sessions(all=True)
        shown = library.transcript(session).messages([Kind.PROMPT, Kind.COMMAND, Kind.REPLY])
        assert [message.text for message in shown] == ["Fix @a.py", "Fixed.", "/review"]
        assert (session.title, session.tokens.output, session.tokens.reasoning) == ("Mine", 5, 2)


def test_a_shortened_copy_of_a_file_is_not_taken_for_its_text(home):
    arguments = {"file_path": "/code/shop/a.py", "old_string": "one\n", "new_string": "two\n"}
    display = {"originalContent": "cut…", "newContent": "cut too…", "truncatedForSession": True}
    response = {"functionResponse": {"id": "c", "name": "edit", "response": {"output": "Updated."}}}
    write(
        home,
        said("a", "assistant", {"functionCall": {"id": "c", "name": "edit", "args": arguments}}),
        said("b", "tool_result", response, toolCallResult={"resultDisplay": display}),
    )
    patch = home.run("diff", "s1").stdout
    assert "-one\n+two\n" in patch and "cut" not in patch


def test_a_subagent_s_usage_outlasts_its_transcript(home):
    home.add_recording("qwen-0.24.4")
    with home.library() as library:
        total = sum(session.tokens.total for session in library.sessions(all=True))
        shutil.rmtree(next(home.path.glob(".qwen/projects/*/subagents")))
        assert [session.tokens.total for session in library.sessions(all=True)] == [total]


def test_a_provider_that_reports_no_usage_is_not_free(home):
    write(home, said("1", "user", "Hello"), said("2", "assistant", "Hello.", model="local"))
    session = home.library().session("s1")
    assert (session.tokens, session.cost_usd) == (None, None)
