"""The commands beside their peers. Every timed run has its answer checked."""

import shutil

from tests.benchmarks.bench import forget_index

PAGE = ("--json", "--limit", "50")  # As many as fast-resume prints.
COLD_RUNS = 7


def needle(truth, kind):
    return next(needle for needle in truth["needles"] if needle["kind"] == kind)


def _finds(bench, home, planted, *options):
    run = bench.run(home, "sessionbrowser", "search", planted["query"], *PAGE, *options)
    assert run.json()[0]["session"]["id"] == planted["session_id"], planted
    return run.seconds


def _lists(bench, home, truth):
    run = bench.run(home, "sessionbrowser", "list", *PAGE)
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


def _indexes(bench, home, truth):
    forget_index(home)
    run = bench.run(home, "sessionbrowser", "index", "--json")
    assert run.json()["sessions"] == truth["sessions"]
    return run.seconds


def indexing(bench):
    home, truth = bench.home()

    def cold(job):
        def timed():
            forget_index(home)
            return job(bench, home, truth)

        return timed

    def finds(bench, home, truth):
        planted = needle(truth, "prompt")
        return _finds(bench, home, planted | {"query": f"in:prompt {planted['query']}"})

    def peer():
        forget_index(home, "fast-resume")
        return _peer_lists(bench, home)

    peer()  # Brings the files into the page cache.
    bench.race("no index: `list`", cold(_lists), "fast-resume, cold", peer, 1.5, COLD_RUNS)
    bench.race("no index: conversation searchable", cold(finds), "fast-resume, cold", peer, 2, COLD_RUNS)
    bench.race("no index: `stats`", cold(_counts), "ccusage", lambda: _peer_counts(bench, home), 3, COLD_RUNS)
    bench.race("no index: all text", cold(_indexes), "fast-resume, cold", peer, 7, COLD_RUNS)
    size = sum(file.stat().st_size for file in (home / ".cache/sessionbrowser").rglob("*"))
    bench.state("index, as a share of the history", 100 * size / truth["bytes"], 25, "%")


def small_history(bench):
    home, truth = bench.home(200)

    def peer():
        shutil.rmtree(home / ".agentsview", ignore_errors=True)
        return bench.run(home, "agentsview", "sync").seconds

    job = "no index: all text, 200 sessions"
    bench.race(job, lambda: _indexes(bench, home, truth), "agentsview `sync`", peer, 0.33, COLD_RUNS)


def asking(bench):
    home, truth = bench.home()
    bench.run(home, "sessionbrowser", "index")
    _peer_lists(bench, home)
    for planted in truth["needles"]:
        _finds(bench, home, planted)
    bench.race(
        "`list`", lambda: _lists(bench, home, truth), "fast-resume", lambda: _peer_lists(bench, home), 2
    )
    for job, planted in (("a rare word", needle(truth, "prompt")), ("a typo", needle(truth, "typo"))):
        bench.race(
            f"`search`, {job}",
            lambda planted=planted: _finds(bench, home, planted),
            "fast-resume",
            lambda planted=planted: _peer_lists(bench, home, planted["query"]),
            2,
        )

    def common():
        run = bench.run(home, "sessionbrowser", "search", "error", *PAGE)
        assert all(hit["matches"] for hit in run.json()) and len(run.json()) == 50
        return run.seconds

    job = "`search`, a word in every session"
    bench.race(job, common, "fast-resume", lambda: _peer_lists(bench, home, "error"), 3)
    planted = needle(truth, "tool_output")

    def grep():
        run = bench.run(home, "rg", "-liF", planted["query"], ".claude", ".codex")
        assert planted["session_id"].encode() in run.output
        return run.seconds

    bench.race(
        "`search`, a word in tool output", lambda: _finds(bench, home, planted), "`rg -liF`", grep, 1.0
    )
    bench.race(
        "`stats`",
        lambda: _counts(bench, home, truth),
        "ccusage",
        lambda: _peer_counts(bench, home),
        0.1,
        min(bench.runs, 15),
    )
