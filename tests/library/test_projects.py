"""The repository is the project: its worktrees and subfolders, also once they are gone or have moved."""

import json
import shutil
import time

import pytest

from sessionbrowser.errors import NotFoundError, SessionBrowserError
from sessionbrowser.model.search import Filters
from tests.support.repo import Repo


def titles(sessions):
    return sorted(session.title for session in sessions)


def projects(library):
    return {group.key: len(group.sessions) for group in library.stats(by="project").groups}


def edit(home, title, project, path, **options):
    scribe = home.scribe(project=project, **options)
    scribe.prompt(title)
    scribe.edit(path, "one\n", "two\n")
    scribe.reply("Done.")
    return scribe


@pytest.fixture
def repo(home):
    repo = Repo(home.project("shop"))
    repo.write("api/cart.py", "one\n")
    repo.commit()
    repo.worktree(home.path / "code/hotfix", "fix")
    edit(home, "In main", "shop", "api/cart.py", branch="main")
    edit(home, "In a subfolder", "shop/api", "cart.py", branch="main")
    edit(home, "In a worktree", "hotfix", "api/cart.py", branch="fix")
    edit(home, "Elsewhere", "blog", "api/cart.py", branch="main")
    return repo


ALL = ["In a subfolder", "In a worktree", "In main"]


def assert_one_project(home, top):
    library = home.library(cwd=top / "api")
    for filters in (
        Filters("."),
        Filters(str(top)),
        Filters(top.name),
        Filters(file=str(top / "api/cart.py")),
    ):
        assert titles(library.sessions(filters)) == ALL, filters
    assert projects(library) == {str(top): 3, str(home.path / "code/blog"): 1}
    labels = {s.title: (s.folder_name, s.branch_label) for s in library.sessions()}
    assert labels["In a worktree"] == (top.name, "fix [hotfix]")
    assert labels["In a subfolder"] == (top.name, "main")


def test_worktrees_and_subfolders_are_one_project_and_resume_in_their_own_folder(home, repo):
    assert_one_project(home, repo.path)
    library = home.library(cwd=home.path / "code/hotfix")
    folders = {library.plan_resume(session).cwd for session in library.sessions(Filters("."))}
    assert folders == {str(home.path / "code" / name) for name in ("shop", "shop/api", "hotfix")}
    assert {g.key: len(g.sessions) for g in library.stats(Filters("."), by="branch").groups} == {
        "main": 2,
        "fix": 1,
    }


def test_a_removed_worktree_stays_in_its_project_without_the_index(home, repo):
    home.library().sessions()
    repo.git("worktree", "remove", home.path / "code/hotfix")
    shutil.rmtree(home.environment().cache_dir)
    assert_one_project(home, repo.path)


def test_worktrees_that_were_deleted_before_we_ever_looked(home, repo):
    shutil.rmtree(home.path / "code/hotfix")  # git still lists it.
    assert_one_project(home, repo.path)
    scribe = home.add_session("Nested", project="shop/.claude/worktrees/bold-fox")
    shutil.rmtree(repo.path / ".claude")
    session = home.library().session(scribe.id)
    assert (session.repository, session.worktree) == (str(repo.path), "bold-fox")


def test_a_repository_of_dotfiles_joins_nothing(home):
    Repo(home.path)
    for name in ("one", "two"):
        home.add_session(name, project=name)
    library = home.library(cwd=home.project("one"))
    assert len(projects(library)) == 2 and titles(library.sessions(Filters("."))) == ["one"]


def test_excluding_a_repository_hides_its_worktrees_for_good(home, repo):
    home.configure('exclude_projects = ["~/code/shop"]')
    assert titles(home.library().sessions()) == ["Elsewhere"]
    repo.git("worktree", "remove", home.path / "code/hotfix")
    shutil.rmtree(home.environment().cache_dir)
    assert titles(home.library().sessions()) == ["Elsewhere"]


def test_a_moved_project_is_reunited(home, repo):
    home.library().sessions()
    new = repo.path.rename(home.path / "store")
    assert home.run("moved", "code/shop/", "store").stdout == "3 sessions now in ~/store.\n"
    shutil.rmtree(home.environment().cache_dir)
    assert_one_project(home, new)
    library = home.library()
    (session,) = [session for session in library.sessions() if session.title == "In a subfolder"]
    assert library.plan_resume(session).cwd == str(new / "api")
    assert [file.path for file in library.diff(session).files] == list(session.files_changed) == ["cart.py"]

    assert json.loads(home.run("moved", "--json").stdout) == [{"old": str(repo.path), "new": str(new)}]
    assert home.run("moved", "--undo", "code/shop").returncode == 0
    assert library.session(session.id).project == str(repo.path / "api")


def test_moves_follow_each_other_and_leave_a_new_project_in_the_old_folder_alone(home):
    first, library = home.add_session("Before", project="a"), home.library()
    library.moved("~/code/a", str(home.project("wrong")))
    library.moved("~/code/a", str(home.project("b")))
    library.moved("~/code/b", str(home.project("c")))
    later = home.add_session("After", project="a", start=time.time() + 60)
    assert [library.session(each.id).folder_name for each in (first, later)] == ["c", "a"]


def test_a_move_into_an_excluded_folder_hides_the_sessions(home):
    home.configure('exclude_projects = ["~/code/secret"]')
    home.add_session("Client work")
    home.library().moved("~/code/shop", str(home.project("secret")))
    assert home.library().sessions() == []


def test_a_move_that_makes_no_sense_is_refused(home):
    home.add_session("Tidy")
    with pytest.raises(NotFoundError, match="No session ran in ~/code/shpo"):
        home.library().moved("~/code/shpo", "~/code")
    with pytest.raises(SessionBrowserError, match="~/nowhere is not a folder"):
        home.library().moved("~/code/shop", "~/nowhere")
    assert home.run("moved", "code/shop").returncode == 2 and not home.environment().data_dir.exists()
