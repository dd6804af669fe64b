"""Long keys, made short."""

from hashlib import blake2b


def fingerprint(key: str) -> int:
    """A key as 64 bits, which an index holds in a quarter of the room."""
    return int.from_bytes(blake2b(key.encode("utf-8", "replace"), digest_size=8).digest(), signed=True)
