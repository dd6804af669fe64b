"""A long list of small values that stays pickled, in chunks, and so loads at once and takes little room."""

import pickle
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

T = TypeVar("T")

CHUNK = 128


class PackedList(Generic[T]):
    """It can be appended to and read. Reading is quickest near the item that was read last."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._chunks: list[bytes] = []
        self._rest = list(items)  # What follows the chunks. Pickling packs it.
        self._open: tuple[int, list[T]] = (-1, [])  # One value, so that threads can share it.

    def append(self, item: T) -> None:
        self._rest.append(item)

    def __len__(self) -> int:
        return len(self._chunks) * CHUNK + len(self._rest)

    def __getitem__(self, index: int) -> T:
        number, place = divmod(range(len(self))[index] if index < 0 else index, CHUNK)
        if number >= len(self._chunks):
            return self._rest[(number - len(self._chunks)) * CHUNK + place]
        opened = self._open
        if opened[0] != number:
            opened = self._open = (number, pickle.loads(self._chunks[number]))
        return opened[1][place]

    def __iter__(self) -> Iterator[T]:
        for chunk in self._chunks:
            yield from pickle.loads(chunk)
        yield from self._rest

    def __getstate__(self) -> dict[str, Any]:
        rest = self._rest
        end = len(rest) - len(rest) % CHUNK
        chunks = [pickle.dumps(rest[start : start + CHUNK], 5) for start in range(0, end, CHUNK)]
        return {"_chunks": self._chunks + chunks, "_rest": rest[end:], "_open": (-1, [])}
