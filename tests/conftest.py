"""Every test runs in a scratch home, in UTC, with none of this machine's variables or programs."""

import os
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import FakeHome

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

KEPT_VARIABLES = ("PYTEST_", "SESSIONBROWSER_TEST_", "SYSTEMROOT", "TMPDIR", "COVERAGE_", "TEXTUAL_SNAPSHOT_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    fake = FakeHome(tmp_path / "home")
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in fake.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(fake.path)
    time.tzset()
    return fake


@pytest.fixture
def time_zone(monkeypatch):
    def choose(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    return choose


@pytest.fixture
def anyio_backend():
    return "asyncio"
