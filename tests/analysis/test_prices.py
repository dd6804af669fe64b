import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.analysis.cost import prices as prices_module
from sessionbrowser.analysis.cost.prices import Prices
from sessionbrowser.base.config import Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.model import Request
from tests.support.home import START
from tests.support.recordings import CHECKOUT

MILLION = 1_000_000


def prices_in(home, toml=""):
    home.configure(toml)
    environment = home.environment()
    return Prices(Settings.load(environment.config_dir / "config.toml"), environment.cache_dir)


def price(prices, model, time=START, **counts):
    return prices.price(Request(time, model, **counts))


def reference(model, time, input, output, reasoning, cache_read, cache_write, cache_write_1h):
    usage = Usage(
        input_tokens=input + cache_read + cache_write,
        output_tokens=output + reasoning,
        output_reasoning_tokens=reasoning,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
        cache_write_1h_tokens=cache_write_1h,
    )
    return float(
        calc_price(usage, model, genai_request_timestamp=datetime.fromtimestamp(time, UTC)).total_price
    )


@given(
    st.sampled_from(
        ["claude-sonnet-4-5-20250929", "claude-opus-4-6", "gpt-5.5", "gemini-2.5-pro", "deepseek-chat"]
    ),
    st.integers(1_740_000_000, 1_810_000_000),
    st.lists(st.integers(0, 150_000), min_size=6, max_size=6),
)
def test_any_request_costs_what_genai_prices_says(home, model, time, counts):
    counts[4] += counts[5]
    assert prices_in(home).price(Request(time, model, *counts)) == pytest.approx(
        reference(model, time, *counts)
    )


def test_every_model_of_the_big_makers_costs_what_genai_prices_says(home):
    prices = prices_in(home)
    makers = [
        p for p in providers if p.id in ("anthropic", "openai", "google", "deepseek", "x-ai", "moonshotai")
    ]
    compared = 0
    for model in (model.id for maker in makers for model in maker.models):
        for request in ((START, 10, 20, 30, 40, 50, 5), (1_800_050_000, 9, 8, 7, 300_000, 600, 500)):
            try:
                wanted = reference(model, *request)
            except LookupError:
                continue
            assert prices.price(Request(request[0], model, *request[1:])) == pytest.approx(wanted), model
            compared += 1
    assert compared > 200


def test_a_long_prompt_moves_the_whole_request_to_the_higher_tier(home):
    prices = prices_in(home)
    assert price(prices, "claude-sonnet-4-5", input=200_000) == pytest.approx(0.6)
    assert price(prices, "claude-sonnet-4-5", input=200_000, cache_read=1) == pytest.approx(1.2000006)


@pytest.mark.parametrize(
    "model",
    ["claude-opus-5-6", "claude-opus-5-6[1m]", "Claude-Opus-5-6-20261101", "anthropic/claude-opus-5.6"],
)
def test_a_new_model_and_its_one_hour_writes_are_priced(home, model):
    cost = price(prices_in(home), model, output=MILLION, cache_write=3 * MILLION, cache_write_1h=MILLION)
    assert cost == pytest.approx(20 + 2 * 5 + 8)


@pytest.mark.parametrize(
    "model", ["anthropic/claude-haiku-4.5", "claude-haiku-4-5@20251001", "my-gateway/claude-haiku-4-5"]
)
def test_a_gateway_s_name_for_a_model_is_understood(home, model):
    assert price(prices_in(home), model, output=MILLION) == pytest.approx(5)


@pytest.mark.parametrize(
    "model", ["deepseek-r1:8b", "ollama/deepseek-r1", "mock-coder", "", "unattributed", "half \ud83d"]
)
def test_an_unknown_model_has_no_price(home, model):
    assert price(prices_in(home), model, input=5) is None


