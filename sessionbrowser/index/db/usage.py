"""Reading usage and tool use back out: from the rollups, and from single requests where a range cuts one."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import Any

import orjson

from sessionbrowser.index.db.requests import counted_requests
from sessionbrowser.index.db.schema import QUARTER
from sessionbrowser.index.refresh.ownership import Pricing
from sessionbrowser.model.stats import ToolRow, UsageRow

_FOREVER = 10**13


class UsageQueries:
    """About some sessions, by their numbers, from `since` to `until`. Both ends are included."""

    def __init__(
        self, connection: Connection, numbers: Collection[int], since: float | None, until: float | None
    ) -> None:
        self._connection = connection
        self._sessions = f"session IN ({','.join(map(str, sorted(numbers)))})"
        self._since = -_FOREVER if since is None else since
        self._until = _FOREVER if until is None else until
        # Stores count in milliseconds, so a day that ends within one of midnight leaves nothing out.
        first, last = int(-(-self._since // QUARTER)), int((self._until + 0.00075) // QUARTER) - 1
        self._whole = "1" if since is until is None else f"quarter BETWEEN {first} AND {last}"
        ends = {int(end // QUARTER) for end in (since, until) if end is not None}
        self._cut = ",".join(str(quarter) for quarter in ends if not first <= quarter <= last)

    def _rows(self, sql: str, *values: float) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def usage(self, pricing: Pricing) -> list[UsageRow]:
        rows = self._rows(
            f"""SELECT session, quarter * {QUARTER}, model, agent, requests,
                input, output, reasoning, cache_read, cache_write, cost, estimated, unpriced
            FROM usage WHERE {self._sessions} AND {self._whole}"""
        )
        if self._cut:
            rows += self._cut_usage(pricing)
        return rows

    def _cut_usage(self, pricing: Pricing) -> Iterator[Any]:
        """A row for each request in the quarter hours that lie partly in the range."""
        sql = (
            f"SELECT DISTINCT session, quarter FROM usage WHERE {self._sessions} AND quarter IN ({self._cut})"
        )
        for session, quarter in self._rows(sql):
            requests = counted_requests(self._connection, session, self._since, self._until)
            for time, model, *counts, own, agent, _ in requests:
                if int(time / QUARTER) == quarter and (own or any(counts)):
                    usd = pricing.price(model, time, *counts) if own is None else own
                    flags = (own is None and usd is not None, usd is None)
                    yield session, time, model, agent or "", 1, *counts[:5], usd, *flags

    def tool_use(self) -> list[ToolRow]:
        """In the quarter hours that lie wholly in the range."""
        sql = f"""SELECT name, sum(calls), sum(failures), '[' || group_concat(session) || ']'
            FROM tool_use WHERE {self._sessions} AND {self._whole} GROUP BY name"""
        return [(name, calls, failed, orjson.loads(users)) for name, calls, failed, users in self._rows(sql)]

    def cut_tool_use(self) -> list[tuple[int, float, float, str, int]]:
        """Session, start, end, tool and calls of each quarter hour that lies partly in the range."""
        sql = f"""SELECT session, quarter * {QUARTER}, (quarter + 1) * {QUARTER}, name, calls
            FROM tool_use WHERE {self._sessions} AND quarter IN ({self._cut})"""
        return self._rows(sql) if self._cut else []
