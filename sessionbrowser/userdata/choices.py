"""What a person decided about keeping."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sessionbrowser.userdata.database import UserDatabase, set_state, state


class Choices(NamedTuple):
    sessions: dict[str, bool]  # By key: True was asked for by name, and False was forgotten.
    automatic: bool | None  # None until they say.
    announced: bool  # They were told that sessions are kept.


def read_choices(database: UserDatabase) -> Choices:
    with database.reading() as connection:
        sessions = {key: bool(wanted) for key, wanted in connection.execute("SELECT * FROM keep_choices")}
        automatic, announced = state(connection, "keep_automatic"), state(connection, "keep_announced")
    return Choices(sessions, None if automatic is None else bool(automatic), bool(announced))


def choose_sessions(database: UserDatabase, keys: Iterable[str], wanted: bool) -> None:
    with database.writing() as connection:
        connection.executemany("REPLACE INTO keep_choices VALUES (?, ?)", [(key, wanted) for key in keys])


def set_flag(database: UserDatabase, name: Literal["keep_automatic", "keep_announced"], on: bool) -> None:
    with database.writing() as connection:
        set_state(connection, name, on)
