import pytest

from sessionbrowser.index.db.packing import Unreadable, pack, unpack


@pytest.mark.parametrize("count", [10, 100_000])
def test_a_blob_of_any_size_comes_back_unless_it_is_damaged(count):
    value = [f"message-{number}" for number in range(count)]
    data = pack(value)
    assert unpack(data) == value
    for at in (0, 2, len(data) // 2, len(data) - 6):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(Unreadable):
                unpack(damaged)
