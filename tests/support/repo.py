"""A real git repository, with a clock that the test sets."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.home import START, SYSTEM_PROGRAMS
from tests.support.platforms import WINDOWS_VARIABLES


class Repo:
    def __init__(self, path: Path, now=START, init=True):
        self.path, self.now = path, now
        if init:
            path.mkdir(parents=True, exist_ok=True)
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, check=True):
        if not SYSTEM_PROGRAMS["git"]:
            pytest.skip("git is not installed")
        date = f"{int(self.now)} +0000"
        variables = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
        variables |= WINDOWS_VARIABLES
        for role in ("AUTHOR", "COMMITTER"):
            variables |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
            variables[f"GIT_{role}_DATE"] = date
        command = [SYSTEM_PROGRAMS["git"], "-C", self.path, *arguments]
        done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout.strip()

    def read(self, name):
        return (self.path / name).read_bytes().decode() if (self.path / name).exists() else None

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def commit(self, subject="Change something", *options):
        """Commit everything, a minute later. Returns the hash."""
        self.now += 60
        self.git("add", "-A")
        self.git("commit", "-q", "-m", subject, *options)
        return self.git("rev-parse", "HEAD")

    def worktree(self, path: Path, branch):
        self.git("worktree", "add", "-q", "-b", branch, path)
        return Repo(path, self.now, init=False)
