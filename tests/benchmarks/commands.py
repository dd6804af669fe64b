"""The commands beside their peers. Every timed run has its answer checked."""

import tempfile
from functools import partial

from tests.benchmarks.bench import forget_index

PAGE = ("--json", "--limit", "50")  # As many as fast-resume prints.


def needle(truth, kind):
    return next(needle for needle in truth["needles"] if needle["kind"] == kind)


def _finds(bench, home, planted):
    run = bench.run(home, "sessionbrowser", "search", planted["query"], *PAGE)
    assert run.json()[0]["session"]["id"] == planted["session_id"], planted
    return run.seconds


def _lists(bench, home, truth, **variables):
    run = bench.run(home, "sessionbrowser", "list", *PAGE, **variables)
    assert len(run.json()) == min(50, truth["sessions"])
    return run.seconds


def _peer_lists(bench, home, *query):
    run = bench.run(home, "fr", *query, "--json")
    assert run.json()["sessions"], query
    return run.seconds


def _counts(bench, home, truth):
    run = bench.run(home, "sessionbrowser", "stats", "--json")
    clients = truth["tokens"].values()
    assert run.json()["tokens"] == {kind: sum(c[kind] for c in clients) for kind in run.json()["tokens"]}
    return run.seconds


def _peer_counts(bench, home):
    run = bench.run(home, "ccusage", "daily", "--offline", "--json")
    assert run.json()["totals"]["totalTokens"]
    return run.seconds


def indexing(bench):
    home, truth = bench.home()
    bench.run(home, "rg", "-lF", needle(truth, "prompt")["query"], ".claude", ".codex")  # Into the cache.
    listing, all_text = [], []
    for _ in range(bench.few_runs):
        forget_index(home)
        forget_index(home, "fast-resume")
        listed, peers = _lists(bench, home, truth), _peer_lists(bench, home)
        rest = bench.run(home, "sessionbrowser", "index", "--json")
        assert rest.json()["sessions"] == truth["sessions"]
        listing.append((listed, peers))
        all_text.append((listed + rest.seconds, peers))
    bench.compare("no index: `list`", "fast-resume, cold", listing, 3)
    bench.compare("no index: all text", "fast-resume, cold", all_text, 8.5)
    bench.state("index, as a share of the history", index_share(home, truth), 30, "%")


def counting(bench):
    home, truth = bench.home()

    def counts():
        forget_index(home)
        return _counts(bench, home, truth)

    bench.race(
        "no index: `stats`", counts, "ccusage", partial(_peer_counts, bench, home), 4.5, bench.few_runs
    )


def index_share(home, truth):
    size = sum(file.stat().st_size for file in (home / ".cache/sessionbrowser").rglob("*"))
    return 100 * size / truth["bytes"]


def asking(bench):
    home, truth = bench.home()
    lists, peer = partial(_lists, bench, home, truth), partial(_peer_lists, bench, home)
    bench.run(home, "sessionbrowser", "index")
    peer()
    for planted in truth["needles"]:
        _finds(bench, home, planted)
    bench.race("`list`", lists, "fast-resume", peer, 4.5)
    for job, planted in (("a rare word", needle(truth, "prompt")), ("a typo", needle(truth, "typo"))):
        ours = partial(_finds, bench, home, planted)
        bench.race(f"`search`, {job}", ours, "fast-resume", partial(peer, planted["query"]), 4.5)

    def common():
        run = bench.run(home, "sessionbrowser", "search", "error", *PAGE)
        assert all(hit["matches"] for hit in run.json()) and len(run.json()) == 50
        return run.seconds

    bench.race("`search`, a word in every session", common, "fast-resume", partial(peer, "error"), 5.5)
    planted = needle(truth, "tool_output")

    def grep():
        run = bench.run(home, "rg", "-liF", planted["query"], ".claude", ".codex")
        assert planted["session_id"].encode() in run.output
        return run.seconds

    def status():
        return bench.run(home, "sessionbrowser", "status", "--line").seconds

    ours = partial(_finds, bench, home, planted)
    bench.race("`search`, a word in tool output", ours, "`rg -liF`", grep, 1.5)
    ours = partial(_counts, bench, home, truth)
    bench.race("`stats`", ours, "ccusage", partial(_peer_counts, bench, home), 0.2, bench.few_runs)
    bench.race("`status --line`", status, "our `list`", lists, 1)


def keeping(bench):
    """It is on by default, and off in every other part, as no peer copies sessions."""
    home, truth = bench.home()
    bench.run(home, "sessionbrowser", "index")
    lists = partial(_lists, bench, home, truth)
    with tempfile.TemporaryDirectory(dir=bench.scratch) as data:
        kept = {"XDG_DATA_HOME": data, "SESSIONBROWSER_NO_KEEP": ""}
        first = bench.run(home, "sessionbrowser", "index", **kept)
        assert bench.run(home, "sessionbrowser", "keep", "--status", "--json", **kept).json()["bytes"]
        bench.state("keeping: the first copies", first.seconds, None, "s")
        ours = [lists(**kept) for _ in range(bench.runs)]  # Not in turns, as other user data is a change.
    bench.compare("keeping: `list`", "keeping off", [(each, lists()) for each in ours], None)
