"""A scratch home folder to put sessions in."""

import os
import shutil
import stat
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.demo.scribes import scribe_for
from tests.support.command import run_here
from tests.support.platforms import WINDOWS, WINDOWS_VARIABLES
from tests.support.recordings import CHECKOUT, PUBLIC, RECORDINGS

CLIENTS = ("claude-code", "codex", "opencode", "gemini", "pi", "agent-cli")
NEED_A_PROCESS = {"resume", "--resume", "-r", "hook", "mcp"}
START = datetime(2026, 3, 2, 9, 0, tzinfo=UTC).timestamp()

# The only programs of this machine that a test can find, so that none ever starts a real agent.
SYSTEM_PROGRAMS = {name: shutil.which(name) for name in ("git", "sh", "head")}


class FakeHome:
    def __init__(self, path: Path):
        self.path = path
        self.bin = path.with_name(f"{path.name}-bin")
        self.path.mkdir(parents=True)
        self.bin.mkdir()
        for name, program in SYSTEM_PROGRAMS.items():
            if program and not WINDOWS:
                (self.bin / name).symlink_to(program)
        self.variables = {"HOME": str(path), "PATH": str(self.bin), "TZ": "UTC", "LANG": "C.UTF-8"}
        if WINDOWS:  # Git works only from its own folder, which holds no agent.
            folders = [self.bin, *(Path(git).parent for git in [SYSTEM_PROGRAMS["git"]] if git)]
            self.variables |= WINDOWS_VARIABLES | {"USERPROFILE": str(path)}
            self.variables["PATH"] = os.pathsep.join(map(str, folders))
        # Most tests delete sessions to see them go. No policy of this machine's clients is ever read.
        self.variables |= {
            "SESSIONBROWSER_NO_KEEP": "1",
            "CLAUDE_CODE_MANAGED_SETTINGS_PATH": str(path / "policy"),
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(path / "policy" / "gemini.json"),
        }
        self._sessions = 0

    def keep_by_default(self):
        """As for a new user."""
        del self.variables["SESSIONBROWSER_NO_KEEP"]
        os.environ.pop("SESSIONBROWSER_NO_KEEP", None)

    def environment(self, cwd=None, **variables):
        return Environment(self._with(variables), cwd or self.path)

    def _with(self, variables):
        profile = {"USERPROFILE": variables["HOME"]} if WINDOWS and "HOME" in variables else {}
        return self.variables | profile | variables

    def library(self, cwd=None, **options):
        from sessionbrowser import Library

        return Library(self.environment(cwd), **options)

    def project(self, name="shop") -> Path:
        folder = self.path / "code" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def scribe(self, client="claude-code", project="shop", start=None, **options):
        """A new, empty session. Each starts an hour after the one before, unless told otherwise."""
        self._sessions += 1
        start = START + 3_600 * self._sessions if start is None else start
        options.setdefault("seed", str(self._sessions))
        return scribe_for(client)(self.path, str(self.project(project)), start, **options)

    def add_session(self, prompt, reply="Done.", **options):
        """A session of one turn. Returns its scribe, which can go on writing."""
        scribe = self.scribe(**options)
        scribe.prompt(prompt)
        scribe.reply(reply)
        return scribe

    def add_recording(self, name):
        self.add_home(RECORDINGS / name / "home")
        if name.startswith("aider"):  # Nothing in its own folder says where its projects are.
            self.configure('[clients.aider]\nroots = ["~/projects"]')

    def add_public(self, source):
        self.add_home(PUBLIC / source / "home")

    def add_home(self, home):
        shutil.copytree(home, self.path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.path):
            os.chmod(folder, stat.S_IRWXU)

    def configure(self, toml):
        folder = self.environment().config_dir
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").write_text(toml, encoding="utf-8")

    def add_program(self, name, python=""):
        """A stand-in for a client. By default it prints its folder and arguments as JSON."""
        body = python or "import json, os, sys\nprint(json.dumps({'cwd': os.getcwd(), 'argv': sys.argv[1:]}))"
        program = self.bin / name
        program.write_text(f"#!{sys.executable}\n{body}\n", encoding="utf-8")
        program.chmod(0o755)
        if WINDOWS:  # As npm installs one.
            program = self.bin / f"{name}.cmd"
            program.write_text(f'@"{sys.executable}" -X utf8 "%~dp0{name}" %*\n', encoding="oem")
        return program

    def run(self, *arguments, cwd=None, variables=None, **options):
        """Run `sessionbrowser`: as its own process if it would replace or end ours, or gets any option."""
        if variables is None and not options and not NEED_A_PROCESS.intersection(arguments):
            return run_here(arguments, cwd or self.path, self._with({}))
        return self.spawn(*arguments, cwd=cwd, variables=variables, **options)

    def spawn(self, *arguments, cwd=None, variables=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "sessionbrowser", *arguments],
            cwd=cwd or self.path,
            env=self._with({"PYTHONPATH": str(CHECKOUT)} | (variables or {})),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options,
        )
