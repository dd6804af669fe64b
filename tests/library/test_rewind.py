import json
import sqlite3

import pytest

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model.search import Filters
from tests.support.coding import BASE, RETRY, Coder, shop
from tests.support.home import CLIENTS
from tests.support.repo import Repo

TWICE, FIVE = (BASE + RETRY.replace("3", count) for count in "25")


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


def rewound(home, agent, at):
    child = home.library().fork(agent.id, at=at, to="pi", worktree=str(home.path / f"at-{at}"))
    return files(home.path / f"at-{at}"), " ".join(map(str, child.notes))


@pytest.mark.parametrize("client", CLIENTS)
def test_the_worktree_has_the_files_of_that_turn_on_the_commit_of_that_time(home, client):
    repo = shop(home)
    agent = Coder(home, repo, client)
    agent.turn("Retry", {"app.py": BASE + RETRY})
    repo.write("app.py", BASE + RETRY + "by_hand()\n")
    commit = repo.commit("Between turns")
    agent.turn("Twice", {"app.py": TWICE + "by_hand()\n", "docs/new.md": "New\n"})
    agent.turn("Five", {"app.py": FIVE, "later.md": "Later\n"})
    repo.commit("Afterwards"), repo.write("app.py", "dirty\n")
    before = files(repo.path), (repo.path / ".git/index").read_bytes(), repo.git("for-each-ref")
    assert rewound(home, agent, 1)[0] == {"app.py": BASE + RETRY}
    assert rewound(home, agent, 2)[0] == {"app.py": TWICE + "by_hand()\n", "docs/new.md": "New\n"}
    assert Repo(home.path / "at-2", init=False).git("rev-parse", "HEAD") == commit
    assert (files(repo.path), (repo.path / ".git/index").read_bytes(), repo.git("for-each-ref")) == before


