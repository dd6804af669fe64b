import json
import shutil

import pytest

from sessionbrowser.errors import SessionBrowserError, UsageError
from tests.benchmarks.blame import measure
from tests.support.coding import BASE, RETRY, Coder, shop

OLD, NEW = BASE, BASE + RETRY
BY_HAND = "\ndef total(order):\n    net = sum(order.prices)\n    return round(net, 2)\n"


def writers(home, repo, name="app.py"):
    """For each line with a session, its id and turn."""
    lines = home.library().blame(repo.path / name).lines
    return {line.number: (line.author.session.id, line.author.turn) for line in lines if line.author}


def test_a_history_with_known_authors(home):
    counts = measure(home, seed=2, steps=14)
    assert counts["agents"] > 50
    assert counts["right"] >= 0.99 * counts["answered"]
    assert counts["right"] >= 0.9 * counts["agents"]


def test_the_command_gives_each_line_s_commit_session_and_turn(home):
    repo = shop(home)
    first, agent = repo.git("rev-parse", "HEAD"), Coder(home, repo, "codex")
    agent.turn("Add [/retries]", {"app.py": NEW})
    second = repo.commit()
    agent.turn("Log it", {"app.py": NEW + "log_attempts(payments)\n"})
    lines = json.loads(home.run("blame", "app.py", "--json", cwd=repo.path).stdout)
    assert [(line["commit"], line["session_id"], line["client"], line["turn"]) for line in lines[2:]] == [
        (first, None, None, None),
        *[(second, None, None, None)] * 2,
        *[(second, agent.id, "codex", 1)] * 4,
        (None, agent.id, "codex", 2),
    ]
    shown = home.run("blame", "app.py:6", cwd=repo.path).stdout
    assert "def retry(" in shown and "Add [/retries]" in shown and "Log it" not in shown


def test_a_formatter_keeps_the_credit_and_a_person_s_change_ends_it(home):
    repo = shop(home, "app.js", "import a from 'a'\n")
    agent = Coder(home, repo)
    written = "const ids = rows.map(r => r.id)\nsend(url, {retries: 3}, 'post')\n"
    written += "let sum = a + b * c\nwarn('late')\n"
    agent.turn("Send", {"app.js": "import a from 'a'\n" + written})
    repo.write(
        "app.js",
        'import a from "a";\r\nconst ids = rows.map((r) => r.id);\r\nsend(\r\n\turl,\r\n\t{ retries: 3 },\r\n'
        '\t"post",\r\n);\r\nlet sum = (a + b) * c;\r\n// warn("late");\r\n',
    )
    repo.commit()
    assert list(writers(home, repo, "app.js")) == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("changed", ['join(",", ("a"), "it\'s")', 'join(", ", ("a",), "it\'s")'])
def test_a_space_in_a_string_or_a_tuple_s_comma_is_a_change(home, changed):
    repo = shop(home)
    first = Coder(home, repo)
    first.turn("Join", {"app.py": OLD + "join(', ', ('a'), 'it\\'s')\n"})
    repo.commit()
    repo.write("app.py", OLD + 'join(", ", ("a"), "it\'s")\n')
    assert writers(home, repo) == {4: (first.id, 1)}
    repo.commit()
    repo.write("app.py", OLD + changed + "\n")
    assert writers(home, repo) == {}
    repo.git("checkout", "app.py")
    second = Coder(home, repo)
    second.turn("Mend it", {"app.py": OLD + changed + "\n"})
    assert writers(home, repo) == {4: (second.id, 1)}


def test_a_call_s_last_comma_and_the_spaces_in_an_f_string_s_expression_are_layout(home):
    repo = shop(home)
    Coder(home, repo).turn("Send", {"app.py": OLD + 'send(mail,)\nx=f"{total+tax} due"\n'})
    repo.write("app.py", OLD + 'send(mail)\nx = f"{total + tax} due"\n')
    assert list(writers(home, repo)) == [4, 5]


def test_a_line_that_a_person_types_again_is_not_the_agent_s(home):
    repo = shop(home)
    Coder(home, repo).turn("Retry", {"app.py": NEW})
    repo.commit()
    repo.write("app.py", OLD)
    repo.commit()
    repo.write("app.py", OLD + "    for attempt in range(times):\n")
    assert writers(home, repo) == {}


