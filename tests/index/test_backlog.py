from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.index.refresh import tool_text, workers
from sessionbrowser.index.refresh.backlog import Backlog, Shares
from tests.support.stored import found, write_story

MB = 1 << 20


@given(
    st.lists(st.tuples(st.sampled_from([None, 0, 1, 2]), st.integers(1, 500), st.integers(1, 90))),
    st.randoms(use_true_random=False),
)
def test_at_any_pace_each_session_goes_whole_and_in_order_to_one_file(sessions, rng):
    items = [Backlog(n, shard, 7, 7 + count, size * MB) for n, (shard, count, size) in enumerate(sessions)]
    dealer = Shares(items, 3)
    lanes, dealt = {shard: dealer.batches(shard) for shard in range(3)}, {}
    while lanes:
        shard = rng.choice(sorted(lanes))
        if (batch := next(lanes[shard], None)) is None:
            del lanes[shard]
        for part in batch or ():
            dealt.setdefault(part.session, []).append((shard, part))
    for item in items:
        shards, parts = zip(*dealt[item.session], strict=True)
        assert set(shards) == {shards[0] if item.shard is None else item.shard}
        assert [n for part in parts for n in range(part.start, part.end)] == list(range(item.start, item.end))


def test_a_giant_is_dealt_first_and_a_quick_worker_gets_what_a_slow_one_leaves():
    sizes = [10, 10, 200, 10, 10]
    dealer = Shares([Backlog(n, None, 0, 1_000, size * MB) for n, size in enumerate(sizes)], 2)
    assert {part.session for part in next(dealer.batches(0))} == {2}
    assert [part.session for batch in dealer.batches(1) for part in batch] == [0, 1, 3, 4]


def test_the_text_of_a_worker_that_dies_is_indexed_all_the_same(home, monkeypatch):
    def dead(start=workers._start):
        process = start()
        process.kill()
        return process

    scribes = [write_story(home.scribe(client)) for client in ("claude-code", "codex") * 2]
    monkeypatch.setattr(workers, "_start", dead)
    monkeypatch.setattr(tool_text, "_WORTH_PROCESSES_BYTES", 0)
    monkeypatch.setattr(tool_text, "_BULK_BYTES", 0)
    monkeypatch.setattr("sessionbrowser.index.refresh.backlog._BATCH_BYTES", 1)
    with home.library() as library:
        library.update_index()
        assert not library.workspace.index_tool_text()
        assert len(found(library, "AssertionError")) == len(scribes)
        scribes[-1].shell("make", "quokka")
        assert found(library, "quokka") == [scribes[-1].id]
