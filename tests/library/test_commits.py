import json

import pytest

from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.model.search import Filters
from tests.support.coding import BASE, RETRY, Coder, shop


def listed(home, agent):
    return [(each.commit.subject, each.how, each.turns) for each in home.library().commits(agent.id).commits]


def committing(repo, command, *arguments):
    return command, lambda: repo.git("commit", "-a", *arguments)


@pytest.mark.parametrize(
    ("command", "quiet"),
    [
        ("git commit -am 'Add retries'", False),
        ("git add . && git commit -q -m 'Add retries' && git status", True),
        ("git commit -qm \"$(cat <<'EOF'\nAdd retries\n\nThey're needed.\nEOF\n)\"", True),
        ("git commit -q -F message.txt", True),
    ],
)
def test_a_commit_that_the_session_ran_is_made_even_after_a_rebase(home, command, quiet):
    repo = shop(home)
    repo.git("switch", "-qc", "topic")
    agent = Coder(home, repo, "codex")
    agent.turn("Retry", {"app.py": BASE + RETRY})
    agent.turn("Commit", {}, committing(repo, command, "-m", "Add retries", *["-q"] * quiet))
    before = repo.git("rev-parse", "HEAD")
    assert listed(home, agent) == [("Add retries", "made", [1, 2])]
    repo.git("switch", "-q", "main"), repo.write("other.py", "x = 1\n"), repo.commit("Other")
    repo.git("rebase", "-q", "main", "topic")
    assert [each.commit.hash for each in home.library().commits(agent.id).commits] == [
        repo.git("rev-parse", "topic")
    ]
    assert [each.id for each in home.library().sessions(Filters(commit=before[:7]))] == [agent.id]


def test_a_person_s_later_commit_contains_its_lines_but_a_rename_or_reformat_does_not(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn(
        "Retry",
        {"app.py": BASE + RETRY},
        ("git log --oneline; echo 'git commit -m Mine'", "[main 1234567] x"),
    )
    mine = repo.commit("Mine")
    repo.git("mv", "app.py", "main.py"), repo.commit("Rename")
    repo.write("main.py", BASE + RETRY.replace("    ", "\t")), repo.commit("Tabs")
    repo.write("main.py", repo.read("main.py").replace("times=3", "times=5")), repo.commit("Five")
    [commit] = json.loads(home.run("commits", agent.id, "--json").stdout)
    assert (commit["commit"], commit["subject"], commit["how"], commit["turns"]) == (
        mine,
        "Mine",
        "contains",
        [1],
    )
    library = home.library()
    assert library.info(agent.id).git.share_in_head == "3 of 4 lines (75%)"
    assert [hit.session.id for hit in library.search(f"commit:{mine.upper()}")] == [agent.id]
    assert library.sessions(Filters(commit=repo.git("rev-parse", "HEAD~"))) == []


def test_a_fork_has_none_of_its_original_s_commits_and_a_parent_has_its_subagent_s(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Retry", {"app.py": BASE + RETRY}, committing(repo, "git commit -am Retry", "-m", "Retry"))
    fork = agent.scribe.fork()
    fork.prompt("And then?")
    agent.scribe.prompt("Delegate")
    helper = agent.scribe.subagent("Notes", "Write notes", "Done")
    helper.edit("notes.md", None, notes := "Retries are bounded.\nThey stop after three.\n")
    repo.write("notes.md", notes)
    repo.now = helper.now
    hash = repo.commit("Notes")
    assert listed(home, agent) == [("Retry", "made", [1]), ("Notes", "contains", [2])]
    assert listed(home, fork) == []
    assert {each.id for each in home.library().sessions(Filters(commit=hash), all=True)} == {
        agent.id,
        helper.id,
    }


def test_only_pull_requests_that_it_opened_are_its_own(home):
    agent, url = Coder(home, shop(home)), "https://github.com/acme/shop/pull/"
    agent.turn("Open it", {}, ("gh pr view 3", f"{url}3"), ("gh pr create --fill", f"{url}7\n"))
    assert home.library().info(agent.id).to_json()["pull_requests"] == [f"{url}7"]


def test_an_unknown_hash_says_so(home):
    Coder(home, shop(home)).turn("Hello")
    with pytest.raises(NotFoundError, match="Commit not found: abcdef12"):
        home.library().sessions(Filters(commit="abcdef12"))
    with pytest.raises(UsageError, match="not a commit's hash"):
        home.library().sessions(Filters(commit="--output=x"))


def test_overwriting_an_old_file_counts_only_the_new_lines(home):
    repo = shop(home)
    repo.now += 30 * 86_400
    agent = Coder(home, repo, "pi")
    agent.scribe.prompt("Rewrite it")
    agent.scribe.edit("app.py", None, BASE + RETRY)
    repo.write("app.py", BASE + RETRY), repo.commit("Retry")
    assert listed(home, agent) == [("Retry", "contains", [1])]
    assert home.library().commits(agent.id).share_in_head == "4 of 4 lines (100%)"


@pytest.mark.parametrize("way", ["here-document", "renamed", "short"])
def test_blame_and_both_directions_agree_on_a_new_file(home, way):
    repo = shop(home)
    agent = Coder(home, repo, "codex")
    if way == "here-document":
        agent.turn("Add", {}, (f"cat > new.py <<'EOF'\n{RETRY}EOF", lambda: repo.write("new.py", RETRY)))
    elif way == "renamed":
        agent.turn("Add", {"draft.py": RETRY})
        (repo.path / "draft.py").rename(repo.path / "new.py")
    else:
        agent.turn("Add", {"new.py": "n = 4\n"})
    hash = repo.commit("New")
    assert home.library().blame(repo.path / "new.py").lines[-1].author.session.id == agent.id
    assert listed(home, agent) == [("New", "contains", [1])]
    assert [each.id for each in home.library().sessions(Filters(commit=hash))] == [agent.id]


def test_a_merge_contains_only_what_was_written_to_resolve_it(home):
    repo = shop(home)
    repo.git("switch", "-qc", "topic"), repo.write("app.py", BASE + "limit = 1\n"), repo.commit()
    repo.git("switch", "main"), repo.write("app.py", BASE + "pause = 2\n"), repo.commit()
    repo.git("merge", "topic", check=False)
    agent = Coder(home, repo)
    agent.turn("Resolve", {"app.py": BASE + "pause = 2\nlimit = 1\nboth = combine(limit, pause)\n"})
    hash = repo.commit("Merge")
    assert listed(home, agent) == [("Merge", "contains", [1])]
    assert home.library().commits(agent.id).share_in_head == "1 of 1 line (100%)"
    assert [each.id for each in home.library().sessions(Filters(commit=hash))] == [agent.id]


def test_a_commit_in_a_submodule_is_found(home):
    inner, repo = shop(home, project="lib"), shop(home)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.path, "lib")
    agent = Coder(home, repo)
    agent.turn("Retry", {"lib/app.py": BASE + RETRY})
    inner.path, inner.now = repo.path / "lib", repo.now
    assert [each.id for each in home.library().sessions(Filters(commit=inner.commit()[:7]))] == [agent.id]
