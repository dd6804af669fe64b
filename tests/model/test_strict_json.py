"""It answers as orjson does, whether or not that has been loaded."""

import sys

import orjson
import pytest

from sessionbrowser.model import Todo, strict_json

TEXTS = [
    b'{"a":[1,-0,2.5,1e3,true,null,"\\u00e9\\n"],"a":"\xe6\x97\xa5"}',
    b'"\\ud83d\\ude00"',
    b'"\\ud83d"',
    b'"\\uDE00"',
    b'"\xed\xa0\xbd"',
    b'"\xff"',
    b'"a\nb"',
    b"\xef\xbb\xbf{}",
    '{"a":1}'.encode("utf-16"),
    '"\ud83d"',
    b"[NaN]",
    b"[-Infinity]",
    b"[1e999]",
    b"[18446744073709551615,123456789012345678901234567890]",
    b"[" * 5_000 + b"]" * 5_000,
    b"{} {}",
    b"",
]
VALUES = [{"é": [1, 2.5, None, '\x1b"\x7f\u2028']}, [float("nan")], "\ud83d", Todo("a", "pending"), {1, 2}]
VALUES += [orjson.loads(b'[{"a":' * half + b"1" + b"},2]" * half) for half in (40, 150)]


def outcome(function, given):
    try:
        return repr(function(given))
    except ValueError:
        return "not JSON"
    except TypeError:
        return "cannot be written"


@pytest.fixture
def unloaded(monkeypatch):
    """Only to the module under test does orjson look as if it had not been loaded."""
    monkeypatch.setattr(strict_json, "sys", type(sys)("sys"))
    monkeypatch.setattr(strict_json, "_bytes_left", 100_000)
    strict_json.sys.modules = {}


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: ascii(text[:20]))
def test_loads(unloaded, text):
    assert outcome(strict_json.loads, text) == outcome(orjson.loads, text)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_dumps(unloaded, value):
    assert outcome(strict_json.dumps, value) == outcome(orjson.dumps, value)


def test_orjson_takes_over_after_a_while(unloaded, monkeypatch):
    monkeypatch.setattr(orjson, "loads", lambda _: "orjson")
    assert [strict_json.loads(b" " * 40_000 + b"1") for _ in range(3)] == [1, 1, "orjson"]
