"""Two homes, and the recipe of docs/guide.md between them."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.errors import ConfigError, UserDataError
from sessionbrowser.model.search import Filters
from tests.support.home import START, FakeHome
from tests.support.recordings import CHECKOUT
from tests.support.repo import Repo

RSYNC = shutil.which("rsync")
PAGE = (CHECKOUT / "docs/guide.md").read_text(encoding="utf-8")
SETTINGS, RECIPE = re.search(
    r"```toml\n(.*?)```\s*```sh\n(.*?)sessionbrowser merge", PAGE, re.DOTALL
).groups()


@pytest.fixture
def laptop(home):
    laptop = FakeHome(home.path.with_name("laptop"))
    home.configure(SETTINGS.replace("/Users/me/src", str(laptop.path / "code")))
    laptop.configure(SETTINGS.replace("/Users/me/src", str(home.path / "code")))
    return laptop


def sync(source, target):
    """The whole home, where the recipe is not what is tested."""
    ignore = shutil.ignore_patterns("sync", ".cache", "code")
    shutil.copytree(source.path, target.path / "sync/laptop", dirs_exist_ok=True, ignore=ignore)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(not RSYNC, reason="rsync is not installed")
def test_the_recipe(home, laptop):
    repo = Repo(laptop.project("shop"))
    repo.write("cart.py", "one\n")
    repo.commit()
    repo.worktree(laptop.path / "code/hotfix", "fix")
    there = laptop.add_session("Mend the cart", seed="a")
    there.edit("cart.py", "one\n", "two\n")
    laptop.add_session("In a worktree", client="codex", project="hotfix", seed="b")
    laptop.library().add_tags(there.id, ["billing"])
    home.add_session("At the desk", start=START)

    script = RECIPE.replace("laptop:", f"{laptop.path}/").replace("rsync", RSYNC)
    subprocess.run(
        ["/bin/sh", "-ec", script], env={"HOME": str(home.path), "PATH": "/usr/bin:/bin"}, check=True
    )
    shutil.rmtree(laptop.path)
    assert home.run("merge").stdout == "laptop: 1 session changed.\n"

    library, shop = home.library(), str(home.project("shop"))
    listed = {s.title: (s.project_label, s.tags) for s in library.sessions(Filters(project=shop))}
    assert listed == {
        "At the desk": ("shop", []),
        "Mend the cart": ("laptop:shop", ["billing"]),
        "In a worktree": ("laptop:shop", []),
    }
    assert [group.key for group in library.stats(by="project").groups] == [shop]
    assert [hit.session.id for hit in library.search(f"machine:laptop file:{shop}/cart.py")] == [there.id]
    assert [file.path for file in library.diff(there.id).files] == ["cart.py"]


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini", "pi"])
def test_forks_and_resumed_sessions_are_written_into_this_machines_store(home, laptop, client):
    there = laptop.add_session("Mend the cart", client=client)
    sync(laptop, home)
    before, library, shop = files(home.path / "sync"), home.library(), str(home.project("shop"))
    home.add_program(library.plan_resume(there.id).argv[0])
    resumed = home.run("resume", there.id)
    assert "from laptop" in resumed.stderr and json.loads(resumed.stdout)["cwd"] == shop
    library.fork(there.id)
    library.continue_session(there.id)
    children = library.children(there.id)
    assert [(child.machine, child.project) for child in children] == [(None, shop)] * 3
    assert json.loads(resumed.stdout)["argv"][-1] in [child.id for child in children]
    assert files(home.path / "sync") == before


def test_no_command_points_a_client_at_the_synced_copy(home, laptop):
    there = laptop.add_session("Mend the cart")
    laptop.add_recording("copilot-1.0.102")
    sync(laptop, home)
    printed = home.run("resume", there.id, "--print", "--", "--verbose").stdout
    assert printed.endswith(f"sessionbrowser resume claude-code:{there.id} -- --verbose\n")
    library = home.library()
    (obstacle,) = library.resume_obstacles(library.sessions(Filters(client="copilot"))[0])
    assert obstacle.kind == "impossible" and "fork it into another client" in obstacle.message


def test_a_fork_from_a_copy_that_is_only_a_root_goes_into_our_store_too(home, tmp_path):
    other = FakeHome(tmp_path / "synced")
    session = other.add_session("Fix the login")
    home.configure(f"clients.claude-code.roots = ['{other.path / '.claude'}']")
    library = home.library()
    assert library.session(library.fork(session.id).id).path.startswith(str(home.path / ".claude"))


def test_a_session_in_two_roots_shows_and_counts_once(home, laptop):
    there = laptop.add_session("Mend the cart")
    alone = laptop.library().stats().to_json()["tokens"]
    sync(laptop, home)
    shutil.copytree(laptop.path / ".claude", home.path / ".claude")
    library = home.library()
    assert [s.machine for s in library.sessions()] == [None] and library.stats().to_json()["tokens"] == alone
    there.prompt("And the till")
    sync(laptop, home)
    assert [(s.machine, s.turns) for s in library.sessions()] == [("laptop", 2)]


@pytest.mark.parametrize(
    ("there", "paths"),
    [("/Users/me/code/shop", ""), (r"C:\Users\me\code\shop", ""), (r"D:\src\shop", r"'d:\src' = '~/code'")],
)
def test_folders_of_other_systems_are_found_here(home, there, paths):
    scribe = FakeHome(home.path / "pc").scribe()
    scribe.project = there
    scribe.prompt("Mend the cart")
    scribe.edit("api/cart.py", "one\n", "two\n")
    home.configure(f"[machines.pc]\nroots.claude-code = '~/pc/.claude'\npaths = {{ {paths} }}")
    shop, library = home.project("shop"), home.library()
    (session,) = library.sessions(Filters(str(shop), file=str(shop / "api/cart.py")))
    assert (session.machine, session.recorded_project) == ("pc", there)
    assert [file.path for file in library.diff(session).files] == ["api/cart.py"]


def test_the_later_change_wins_in_both_directions(home, laptop):
    id = laptop.add_session("Mend the cart").id
    here, there = home.library(), laptop.library()

    def exchange():
        for source, target in ((laptop, home), (home, laptop)):
            sync(source, target)
            target.library().projects.merge()
        notes = [
            (s := each.session(id)) and (sorted(s.tags), s.pinned, s.hidden, s.title)
            for each in (here, there)
        ]
        assert notes[0] == notes[1]
        return notes[0]

    there.notes.organise(id, add_tags=["old", "cart"], pinned=True, title="First")
    assert exchange() == (["cart", "old"], True, False, "First")
    there.notes.organise(id, add_tags=["new"], title="Second")
    here.notes.organise(id, remove_tags=["old"], pinned=False, hidden=True, title="Third")
    assert exchange() == exchange() == (["cart", "new"], False, True, "Third")


def test_notes_of_the_first_release_fill_gaps_and_their_file_is_left_alone(home):
    home.add_recording("claude-code-2.1.358")
    file, library = home.path / "theirs.db", home.library()
    with closing(sqlite3.connect(file)) as database:
        database.executescript((CHECKOUT / "tests/userdata/version_1.sql").read_text(encoding="utf-8"))
    before = file.read_bytes()
    library.rename("14390e78", "Mine")
    library.projects.merge(["theirs.db"])
    session = library.session("14390e78")
    assert (session.title, session.tags, session.pinned) == ("Mine", ["待复习", "billing"], True)
    assert library.session("2fb24d34").parent_id == "earlier" and file.read_bytes() == before
    file.write_bytes(before[:9_000])
    with pytest.raises(UserDataError, match=r"theirs\.db is damaged"):
        library.projects.merge(["theirs.db"])


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("paths = {}", "needs home"),
        ("home = '~/pc'\npaths = { '~/src' = '~/code' }", "must be a whole path on that machine"),
        ("roots.claud = '~/pc'", "claud is not a client"),
    ],
)
def test_a_machine_that_cannot_be_understood_is_refused(home, toml, message):
    home.configure(f"[machines.pc]\n{toml}")
    with pytest.raises(ConfigError, match=message):
        home.library()


def on_the_laptop(home, paths=""):
    scribe = scribe_for("claude-code")(home.path / "sync/laptop", "/Users/alice/src/shop", START, seed="a")
    scribe.prompt("Mend /Users/alice/src/shop/cart.py")
    scribe.reply("Done.")
    home.configure(settings := f"[machines.laptop]\nhome = '~/sync/laptop'\n{paths}")
    return scribe, settings


@pytest.mark.parametrize("paths", ["", "paths = { '/Users/alice/src' = '~/code' }"])
def test_its_home_is_hidden_in_exports_and_reports(home, paths):
    scribe, _ = on_the_laptop(home, paths)
    for command in (("export", scribe.id), ("report", "all")):
        shown = home.run(*command).stdout
        assert "src/shop/cart.py" in shown and "alice" not in shown


@pytest.mark.parametrize("paths", ["", "paths = { '/Users/alice/src' = '~/work' }"])
def test_a_rule_below_the_home_folder_holds_for_its_home_unless_that_is_mapped(home, paths):
    _, settings = on_the_laptop(home, paths)
    assert home.library().sessions()
    home.configure(f"exclude_projects = ['~/src/shop']\n{settings}")
    assert bool(home.library().sessions()) == bool(paths)


def test_resuming_again_names_the_earlier_fork(home):
    scribe, _ = on_the_laptop(home, "paths = { '/Users/alice/src' = '~/code' }")
    home.project("shop")
    fork = home.library().fork(scribe.id)
    assert f"the earlier fork, resume {fork.id}" in home.run("resume", scribe.id, "--print").stderr
