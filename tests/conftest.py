"""Every test runs in a scratch home, in UTC, with none of this machine's variables or programs."""

import gc
import os
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import FakeHome
from tests.support.platforms import (
    WINDOWS,
    apply_time_zone,
    read_and_write_text_alike,
    skip_what_this_system_lacks,
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

KEPT_VARIABLES = ("PYTEST_", "SESSIONBROWSER_TEST_", "TMPDIR", "COVERAGE_", "TEXTUAL_SNAPSHOT_")

skip_what_this_system_lacks()
read_and_write_text_alike()


def pytest_collection_finish():
    """Or the collector would spend a fifth of the run going through the modules again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    fake = FakeHome(tmp_path / "home")
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in fake.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(fake.path)
    apply_time_zone()
    return fake


@pytest.fixture
def time_zone(monkeypatch):
    if WINDOWS:
        pytest.skip("Windows takes no zone's name from TZ")

    def choose(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    return choose


@pytest.fixture
def anyio_backend():
    return "asyncio"
