import os
import tempfile
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.errors import BadFileError
from sessionbrowser.userdata import copies


class Pair:
    def __init__(self, folder, name="log.jsonl"):
        self.original, self.copy, self.aside = folder / name, folder / "copy.zst", folder / "aside"

    def keep(self, data=None):
        if data is not None:
            self.original.write_bytes(data)
        return copies.update_copy(str(self.original), self.copy, self.aside, lambda: None)

    def held(self):
        return [unpack(path) for path in (self.copy, *self.aside.glob("*"))]


def unpack(path):
    return zstandard.ZstdDecompressor().stream_reader(path.read_bytes(), read_across_frames=True).read()


@pytest.fixture
def pair(tmp_path):
    return Pair(tmp_path)


def test_growth_adds_one_frame_for_the_new_bytes(pair):
    start = os.urandom(3_000_000)
    pair.keep(start)
    frames = pair.copy.read_bytes()
    assert pair.keep(start + b"more") == "copied"
    assert pair.copy.read_bytes().startswith(frames) and pair.copy.stat().st_size < len(frames) + 30
    pair.original.unlink()
    copies.restore_copy(pair.copy, pair.original)
    assert pair.original.read_bytes() == start + b"more"


def test_an_unchanged_file_is_not_opened(pair, monkeypatch):
    monkeypatch.setattr(copies, "_CLOCK_SECONDS", -1)
    pair.keep(b"one\n")
    monkeypatch.setattr(copies, "open", None, raising=False)
    assert pair.keep() == "unchanged"


def test_a_rewrite_that_keeps_size_and_mtime_is_noticed(pair):
    pair.keep(b"one\n")
    was = pair.original.stat()
    pair.original.write_bytes(b"two\n")
    os.utime(pair.original, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert pair.keep() == "set_aside"
    assert pair.held() == [b"two\n", b"one\n"]


@pytest.mark.parametrize("left", [b"", b"one\nt"])
def test_a_truncated_original_leaves_the_copy_whole(pair, left):
    pair.keep(b"one\ntwo\n")
    assert pair.keep(left) == "unchanged"
    assert pair.held() == [b"one\ntwo\n"]


def test_a_document_is_set_aside_only_when_it_shrinks(tmp_path):
    pair = Pair(tmp_path, "session.json")
    assert [pair.keep(data) for data in (b"[1]", b"[1,2]", b"[3]")] == ["copied", "copied", "set_aside"]
    assert pair.held() == [b"[3]", b"[1,2]"]


@pytest.mark.parametrize("spoil", [lambda d: d[:-3], lambda d: d[:40] + b"??" + d[42:], lambda d: b""])
def test_a_damaged_copy_is_never_restored_and_is_made_again(pair, tmp_path, spoil):
    data = os.urandom(100)
    pair.keep(data)
    pair.copy.write_bytes(spoil(pair.copy.read_bytes()))
    with pytest.raises(BadFileError, match="damaged"):
        copies.restore_copy(pair.copy, tmp_path / "back")
    assert not (tmp_path / "back").exists()
    pair.keep()
    assert unpack(pair.copy) == data


@given(st.lists(st.tuples(st.none() | st.integers(0, 30), st.binary(max_size=20)), min_size=1, max_size=6))
def test_every_state_of_a_log_that_was_kept_can_be_had_again(steps):
    with tempfile.TemporaryDirectory() as folder:
        pair, states = Pair(Path(folder)), [b""]
        for cut, added in steps:
            states.append(states[-1][:cut] + added)
            pair.keep(states[-1])
            assert pair.held()[0].startswith(states[-1])
        assert all(any(held.startswith(state) for held in pair.held()) for state in states)
