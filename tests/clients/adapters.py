"""One adapter for each real client: its package, what points it at the model, and its command line."""

import json
from typing import ClassVar

from tests.clients.model import URL


class Adapter:
    name: ClassVar[str]  # Its folder among the installed clients.
    client: ClassVar[str]  # As in `--client`.
    package: ClassVar[str]
    program: ClassVar[str]
    recording: ClassVar[str]  # The home in tests/recordings that this version wrote.
    variables: ClassVar[dict[str, str]] = {}
    needs_install_scripts = False

    def prepare(self, home):
        """Write what the client needs in its home folder, keeping what a test put there."""

    def arguments(self, prompt, session_id):
        """What follows the program to send one prompt with no interface. No id starts a new session."""
        raise NotImplementedError


def _add_settings(path, settings):
    def merged(old, new):
        both = isinstance(old, dict) and isinstance(new, dict)
        return new | {key: merged(value, new.get(key)) for key, value in old.items()} if both else old

    path.parent.mkdir(parents=True, exist_ok=True)
    old = json.loads(path.read_text()) if path.exists() else {}
    if (new := merged(old, settings)) != old:
        path.write_text(json.dumps(new, indent=2))


def _option(name, value):
    return [name, value] if value else []


class ClaudeCode(Adapter):
    name = client = "claude-code"
    package, program, recording = "@anthropic-ai/claude-code@2.1.358", "claude", "claude-code-2.1.358"
    needs_install_scripts = True
    variables = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }

    def arguments(self, prompt, session_id):
        return ["-p", prompt, *_option("--resume", session_id)]


class Codex(Adapter):
    name = client = program = "codex"
    package, recording = "@openai/codex@0.177.3", "codex-0.177.3"
    variables = {"MOCK_KEY": "dummy", "CODEX_API_KEY": "dummy"}
    model = "gpt-5.5"

    def prepare(self, home):
        self._root = home / ".codex"
        self._root.mkdir(exist_ok=True)

    def arguments(self, prompt, session_id):
        # Codex refuses another provider than the session's, and compacts first for another model.
        provider, model = "mock", self.model
        for path in self._root.glob(f"sessions/**/*{session_id}.jsonl") if session_id else ():
            for record in map(json.loads, path.read_bytes().splitlines()):
                if record["type"] == "session_meta":
                    provider = record["payload"]["model_provider"]
                elif record["type"] == "turn_context":
                    model = record["payload"]["model"]
        mock = f'{{name="mock",base_url="{URL}/v1",env_key="MOCK_KEY",wire_api="responses"}}'
        settings = [
            f'openai_base_url="{URL}/v1"',
            f"model_providers.mock={mock}",
            f'model_provider="{provider}"',
        ]
        options = [word for setting in settings for word in ("-c", setting)]
        return [
            "exec",
            "--skip-git-repo-check",
            *options,
            "-m",
            model,
            *_option("resume", session_id),
            prompt,
        ]


class OpenCode1(Adapter):
    name, client, program = "opencode-1", "opencode", "opencode"
    package, recording = "opencode-ai@1.19.5", "opencode-1.19.5"
    needs_install_scripts = True
    flags: ClassVar[list[str]] = []
    _provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
        "models": {"mock": {"tool_call": True, "limit": {"context": 2_000_000, "output": 8_000}}},
    }
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(
            {"provider": {"mock": _provider}, "model": "mock/mock", "small_model": "mock/mock"}
        ),
        "npm_config_offline": "true",
        **{
            f"OPENCODE_DISABLE_{feature}": "1"
            for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")
        },
    }

    def arguments(self, prompt, session_id):
        # `run` puts quotes round any argument that holds a space.
        return ["run", *self.flags, *_option("-s", session_id), "-m", "mock/mock", *prompt.split()]


class OpenCode2(OpenCode1):
    name, package, recording = "opencode-2", "@opencode/cli@2.2.5", "opencode-2.2.5"
    flags = ["--standalone"]


class Gemini(Adapter):
    name = client = program = "gemini"
    package, recording = "@google/gemini-cli@0.72.0", "gemini-0.72.0"
    variables = {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }

    def prepare(self, home):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},
            # Otherwise it deletes the recorded sessions once they are 30 days old.
            "general": {"enableAutoUpdate": False, "sessionRetention": {"enabled": False}},
        }
        _add_settings(home / ".gemini" / "settings.json", settings)

    def arguments(self, prompt, session_id):
        return ["-m", "gemini-2.5-pro", *_option("--resume", session_id), "-p", prompt]


class Pi(Adapter):
    name = client = program = "pi"
    package, recording = "@earendil-works/pi-coding-agent@1.10.0", "pi-1.10.0"
    variables = {"PI_OFFLINE": "1"}

    def prepare(self, home):
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy"}
        models = {"providers": {"mock": provider | {"models": [{"id": "mock-coder"}]}}}
        _add_settings(home / ".pi" / "agent" / "models.json", models)

    def arguments(self, prompt, session_id):
        return [*_option("--session", session_id), "-p", prompt]


ADAPTERS = {adapter.name: adapter for adapter in (ClaudeCode, Codex, OpenCode1, OpenCode2, Gemini, Pi)}
