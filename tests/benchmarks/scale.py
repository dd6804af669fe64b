"""Ten times the history, in sessions and in bytes, beside the same peers."""

from dataclasses import replace

from tests.benchmarks import browser, commands


def scale(bench):
    """A ratio that is higher here than on the usual history shows what grows faster than its peer."""
    sessions = 10 * bench.sessions
    large = replace(
        bench, sessions=sessions, runs=max(1, bench.runs // 3), label=f"{sessions:,} sessions: ", peaks={}
    )
    commands.indexing(large)
    commands.asking(large)
    browser.racing(large)
    large.state_memory()
