import json
import os
import subprocess
import sys

from tests.support.patching import git_apply, needs_git
from tests.support.recordings import CHECKOUT
from tests.support.reviewed import CART, NOTES, ROUNDED, cart_session, first_turn, two_attempts


def run_into(home, stdout, *arguments):
    variables = home.variables | {"PYTHONPATH": str(CHECKOUT), "TERM": "xterm-256color"}
    return subprocess.Popen(
        [sys.executable, "-m", "sessionbrowser", *arguments], env=variables, stdout=stdout
    )


@needs_git
def test_piped_it_is_the_files_own_bytes(home):
    scribe, odd = cart_session(home), "dos\r\n\x1b[31m\x0c\u2028é"
    scribe.edit("odd.txt", None, odd)
    patch, _ = run_into(home, subprocess.PIPE, "diff", scribe.id).communicate()
    result = {"shop/cart.py": ROUNDED, "docs/cart notes.md": NOTES, "odd.txt": odd}
    assert git_apply({"shop/cart.py": CART}, patch) == result


def test_on_a_terminal_it_is_coloured_and_harmless(home):
    scribe = cart_session(home)
    scribe.edit("\x1b[2J.txt", None, "\x1b]0;title\x07\n")
    ours, theirs = os.openpty()
    process, shown = run_into(home, theirs, "diff", scribe.id), ""
    while "3 files" not in shown:
        shown += os.read(ours, 1 << 16).decode(errors="replace")
    assert process.wait() == 0
    os.close(ours), os.close(theirs)
    assert "\x1b[7;32mround(" in shown
    assert all(text in shown for text in ("[bold]rounded[/]", "␛]0;title␇", "␛[2J.txt", "turn 2"))
    assert "\x1b]" not in shown


def test_json_has_the_promised_fields(home):
    scribe = cart_session(home)
    [file] = json.loads(home.run("diff", scribe.id, "--file", "shop/cart.py", "--json").stdout)["files"]
    assert (file["path"], file["added"], file["removed"], file["turns"]) == ("shop/cart.py", 3, 1, [1, 2])
    assert file["patch"].startswith("diff --git a/shop/cart.py b/shop/cart.py\n")


def test_notes_stay_out_of_the_patch(home):
    scribe = first_turn(home, "codex")
    done = home.run("diff", scribe.id)
    assert "shop/cart.py: Partial" in done.stderr
    assert "Partial" not in done.stdout
    assert home.run("diff", scribe.id, "--stat").stdout == "M shop/cart.py  +2 -0  partial\n1 file, +2 -0\n"


def test_no_change_is_no_failure(home):
    done = home.run("diff", first_turn(home).id, "--file", "other.py")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == "No recorded edit to other.py in this session.\n"


def test_compare(home):
    ids = [scribe.id for scribe in two_attempts(home)]
    found = json.loads(home.run("compare", *ids, "--json").stdout)
    assert ([found["a"]["id"], found["b"]["id"]], found["common_turns"]) == (ids, 1)
    assert found["b"]["tools"] == {"Edit": 2, "Bash": 1, "Write": 1}
    shown = home.run("compare", *ids).stdout
    assert all(text in shown for text in ("part at turn 2", "Use decimals for prices", "results differ"))
    assert home.run("compare", *ids, "--patch").stdout == found["results"][0]["patch"]
