"""A wheel, and an install from git, away from the checkout. `.ci/run` makes both."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from sessionbrowser.version import VERSION
from tests.support.recordings import CHECKOUT
from tests.support.terminal import terminal

INSTALLS = list(filter(None, os.environ.get("SESSIONBROWSER_TEST_INSTALLS", "").split(os.pathsep)))

pytestmark = [
    pytest.mark.skipif(not INSTALLS, reason="SESSIONBROWSER_TEST_INSTALLS names no install's bin folder"),
    pytest.mark.parametrize(
        "bin", [Path(folder) for folder in INSTALLS or ["none"]], ids=lambda bin: bin.parent.name
    ),
]


def run(home, program, *arguments):
    done = subprocess.run(
        [program, *arguments],
        cwd=home.path,
        env=home.variables,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_holds_every_file_of_the_package_and_the_themes(home, bin):
    installed = Path(
        run(home, bin / "python", "-c", "import sessionbrowser as s; print(s.__path__[0])").strip()
    )
    assert installed.is_relative_to(bin.parent.resolve())
    # Data files only: an install from git lacks the modules that are not committed yet.
    wanted = [
        path
        for path in CHECKOUT.glob("sessionbrowser/**/*.*")
        if path.suffix in (".toml", ".tcss", ".css", ".js", ".typed")
    ]
    names = [path.relative_to(CHECKOUT / "sessionbrowser") for path in wanted]
    names += [path.relative_to(CHECKOUT) for path in CHECKOUT.glob("themes/*")]
    assert [name for name in names if not (installed / name).is_file()] == []


def test_it_lists_prices_and_exports_a_session(home, bin):
    program, scribe = (
        bin / "sessionbrowser",
        home.add_session("Fix the login", "```python\nfixed = True\n```"),
    )
    assert run(home, program, "--version") == f"sessionbrowser {VERSION}\n"
    assert "doctor" in run(home, program, "--help")  # This imports every command.
    (session,) = json.loads(run(home, program, "list", "--json"))
    assert session["title"] == "Fix the login" and session["cost_usd"] > 0
    page = run(home, program, "export", scribe.id, "--format", "html")
    assert "Fix the login" in page and "prefers-color-scheme" in page


def test_the_demo_opens_with_its_themes(home, bin):
    def background(theme):
        colours = tomllib.loads((CHECKOUT / "themes" / f"{theme}.toml").read_text(encoding="utf-8"))["colors"]
        return b"48;2;%d;%d;%d" % tuple(bytes.fromhex(colours["background"][1:]))

    with terminal(home, "demo", program=bin / "sessionbrowser", COLORTERM="truecolor") as session:
        session.see("Idempotency keys for checkout")
        assert background("dark") in session.output
        session.type("\x10")
        session.see("in its client")
        session.type("theme")
        session.see("colour-blind")
        session.type("\r")
        session.see("high-contrast")
        session.type("\x1b[F")
        session.until(lambda: background("light") in session.output)
        session.type("\x03")
        assert session.exit_status() == 0
