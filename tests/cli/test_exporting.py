import json
import os

import pytest

from tests.support.exported import leaks, leaky_session, login_session
from tests.support.platforms import needs_posix


def test_it_prints_the_document_and_counts_on_standard_error(home):
    session = leaky_session(home)
    run = home.run("export", session.id, "--format", "json")
    assert run.stderr == f"Redacted {json.loads(run.stdout)['export']['redacted']} secrets.\n"
    assert not leaks(run.stdout)
    assert leaks(home.run("export", session.id, "--no-redact").stdout)


def test_flags_leave_parts_out(home):
    flags = ("--format=json", "--turns=3", "--no-todos", "--no-tool-output", "-o-")
    document = json.loads(home.run("export", login_session(home).id, *flags).stdout)
    assert document["todos"] == [] and {message["turn"] for message in document["messages"]} == {3}
    assert [message["tool"]["output"] for message in document["messages"] if message["tool"]] == [None]


def test_a_file_takes_its_format_from_its_name_and_needs_force(home):
    session, page = login_session(home), home.path / "a page.html"
    page.write_text("mine")
    refused = home.run("export", session.id, "-o", page.name)
    assert (refused.returncode, page.read_text()) == (1, "mine")
    assert refused.stderr == "sessionbrowser: ~/a page.html already exists. --force replaces it.\n"
    run = home.run("export", session.id, "-o", page.name, "--force")
    assert (run.stdout, run.stderr) == ("", "Wrote ~/a page.html. Redacted 0 secrets.\n")
    assert page.read_text().startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--turns", "9"], 2, "the session has 3 turns"),
        (["-o", "no/such.md"], 1, "No such file or directory"),
        (["--clipboard"], 1, "No clipboard command"),
    ],
)
def test_a_failure_is_one_line(home, flags, status, cause):
    run = home.run("export", login_session(home).id, *flags)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (status, "", 1)
    assert cause in run.stderr


def test_it_copies_with_the_system_command(home):
    home.add_program("pbcopy", "import sys\nopen('copied', 'w').write(sys.stdin.read())")
    assert home.run("export", login_session(home).id, "--clipboard").stderr.startswith("Copied.")
    assert (home.path / "copied").read_text().startswith("# Fix the login loop")


@needs_posix
def test_with_standard_input_closed_a_file_in_the_way_is_still_named(home):
    id = home.add_session("Fix the login").id
    (home.path / "out.md").write_text("Mine")
    done = home.run("export", id, "-o", "out.md", preexec_fn=lambda: os.close(0))
    assert done.returncode == 1 and "--force replaces it" in done.stderr
    assert (home.path / "out.md").read_text() == "Mine"
