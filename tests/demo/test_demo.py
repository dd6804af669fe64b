import time

from sessionbrowser import Library


def test_the_demo_is_a_varied_history_that_ends_today():
    with Library.demo() as library:
        sessions = library.sessions(all=True)
        assert len(sessions) >= 30
        assert {session.client for session in sessions} == set(library.clients)
        assert len({session.project for session in sessions}) == 5
        assert {session.relation for session in sessions} == {None, "fork", "subagent"}
        assert sum(bool(session.files_changed) for session in sessions) >= 20
        assert 0 < time.time() - sessions[0].updated < 3_600
        assert time.time() - sessions[-1].updated > 7 * 7 * 86_400
        assert [store.problems for store in library.doctor().stores if store.problems] == []
        assert not any(session.unpriced_models for session in sessions)
        best = library.search("webhook retries broke")[0].session
        assert best.title.startswith("Webhook retries")


def test_the_demo_sees_no_real_session_and_leaves_nothing(home):
    home.add_session("A private matter")
    before = sorted(home.path.rglob("*"))
    with Library.demo() as library:
        assert library.search('"private matter"') == []
        scratch = library.environment.home
    assert not scratch.exists()
    assert sorted(home.path.rglob("*")) == before
