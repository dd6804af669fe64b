"""The `[state]` table of `config.toml`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from sessionbrowser.base.config import Settings

LOG_LEVELS = ("debug", "info", "warning", "error", "off")
SMALL_CONTEXT = 4_096  # What a local server often gives a model. Ollama cuts the rest without a word.
_USUAL_CONTEXT = 16_384


class Provider(NamedTuple):
    base_url: str = ""
    key_variable: str = ""
    model: str = ""


PROVIDERS = {
    "opencode-zen": Provider("https://opencode.ai/zen/v1", "OPENCODE_ZEN_API_KEY", "big-pickle"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openai/gpt-4o-mini"),
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-4o-mini"),
    "nvidia": Provider("https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", "meta/llama-3.1-8b-instruct"),
    "local": Provider("http://127.0.0.1:11434/v1"),
}


class StateSettings(NamedTuple):
    max_episodes: int
    max_tokens: int
    storage_folder: str  # Empty for our data folder. A relative one is in the session's project.
    injection: bool
    log_level: str
    refine: bool  # The consent without which nothing is sent.
    auto_summary: bool
    base_url: str
    api_key_variable: str
    model: str
    temperature: float | None  # Some models refuse any.
    context_tokens: int
    timeout: float


def is_local(url: str) -> bool:
    return bool(re.match(r"(?i)\w+://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)", url))


def read_state_settings(settings: Settings) -> StateSettings:
    table = settings.table("state")

    def choice(key: str, default: str, choices: Collection[str]) -> str:
        if (value := table.get(key, default)) != default and value not in choices:
            raise table.error(key, f"one of {', '.join(choices)}")
        return value

    provider = PROVIDERS.get(choice("provider", "", PROVIDERS), Provider())
    base_url = table.get("base_url", provider.base_url)
    found = StateSettings(
        max_episodes=table.get("max_episodes", 4),
        max_tokens=table.get("max_tokens", 5_000),
        storage_folder=table.get("storage_folder", ""),
        injection=table.get("injection", True),
        log_level=choice("log_level", "info", LOG_LEVELS),
        refine=table.get("refine", False),
        auto_summary=table.get("auto_summary", True),
        base_url=base_url,
        api_key_variable=table.get("api_key_variable", provider.key_variable),
        model=table.get("model", provider.model),
        temperature=table.get("temperature", 0.0) if "temperature" in table.values else None,
        context_tokens=table.get("context_tokens", SMALL_CONTEXT if is_local(base_url) else _USUAL_CONTEXT),
        timeout=table.get("timeout", 20.0),
    )
    for key, wanted, valid in (
        ("max_episodes", "at least 1", found.max_episodes >= 1),
        ("max_tokens", "at least 1", found.max_tokens >= 1),
        ("storage_folder", "a path", "\0" not in found.storage_folder),
        ("temperature", "from 0 to 2", 0 <= (found.temperature or 0) <= 2),
        ("context_tokens", "at least 2048", found.context_tokens >= 2_048),
        ("timeout", "above 0 and at most 3600 seconds", 0 < found.timeout <= 3_600),
    ):
        if not valid:
            raise table.error(key, wanted)
    return found