@pytest.mark.parametrize("committed", [True, False])
def test_overwriting_a_file_takes_no_credit_for_what_was_in_it(home, committed):
    repo = shop(home)
    repo.write("app.py", by_hand := OLD + "typed_by_hand = True\n")
    if committed:
        repo.commit()
    agent = Coder(home, repo, "pi")
    agent.scribe.prompt("Rewrite it")
    if not committed:
        agent.scribe.read("app.py", by_hand)
    agent.scribe.edit("app.py", None, by_hand + RETRY)
    repo.write("app.py", by_hand + RETRY)
    assert list(writers(home, repo)) == [7, 8, 9, 10]


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_moving_a_person_s_code_to_another_file_is_not_writing_it(home, client):
    repo = shop(home, text=OLD + BY_HAND)
    agent = Coder(home, repo, client)
    agent.turn("Retry", {"app.py": OLD + BY_HAND + RETRY})
    agent.turn("Split it", {"util.py": BY_HAND + RETRY, "app.py": OLD})
    assert writers(home, repo, "util.py") == dict.fromkeys([7, 8, 9, 10], (agent.id, 2))


def test_nor_is_it_if_the_old_file_is_removed_in_the_shell(home):
    repo = shop(home, text=OLD + BY_HAND)
    agent = Coder(home, repo)
    agent.scribe.prompt("Look")
    agent.scribe.read("app.py", OLD + BY_HAND)
    agent.turn("Split it", {"util.py": BY_HAND + RETRY}, ("rm app.py", (repo.path / "app.py").unlink))
    assert list(writers(home, repo, "util.py")) == [7, 8, 9, 10]


def test_putting_back_a_person_s_uncommitted_lines_is_not_writing_them(home):
    repo = shop(home)
    repo.write("app.py", OLD + BY_HAND)
    agent = Coder(home, repo)
    agent.turn("Tidy up", {"app.py": OLD})
    agent.turn("Put mine back, and retry", {"app.py": OLD + BY_HAND + RETRY})
    assert list(writers(home, repo)) == [10, 11, 12, 13]


def test_a_revert_gives_the_lines_back(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Retry", {"app.py": NEW})
    repo.commit()
    repo.write("app.py", OLD + BY_HAND), repo.commit(), repo.git("revert", "--no-edit", "HEAD")
    assert list(writers(home, repo).values()) == [(agent.id, 1)] * 4


def test_of_two_worktrees_the_one_that_was_merged_gets_the_credit(home):
    repo = shop(home)
    taken, dropped = (Coder(home, repo.worktree(home.path / name, name)) for name in ("one", "two"))
    taken.turn("Retry", {"app.py": NEW})
    dropped.turn("Retry", {"app.py": NEW.replace("call()", "call(attempt)")})
    taken.repo.now = repo.now = dropped.repo.now
    taken.repo.commit()
    repo.git("merge", "--squash", "one")
    repo.commit()
    repo.git("worktree", "remove", taken.repo.path)
    assert set(writers(home, repo).values()) == {(taken.id, 1)}


def test_the_same_file_in_another_project_is_not_this_one(home):
    repo, other = shop(home), shop(home, project="site")
    Coder(home, other).turn("Retry", {"app.py": NEW, "new.py": RETRY})
    repo.now = other.now
    repo.write("app.py", NEW), repo.write("new.py", RETRY), repo.commit()
    assert writers(home, repo) == {}
    shutil.rmtree(other.path)
    shutil.rmtree(home.environment().cache_dir)
    assert writers(home, repo, "new.py") == {}


@pytest.mark.parametrize("commit_first", [True, False])
def test_a_rename_that_git_has_not_seen(home, commit_first):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Retry", {"retry.py": RETRY})
    if commit_first:
        repo.commit()
    (repo.path / "retry.py").rename(repo.path / "-again é.py")
    if not commit_first:
        repo.commit()
    assert list(writers(home, repo, "-again é.py").values()) == [(agent.id, 1)] * 4


def test_what_cannot_be_blamed_says_why(home):
    repo = shop(home)
    repo.write("logo.png", "\x89PNG\0")
    (home.path / "loose.py").write_text("x = 1\n")
    for file, lines, why in [
        (repo.path / "logo.png", None, "binary file"),
        (repo.path / "nothing.py", None, "There is no file"),
        (repo.path, None, "is not a file"),
        (home.path / "loose.py", None, "not in a git repository"),
        (repo.path / "app.py", "90,99", "has only 3"),
    ]:
        with pytest.raises(SessionBrowserError, match=why):
            home.library().blame(file, lines)
    with pytest.raises(UsageError, match="not a range"):
        home.library().blame(repo.path / "app.py", "3,1")
    no_git = home.run("blame", "app.py", cwd=repo.path, variables={"PATH": str(home.path)})
    assert (no_git.returncode, "git is not installed" in no_git.stderr) == (1, True)


def test_a_shallow_clone_is_named(home):
    repo = shop(home)
    repo.write("app.py", NEW), repo.commit()
    repo.git("clone", "-q", "--depth", "1", repo.path.as_uri(), home.path / "shallow")
    assert "shallow clone" in home.library().blame(home.path / "shallow" / "app.py").note
    lacking = home.run("list", "--commit", repo.git("rev-parse", "HEAD~"), cwd=home.path / "shallow")
    assert "~/shallow is a shallow clone" in lacking.stderr
