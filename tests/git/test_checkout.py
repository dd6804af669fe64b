import shutil

import pytest

from sessionbrowser.git.checkout import find_checkout
from sessionbrowser.git.program import Git, GitError
from tests.support.repo import Repo


def test_worktrees_and_subfolders_are_one_repository(tmp_path):
    repo = Repo(tmp_path / "shop")
    repo.write("src/app.py", "x = 1\n")
    repo.commit()
    linked = repo.worktree(tmp_path / "shop-login", "login")
    main, other = find_checkout(repo.path / "src" / "gone"), find_checkout(linked.path / "src")
    assert (main.root, main.repository, main.worktree) == (repo.path, repo.path, None)
    assert (other.root, other.repository, other.worktree) == (linked.path, repo.path, "shop-login")
    shutil.rmtree(linked.path)
    assert main.all_roots() == [repo.path, linked.path]


def test_a_folder_outside_any_repository_has_no_checkout(tmp_path):
    (tmp_path / ".git").write_text("not a pointer\0")
    assert find_checkout(tmp_path) is None
    assert find_checkout("relative") is None


def test_a_missing_git_is_named(tmp_path):
    with pytest.raises(GitError, match="git is not installed"):
        Git(tmp_path, {"PATH": str(tmp_path)})
