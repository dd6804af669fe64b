import json

import pytest
from click.testing import CliRunner

from sessionbrowser.cli.program import program


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(program, arguments, catch_exceptions=False)


def test_tags_titles_pins_and_links(home, run):
    id = home.add_session("Fix the login").id
    assert run("tag", "add", id[:8], "--", "待复习", "-x", "bug").stdout == "Tags: 待复习, -x, bug\n"
    run("tag", "remove", id, "bug")
    assert json.loads(run("tag", "list", id, "--json").stdout) == ["待复习", "-x"]
    assert run("tag", "list").stdout == "-x\n待复习\n"
    assert run("rename", id, "[/b] \x1b[31m$(new)").stdout == "The title is now: [/b] $(new)\n"
    assert json.loads(run("pin", id, "--json").stdout)[0]["pinned"]
    assert run("unpin", id).stdout.startswith("Unpinned")
    assert "~/code/shop/.rolebox/state/session-links.json" in run("link", "add", "T-1", id).stdout
    (link,) = json.loads(run("link", "list", "--task", "T-1", "--json").stdout)
    assert list(link) == ["taskId", "sessionId", "createdAt"] and "T-1" in run("info", id).stdout
    assert run("link", "remove", "T-1", id).stdout == "Removed 1 link.\n"


def test_a_second_id_is_a_session_to_tag_and_a_short_word_stays_a_tag(home, run):
    one, two = (home.add_session(title).id for title in ("One", "Two"))
    run("tag", "add", one, two[:8], "word", two[:4])
    assert [home.library().tags(id) for id in (one, two)] == [["word", two[:4]]] * 2
    run("tag", "remove", one[:4], two[:5], "word")
    assert home.library().tags() == [two[:4]]
    assert home.run("tag", "add", one, two).returncode == 2
    assert [each.id for each in home.library().notes.sessions_and_tags(two, [one[:5], "word"])[0]] == [
        two,
        one,
    ]
    mistyped = home.run("tag", "add", one, "00000000" + two[8:], "word")
    assert "not found" in mistyped.stderr and home.library().tags() == [two[:4]]


def test_a_long_tag_is_a_failure_of_one_line(home):
    done = home.run("tag", "add", home.add_session("Fix the login").id, "x" * 101)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "at most 100 characters" in done.stderr


def test_keep_restore_and_forget(home, run):
    scribe = home.add_session("Fix the login", client="gemini")
    home.configure("keep.size_limit_mb = 0.0001")
    kept = run("keep")
    assert "Kept 1 session" in kept.stdout and "over the limit of 100 B" in kept.stderr
    scribe.path.unlink()
    assert json.loads(run("keep", "--status", "--json").stdout)["only_copies"] == 1
    assert "gemini (kept)" in run("doctor").stdout and "(kept)" in run("list").stdout
    assert "nothing was restored" in run("resume", scribe.id, "--print").stderr and not scribe.path.exists()
    assert f"sessionbrowser resume gemini:{scribe.id}" in run("restore", scribe.id).stderr
    assert "stays listed while Gemini CLI has it" in run("forget", scribe.id).stdout
    home.keep_by_default()
    assert "are not kept automatically" in run("keep", "--no-automatic").stdout
    assert "are kept automatically" in run("keep", "--automatic").stdout


def test_the_client_finds_a_kept_session_when_it_starts(home):
    scribe = home.add_session("Fix the login")
    home.add_program("claude", f"print(open({str(scribe.path)!r}).read(), end='')")
    text = scribe.path.read_text()
    home.library().keep()
    scribe.path.unlink()
    assert home.run("resume", scribe.id).stdout == text
