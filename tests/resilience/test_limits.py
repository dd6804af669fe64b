"""Past a limit comes a refusal that names the file, within a cap on memory and processor time."""

import json
import sys

import pytest
import zstandard

from sessionbrowser.base import limits
from tests.support.home import CLIENTS
from tests.support.stored import change_records, problems, replace_bytes, said, use_in_every_way


def capped_doctor(home):
    """The sessions found, and each problem's file and cause."""
    resource = pytest.importorskip("resource", reason="it needs limits on a process")

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))

    run = home.run("doctor", "--json", preexec_fn=cap)
    assert (run.returncode, run.stderr) == (0, "")
    stores = json.loads(run.stdout)["stores"]
    first_causes = {p["path"]: p["cause"] for s in stores for p in reversed(s["problems"])}
    return sum(s["sessions"] for s in stores), first_causes


def add_hole(path, size):
    """Zeros that take no room on disk."""
    with path.open("ab") as file:
        file.truncate(path.stat().st_size + size)


def test_a_line_past_the_limit_costs_only_itself(home):
    scribe = home.add_session("Before")
    add_hole(scribe.path, limits.LINE_BYTES + 1)
    with scribe.path.open("ab") as file:
        file.write(b"\n")
    scribe.prompt("After")
    sessions, causes = capped_doctor(home)
    assert sessions == 1 and "limit" in causes[str(scribe.path)]
    assert said(home.library(), scribe.id) == ["Before", "Done.", "After"]


def test_a_document_past_the_limit(home):
    document = home.add_session("Fine", client="gemini").path.with_name("session-huge.json")
    document.touch()
    add_hole(document, 8 << 30)
    sessions, causes = capped_doctor(home)
    assert sessions == 1 and "limit" in causes[str(document)]


def test_a_row_past_the_limit_costs_only_itself(home, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 10_000)
    scribe = home.add_session("Before", "x" * 10_000, client="opencode")
    scribe.prompt("After")
    library = home.library()
    assert said(library, scribe.id) == ["Before", "After"]
    assert [(p.path, "limit" in p.cause) for p in problems(library)] == [(str(scribe.path), True)]


@pytest.mark.parametrize(
    ("filling", "megabytes"), [(b"\0", 8_000), (b"x\n", 20), (b"\n", 20)], ids=["huge", "junk", "blank"]
)
def test_a_compression_bomb(home, filling, megabytes):
    home.add_session("Fine", client="codex")
    path = home.add_session("Bomb", client="codex").path
    bomb = path.with_suffix(".jsonl.zst")
    bomb.write_bytes(zstandard.compress(filling * ((1 << 20) // len(filling))) * megabytes)
    path.unlink()
    sessions, causes = capped_doctor(home)
    assert sessions == 1 and "limit" in causes[str(bomb)]


def test_a_long_broken_line_is_not_parsed_over_and_over(home):
    scribe = home.add_session("Fine")
    with scribe.path.open("ab") as file:
        file.write(b'{"a":' * 300 + b'"' + b"\\n" * 15_000_000 + b"\n")
    assert capped_doctor(home) == (1, {str(scribe.path): "not valid JSON"})


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("depth", [1_000, 100_000])
def test_deep_nesting_in_a_tool_s_input_or_in_any_record(home, client, depth):
    scribe, nested = home.add_session("Before", client=client), b"[" * depth + b"]" * depth
    scribe.shell("deep", "ok")
    scribe.prompt("After")
    replace_bytes(scribe, b'"deep"', nested)
    replace_bytes(scribe, rb"\"deep\"", nested)
    change_records(scribe, lambda data: data[:-1] + b',"x":%b}' % nested if b"Done." in data else data)
    library = home.library()
    use_in_every_way(library)
    texts, found = said(library, scribe.id), problems(library)
    assert (texts[0], texts[-1]) == ("Before", "After") and ("Done." in texts or found)
    assert all(problem.path == str(scribe.path) and "limit" in problem.cause for problem in found)
