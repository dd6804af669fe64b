"""Putting Windows paths in the place of a recorded home's own."""

import json
import os
import re
import sqlite3
from contextlib import closing, suppress
from hashlib import md5, sha256

import zstandard

_PATH = re.compile(r"(file://)?/home/dev/projects((?:/my\.notes-app v2|/[\w.-]+)*)")


# Some clients name a project by a hash of its path, or by its path with dashes.
_HASHED = "/home/dev/projects/logship", "C:\\Users\\Dev\\projects\\logship"
_NAMES = {"home-dev-projects-": "c-Users-Dev-projects-"} | dict(
    [digest(path.encode()).hexdigest() for path in _HASHED] for digest in (md5, sha256)
)


def _renamed(text):
    for old, new in _NAMES.items():
        text = text.replace(old, new)
    return text


def on_windows(text):
    def path(found):
        if found[1]:
            return f"file:///c%3A/Users/Dev/projects{found[2]}"
        return "C:\\Users\\Dev\\projects" + found[2].replace("/", "\\")

    return _renamed(_PATH.sub(path, text))


def _converted(value):
    """Text that holds JSON is converted inside, where a backslash is written twice."""
    if isinstance(value, dict):
        if value.get("scheme") == "file":  # An editor's URI.
            return value | {"path": value["path"].replace("/home/dev", "/c:/Users/Dev")}
        return {on_windows(key): _converted(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_converted(each) for each in value]
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return _converted(value.decode()).encode()
    if not isinstance(value, str):
        return value
    if "/home/dev" not in value:
        return _renamed(value)
    with suppress(ValueError):
        return json.dumps(_converted(json.loads(value)), ensure_ascii=False, separators=(",", ":"))
    return on_windows(value)


def _convert_database(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("converted", 1, _converted)
        columns = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.sql NOT LIKE 'CREATE VIRTUAL%'"""
        for table, column in database.execute(columns).fetchall():
            change = f'UPDATE "{table}" SET "{column}" = converted("{column}")'
            database.execute(f"""{change} WHERE instr(CAST("{column}" AS TEXT), '/home/dev')""")


def move_to_windows(home):
    for path in [path for path in home.rglob("*") if path.is_file()]:
        data, named = path.read_bytes(), home / _renamed(str(path.relative_to(home)))
        if data.startswith(b"SQLite format"):
            _convert_database(path)
        elif path.suffix == ".zst":
            lines = zstandard.ZstdDecompressor().decompressobj().decompress(data).split(b"\n")
            path.write_bytes(zstandard.compress(b"\n".join(map(_converted, lines))))
        elif b"/home/dev" in data:
            pieces = [data] if path.suffix == ".json" else data.split(b"\n")
            path.write_bytes(b"\n".join(map(_converted, pieces)))
        if named != path:
            os.renames(path, named)
