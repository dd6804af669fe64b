import json
import subprocess
import sys

import pytest

from sessionbrowser import __version__
from sessionbrowser.cli.program import run
from tests.support.recordings import CHECKOUT

SESSION_FIELDS = """id client title project branch agent models parent_id relation created updated
    user_prompts messages tool_calls tokens cost_usd files_changed tags archived path"""
HOSTILE = "[bold]x[/] [/login] \x1b[31mred\x1b]0;owned\x07 \x9b2J \u202e :smile: <script>"


def answer(home, *arguments):
    done = home.run(*arguments, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_version(home):
    assert home.run("--version").stdout == f"sessionbrowser {__version__}\n"


def test_list_with_a_query_says_what_to_type(home):
    hidden, _ = home.add_session("Old"), home.add_session("New")
    home.run("hide", hidden.id)
    done = home.run("list", "is:hidden", "turns:<5")
    assert done.returncode == 2 and "Run: sessionbrowser search is:hidden 'turns:<5'" in done.stderr
    assert [hit["session"]["id"] for hit in answer(home, "search", "is:hidden", "turns:<5")] == [hidden.id]


def test_list_is_newest_first_and_hides_subagents_unless_asked(home):
    older, newer = home.add_session("Older"), home.add_session("Newer", client="codex")
    helper = older.subagent("Look around", "Find it", "Found it")
    listed = answer(home, "list")
    assert [session["id"] for session in listed] == [newer.id, older.id]
    assert set(listed[0]) >= set(SESSION_FIELDS.split())
    assert listed[0]["updated"].endswith("+00:00")
    assert helper.id in [session["id"] for session in answer(home, "list", "--all")]
    assert len(answer(home, "list", "--limit", "1")) == 1


def test_an_empty_result_is_no_failure(home):
    assert answer(home, "list") == answer(home, "search", "anything") == []
    assert "doctor" in home.run("list").stderr


def test_search_takes_a_negated_word_as_part_of_the_query(home):
    wanted, _ = home.add_session("cache hit"), home.add_session("cache honey")
    for words in (["cache", "-honey"], ["-honey cache"], ["cache -honey"]):
        (hit,) = answer(home, "search", *words)
        assert hit["session"]["id"] == wanted.id
    assert hit["matches"][0] == {"turn": 1, "kind": "title", "snippet": "cache hit"}


def test_show_pages_through_one_type_of_message(home):
    scribe = home.add_session("First")
    scribe.prompt("Second")
    scribe.shell("make", "no rule", failed=True)
    shown = answer(home, "show", scribe.id[:6], "--type", "user", "--offset", "1", "--limit", "1")
    assert [(m["turn"], m["role"], m["text"], m["tool"]) for m in shown["messages"]] == [
        (2, "user", "Second", None)
    ]
    (call,) = answer(home, "show", f"claude-code:{scribe.id}", "--type", "tool")["messages"]
    assert (call["tool"]["name"], call["tool"]["failed"]) == ("Bash", True)
    assert "no rule" in home.run("show", scribe.id, "--full").stdout


@pytest.mark.parametrize("command", [["list"], ["search", "login"], ["show", "ID"], ["show", "ID", "--json"]])
def test_transcript_text_stays_text(home, command):
    scribe = home.add_session(HOSTILE, HOSTILE)
    printed = home.run(*(scribe.id if word == "ID" else word for word in command)).stdout
    assert "[bold]x[/] [/login]" in printed
    assert ":smile: <script>" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["show", "nothing"], 1, "Session not found: nothing"),
        (["list", "--from", "soon"], 2, "'soon' is not a date"),
        (["list", "--limit", "-1"], 2, "--limit"),
        (["search", "x", "--jsno"], 2, "No such option"),
        (["nonsense"], 2, "No such command"),
        ([], 1, "needs a terminal"),
    ],
)
def test_a_failure_has_a_status_and_a_cause(home, arguments, status, message):
    done = home.run(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_an_id_that_fits_several_sessions_names_them(home):
    first, second = (home.add_session("Hello", client="opencode") for _ in range(2))
    done = home.run("show", "ses_")
    assert done.returncode == 1
    assert first.id in done.stderr
    assert second.id in done.stderr


def test_bad_settings_name_the_file_and_the_field(home):
    home.configure("[clients.codex]\nroots = 3\n")
    done = home.run("list")
    assert done.returncode == 1
    assert "config.toml: clients.codex.roots must be a list of strings" in done.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_ends_the_command_quietly(home, options):
    scribe = home.add_session("Hello", "line\n" * 100_000)
    command = [sys.executable, "-m", "sessionbrowser", "show", scribe.id, *options]
    variables = home.variables | {"PYTHONPATH": str(CHECKOUT)}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_doctor_names_file_line_and_cause_but_no_text(home):
    scribe = home.add_session("A private matter")
    line = len(scribe.path.read_bytes().splitlines()) + 1
    with scribe.path.open("a") as file:
        file.write('{"private matter, cut sho\n{"type": "hologram", "text": "private matter"}\n')
    report = answer(home, "doctor")
    (store,) = [store for store in report["stores"] if store["sessions"]]
    assert (store["client"], store["root"]) == ("claude-code", str(home.path / ".claude"))
    assert store["problems"] == [{"path": str(scribe.path), "line": line, "cause": "not valid JSON"}]
    (unknown,) = store["unknown_records"]
    assert (unknown["type"], unknown["count"], unknown["version"][:2]) == ("hologram", 1, "2.")
    assert report["index"]["bytes"] > 0
    printed = home.run("doctor").stdout
    assert f".jsonl:{line}: not valid JSON" in printed
    assert "private" not in printed + json.dumps(report)


def test_the_shell_completes_commands_and_ids_with_titles(home):
    def offered(line):
        variables = {"_SESSIONBROWSER_COMPLETE": "zsh_complete", "COMP_WORDS": f"sessionbrowser {line}"}
        return home.run(variables=variables | {"COMP_CWORD": str(line.count(" ") + 1)}).stdout.splitlines()

    scribe = home.add_session("Fix the login")
    home.library().add_tags(scribe.id, ["urgent"])
    assert offered("sea")[1] == "search"
    assert offered(f"show {scribe.id[:3]}")[1:] == [scribe.id, "Fix the login"]
    assert offered(f"--resume {scribe.id[:3]}")[1:] == [scribe.id, "Fix the login"]
    assert offered("show claude-code:")[1].endswith(f":{scribe.id}")
    assert offered("list --tag u")[1] == "urgent"
    assert offered("list --model cl")[1] == home.library().session(scribe.id).models[0]
    assert offered("list --project co")[0] == "file"


def test_bash_is_given_quoted_words(home):
    home.library().add_tags(home.add_session("Fix the login").id, ["needs $(review)"])
    variables = {"_SESSIONBROWSER_COMPLETE": "bash_complete", "COMP_WORDS": "sessionbrowser list --tag n"}
    assert home.run(variables=variables | {"COMP_CWORD": "3"}).stdout == "plain,'needs $(review)'\n"


def test_the_help_cuts_no_summary_short_and_a_mistyped_command_gets_a_hint(home):
    assert "..." not in home.run("--help").stdout.partition("Commands:")[2]
    done = home.run("serch", "login")
    assert done.returncode == 2 and "Did you mean 'search'?" in done.stderr


def test_a_fault_of_our_own_is_one_line_unless_its_traceback_is_asked_for(monkeypatch, capsys):
    monkeypatch.setattr("sessionbrowser.Library.sessions", lambda *_, **__: 1 / 0)
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    monkeypatch.setattr(sys, "argv", ["sessionbrowser", "list"])
    with pytest.raises(SystemExit, match="1"):
        run()
    (line,) = capsys.readouterr().err.splitlines()
    assert "ZeroDivisionError" in line
    monkeypatch.setenv("SESSIONBROWSER_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run()