def test_the_fork_resumes_there_and_a_folder_in_use_is_refused(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Tidy", {"app.py": TWICE}, ("rm old.txt /tmp/scratch && ls > /dev/null", ""))
    agent.turn("More", {}, ("sed -i s/a/b/ app.py", ""))
    done = home.run("fork", agent.id, "--at", "1", "--worktree", "try", "--json")
    assert json.loads(done.stdout)["cwd"] == str(home.path / "try")
    assert "rm old.txt" in done.stderr and "sed" not in done.stderr and "ls" not in done.stderr.split()
    for path in (home.path / "try", repo.path, repo.path / "app.py", repo.path / ".git" / "inside"):
        with pytest.raises(SessionBrowserError, match="is in use"):
            home.library().fork(agent.id, worktree=str(path))
    assert len(home.library().sessions()) == 2


def test_nothing_that_the_repository_configures_is_run(home):
    repo = shop(home)
    repo.write(".gitattributes", "* filter=a=b diff=x\n"), repo.commit()
    agent = Coder(home, repo)
    agent.turn("Retry", {"app.py": TWICE})
    hash = repo.commit()
    agent.turn("Five", {"app.py": FIVE})
    trap = str(home.add_program("trap", f"open({str(home.path / 'ran')!r}, 'w')"))
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command gpg.program".split()
    for key in (*keys, *(f"filter.a=b.{step}" for step in ("clean", "smudge", "process"))):
        repo.git("config", key, trap)
    repo.git("config", "log.showSignature", "true"), repo.git("config", "blame.ignoreRevsFile", "missing")
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (repo.path / ".git/hooks").mkdir(exist_ok=True)
        (repo.path / ".git/hooks" / hook).symlink_to(trap)
    library = home.library()
    assert library.blame(repo.path / "app.py").turns()
    assert library.commits(agent.id).commits and library.sessions(Filters(commit=hash))
    found, notes = rewound(home, agent, 2)
    assert found["app.py"] == FIVE and "No git filter was run (a=b)" in notes
    assert not (home.path / "ran").exists()


def test_no_edit_is_written_outside_the_worktree(home):
    repo = shop(home)
    (home.path / "outside").mkdir()
    (repo.path / "link").symlink_to(home.path / "outside")
    repo.commit(), (repo.path / "link").unlink()
    agent = Coder(home, repo)
    agent.scribe.prompt("Write")
    for path in ("link/file.txt", "../../outside/other.txt", ".git/config", ".git"):
        agent.scribe.edit(path, None, "text\n")
    found, notes = rewound(home, agent, 1)
    assert found == {"app.py": BASE} and "link/file.txt" in notes
    assert not any((home.path / "outside").iterdir())
    assert Repo(home.path / "at-1", init=False).git("rev-parse", "HEAD") == repo.git("rev-parse", "HEAD")


def test_claude_code_s_own_copy_has_what_a_command_did(home):
    agent = Coder(home, shop(home))
    agent.turn("Retry", {"app.py": TWICE}, ("sed -i s/2/5/ app.py", ""))
    agent.scribe.prompt("Next")
    prompt = json.loads(agent.scribe.path.read_text().splitlines()[-1])["uuid"]
    backups = {"app.py": {"backupFileName": "abc@v2"}}
    agent.scribe.append(
        {"type": "file-history-snapshot", "snapshot": {"messageId": prompt, "trackedFileBackups": backups}}
    )
    (folder := home.path / ".claude/file-history" / agent.id).mkdir(parents=True)
    (folder / "abc@v2").write_text(FIVE)
    assert rewound(home, agent, 1)[0] == {"app.py": FIVE}


def test_opencode_s_own_tree_has_everything(home):
    repo = shop(home)
    repo.write("old.txt", "old\n"), repo.commit()
    agent = Coder(home, repo, "opencode")
    agent.turn("Retry", {"app.py": TWICE}, ("rm old.txt && ./generate", ""))
    (repo.path / "old.txt").unlink(), repo.write("made.txt", "made\n")
    data = home.path / ".local/share/opencode"
    repo.git("init", "-q", "--bare", store := data / "snapshot/project/worktree")
    own = (f"--git-dir={store}", f"--work-tree={repo.path}")
    repo.git(*own, "add", "-A")
    with sqlite3.connect(data / "opencode.db") as database:
        tree = repo.git(*own, "write-tree")
        sql = "UPDATE part SET data = json_set(data, '$.snapshot', ?) WHERE instr(data, 'step-finish')"
        database.execute(sql, (tree,))
    database.close()
    found, notes = rewound(home, agent, 1)
    assert found == {"app.py": TWICE, "made.txt": "made\n"} and "Cannot rebuild" not in notes


def test_work_that_was_left_on_another_branch_stays_there(home):
    repo = shop(home)
    repo.git("switch", "-qc", "topic")
    agent = Coder(home, repo)
    agent.turn(
        "Retry", {"app.py": TWICE}, ("git commit -qam Retry", lambda: repo.git("commit", "-qam", "Retry"))
    )
    agent.turn("Back", {"notes.md": "Notes\n"}, ("git switch main", lambda: repo.git("switch", "-q", "main")))
    assert rewound(home, agent, 1)[0] == {"app.py": TWICE}
    assert rewound(home, agent, 2)[0] == {"app.py": BASE, "notes.md": "Notes\n"}


@pytest.mark.parametrize("recorded", ["\n", "\r\n"])
@pytest.mark.parametrize("attributes", ["* text eol=crlf\n", "* -text\n"])
def test_a_file_has_the_line_endings_that_git_checks_out(home, attributes, recorded):
    repo = shop(home, ".gitattributes", attributes)
    repo.write("run.bat", "@echo off\r\n"), repo.commit()
    agent = Coder(home, repo, "codex")
    agent.turn("Call it")
    agent.scribe.edit("run.bat", f"@echo off{recorded}", f"@echo off{recorded}call it{recorded}")
    assert rewound(home, agent, 1)[0]["run.bat"] == "@echo off\r\ncall it\r\n"


def test_what_other_sessions_had_left_uncommitted_is_named(home):
    repo = shop(home)
    Coder(home, repo).turn("Earlier", {"committed.py": "a = 1\n"})
    repo.commit()
    Coder(home, repo, "codex").turn("A helper", {"lib.py": "b = 2\n"})
    agent = Coder(home, repo)
    agent.turn("Use it", {"app.py": "import lib\n"})
    Coder(home, repo).turn("Afterwards", {"later.py": "c = 3\n"})
    assert "other sessions' uncommitted edits to lib.py." in rewound(home, agent, 1)[1]


@pytest.mark.parametrize("client", ["claude-code", "codex", "pi"])
@pytest.mark.parametrize("folder", ["beside", "code/shop/.worktrees/inside"])
def test_a_fork_s_inherited_edits_are_to_its_own_worktree(home, client, folder):
    repo = shop(home)
    agent = Coder(home, repo, client)
    agent.turn("Retry", {"app.py": TWICE, "docs/new.md": "New\n"})
    library, source = home.library(), agent.id
    for name in (folder, "again"):
        source = library.fork(source, worktree=str(home.path / name)).id
        assert list(library.session(source).files_changed) == ["app.py", "docs/new.md"]
        assert library.diff(source).patch == library.diff(agent.id).patch
        assert files(home.path / name)["app.py"] == TWICE


def test_a_fork_s_own_edit_to_the_old_checkout_stays_outside_its_project(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Retry", {"app.py": TWICE})
    library = home.library()
    fork = library.session(library.fork(agent.id, worktree=str(home.path / "beside")).id)
    stray = Coder(home, Repo(repo.path, fork.created, init=False))
    stray.turn("Five", {"app.py": FIVE})
    last = library.transcript(fork)[-1].id
    records = stray.scribe.path.read_text(encoding="utf-8").replace(stray.id, fork.id)
    with open(fork.path, "a", encoding="utf-8") as file:
        file.write(records.replace('"parentUuid":null', f'"parentUuid":"{last}"'))
    stray.scribe.path.unlink()
    assert set(library.session(fork.id).files_changed) == {"app.py", (repo.path / "app.py").as_posix()}
    assert sorted(file.outside_project for file in library.diff(fork.id).files) == [False, True]
