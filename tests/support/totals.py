"""Checking that every way to group usage comes to the same total."""

import pytest

from sessionbrowser.model import Tokens
from sessionbrowser.model.totals.stats import BREAKDOWNS


def total_of(groups):
    return sum((group.tokens for group in groups if group.tokens), Tokens())


def assert_adds_up(library, filters=None):
    stats = library.stats(filters, also=BREAKDOWNS)
    total = stats.total
    for by, groups in stats.breakdowns.items():
        assert total_of(groups) == total_of([total]), by
        assert sum(group.requests for group in groups) == total.requests, by
        assert sum(group.cost_usd or 0 for group in groups) == pytest.approx(total.cost_usd or 0), by
        assert {s.key for group in groups for s in group.sessions} == {s.key for s in total.sessions}, by
    return stats
