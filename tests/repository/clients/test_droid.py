"""What the recording does not show. These shapes come from Droid 0.215's code and from public files."""

import json

from sessionbrowser.model import Kind, Todo, Tokens


def write(home, id, header, *records, usage=None):
    folder = home.path / ".factory" / "sessions"
    folder.mkdir(parents=True, exist_ok=True)
    lines = [{"type": "session_start", "id": id, "title": "New Session", **header}, *records]
    (folder / f"{id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / f"{id}.settings.json").write_text(json.dumps({"model": "gpt-5", "tokenUsage": usage}))


def said(role, *blocks):
    content = [{"type": "text", "text": block} if type(block) is str else block for block in blocks]
    return {
        "type": "message",
        "timestamp": "2026-03-02T09:00:00Z",
        "message": {"role": role, "content": content},
    }


def call(name, **input):
    return {"type": "tool_use", "id": name, "name": name, "input": input}


def result(name, text):
    return {"type": "tool_result", "tool_use_id": name, "content": text}


def test_an_early_session_names_its_folder_only_in_a_reminder(home):
    write(home, "early", {}, said("user", "<system-reminder>\n% pwd\n/code/shop\n</system-reminder>\nFix it"))
    session = home.library().session("early")
    assert (session.project, session.title, session.user_prompts) == ("/code/shop", "Fix it", 1)
    assert session.tokens is None


def test_a_compacted_session_does_not_count_what_it_inherited(home):
    write(home, "old", {}, said("user", "Fix it"), usage={"inputTokens": 100, "outputTokens": 10})
    summary = {"type": "compaction_state", "summaryText": "It was fixed."}
    usage = {"inputTokens": 130, "outputTokens": 19, "thinkingTokens": 0}
    write(home, "new", {"parent": "old"}, summary, said("user", "Go on"), usage=usage)
    session = home.library().session("new")
    assert (session.relation, session.tokens) == ("continuation", Tokens(30, 9))


def test_patches_todos_and_subagents(home):
    patch = "*** Begin Patch\n*** Add File: /code/a.py\n+x = 1\n*** End Patch"
    calls = call("ApplyPatch", input=patch), call("TodoWrite", todos="1. [in_progress] Test"), call("Task")
    results = result("ApplyPatch", "ok"), result("TodoWrite", "ok"), result("Task", "session_id: sub\nDone")
    write(
        home, "main", {"cwd": "/code"}, said("user", "Go"), said("assistant", *calls), said("user", *results)
    )
    write(home, "sub", {"callingSessionId": "main"}, said("user", "Look around"))
    library = home.library()
    transcript = library.transcript("main")
    assert library.session("main").files_changed == ["a.py"]
    assert list(transcript.todos) == [Todo("Test", "in_progress")]
    assert list(transcript.messages([Kind.TOOL]))[-1].tool.child_id == "sub"
    assert (library.session("sub").relation, library.session("sub").user_prompts) == ("subagent", 0)