@pytest.mark.parametrize(
    ("model", "tier", "cost"),
    [
        ("claude-opus-4-6", "fast", 3.0),
        ("claude-opus-5-6", "fast", 0.8),
        ("gpt-5.4", "priority", 0.5),
        ("gpt-5.4", "flex", 0.125),
        ("gpt-5.4", "new-tier", 0.25),
        ("gpt-oss-20b", "local", None),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "", 0.33),
        ("bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "", 0.33),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "",
            0.33,
        ),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", "", 0.3),
    ],
)
def test_a_tier_or_a_region_has_its_own_price(home, model, tier, cost):
    assert price(prices_in(home), model, input=100_000, tier=tier) == (cost and pytest.approx(cost))


def test_settings_price_an_unknown_model_and_change_one_rate_of_a_known_one(home):
    prices = prices_in(
        home,
        '[prices."Local-7.5b"]\ninput = 1\noutput = 2\n[prices."local-*"]\ninput = 0\noutput = 0\n'
        "[prices.claude-haiku-4-5]\noutput = 50\n[prices.half-priced]\ninput = 1",
    )
    assert price(prices, "local-7.5b", cache_read=MILLION, reasoning=MILLION) == 3
    assert price(prices, "local-other", input=MILLION) == 0
    assert price(prices, "claude-haiku-4-5", input=MILLION, reasoning=MILLION) == 51
    assert price(prices, "half-priced", output=5) is None


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[prices]\nx = 3", "prices.x must be a table"),
        ('[prices.x]\ninput = "3"', "prices.x.input must be a number"),
        ("[prices.x]\ninput = -1", "0 or more"),
        ("[prices.x]\ninput = nan", "0 or more"),
        ("[prices.x]\nimput = 1", "prices.x.imput is not a rate"),
        ("[prices.gpt-5.5]\ninput = 1", r'in quotes: \[prices."gpt-5.5"\]'),
    ],
)
def test_a_bad_price_names_its_field(home, toml, message):
    with pytest.raises(ConfigError, match=f"config.toml.*{message}"):
        prices_in(home, toml)


def test_the_fingerprint_follows_the_settings_and_the_package(home, monkeypatch):
    seen = [prices_in(home).fingerprint]
    assert prices_in(home, 'theme = "x"').fingerprint == seen[0]
    assert "unknown" not in seen[0]
    seen.append(prices_in(home, "[prices.x]\ninput = 1").fingerprint)
    monkeypatch.setattr(prices_module, "_installed_edition", lambda: "next")
    seen.append(prices_in(home).fingerprint)
    assert len(set(seen)) == 3


def test_a_model_seen_before_does_not_import_genai_prices(home):
    wanted = [price(prices_in(home), model, input=9) for model in ("gpt-5.5", "mock-coder")]
    script = (
        "import sys, pathlib\n"
        "from sessionbrowser.analysis.cost.prices import Prices, Settings\n"
        "prices = Prices(Settings({}, pathlib.Path()), pathlib.Path(sys.argv[1]))\n"
        "from sessionbrowser.model import Request\n"
        f"print([prices.price(Request({START}, m, 9)) for m in ('gpt-5.5', 'mock-coder')])\n"
        "assert not {'genai_prices', 'importlib.metadata'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, str(home.environment().cache_dir)]
    assert subprocess.check_output(command, cwd=CHECKOUT, text=True).strip() == str(wanted)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:40], lambda _: b"[]", lambda data: data.replace(b"input", b"other")]
)
def test_a_damaged_memory_of_prices_is_ignored(home, damage):
    wanted = price(prices_in(home), "claude-haiku-4-5", input=9)
    file = home.environment().cache_dir / "prices"
    file.write_bytes(damage(file.read_bytes()))
    assert price(prices_in(home), "claude-haiku-4-5", input=9) == wanted


def test_prices_work_where_nothing_can_be_written(home):
    (home.path / ".cache").write_text("a file, so no folder can be made here")
    assert price(prices_in(home), "claude-haiku-4-5", input=MILLION) == 1
