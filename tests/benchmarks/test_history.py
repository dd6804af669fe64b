"""The benchmarks check their answers against truth.json, so it has to be true."""

from collections import Counter

from tests.benchmarks.make_history import make_history


def test_a_history_with_opencode_subagents_and_forks_matches_its_truth(home):
    truth = make_history(home.path, 3, session_kb=10, opencode=3, families=3)
    library = home.library()
    sessions = library.sessions(all=True)
    assert truth["sessions"] == len(sessions) == 15
    assert Counter(session.client for session in sessions) == truth["sessions_by_client"]
    assert {(s.id, s.relation, s.parent_id, s.client) for s in sessions if s.parent_id} == {
        tuple(relative.values()) for relative in truth["relatives"]
    }
    for client, tokens in truth["tokens"].items():
        own = [session.tokens for session in sessions if session.client == client]
        assert {kind: sum(getattr(counts, kind) for counts in own) for kind in tokens} == tokens, client
    for needle in truth["needles"]:
        assert library.search(needle["query"])[0].session.id == needle["session_id"], needle
