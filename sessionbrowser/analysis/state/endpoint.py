"""One request to an OpenAI-compatible endpoint."""

import http.client
import re
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from urllib.parse import urlsplit

import orjson

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.redaction import MARK, safe_line
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.model.state.settings import StateSettings, is_local
from sessionbrowser.version import VERSION

_MOST_BYTES = 2 << 20
_REASON_KEYS = ("error", "message", "detail")


class ModelError(SessionBrowserError):
    """Its message never quotes the key, the request or the answer."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason  # In the server's words, which may quote the request. It is never logged.

    @property
    def is_too_long(self) -> bool:
        return bool(re.search(r"(?i)context|too (?:long|large|many tokens)|maximum.*tokens", self.reason))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: object, **named: object) -> None:
        """Following one would hand the key to a host that nobody chose."""


def complete(
    settings: StateSettings,
    variables: Mapping[str, str],
    instructions: str,
    text: str,
    cancelled: Callable[[], bool],
) -> str:
    """The model's answer. The timeout is for the whole exchange, however slowly the server trickles."""
    request, answer = _request(settings, variables, instructions, text), Future[bytes]()
    proxies = urllib.request.ProxyHandler({} if is_local(settings.base_url) else None)
    opener = urllib.request.build_opener(_NoRedirects, proxies)

    def exchange() -> None:
        try:
            with opener.open(request, timeout=settings.timeout + 1) as response:
                answer.set_result(response.read(_MOST_BYTES))
        except urllib.error.HTTPError as error:
            reason = _reason(error, variables.get(settings.api_key_variable, "").strip())
            answer.set_exception(ModelError(f"the server answered with status {error.code}", reason))
        except OSError as error:
            inner = getattr(error, "reason", None)
            answer.set_exception(ModelError(cause(inner if isinstance(inner, OSError) else error)))
        except (http.client.HTTPException, ValueError) as error:
            answer.set_exception(ModelError(f"the exchange failed with {type(error).__name__}"))

    threading.Thread(target=exchange, daemon=True).start()
    deadline = time.monotonic() + settings.timeout
    while not wait([answer], timeout=0.05).done:
        if cancelled() or time.monotonic() > deadline:
            raise ModelError("cancelled" if cancelled() else f"no answer in {settings.timeout:g} seconds")
    try:
        content = orjson.loads(answer.result())["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError):
        content = None
    if not isinstance(content, str):
        raise ModelError("the answer is not a chat completion")
    return content


def _reason(error: urllib.error.HTTPError, key: str) -> str:
    try:
        with error:
            said: object = error.read(_MOST_BYTES).decode(errors="replace")
    except (OSError, http.client.HTTPException):
        return ""
    with suppress(ValueError):
        said = orjson.loads(str(said))
    while isinstance(said, dict | list) and said:
        said = said[0] if isinstance(said, list) else next(filter(None, map(said.get, _REASON_KEYS)), None)
    if not isinstance(said, str) or said.lstrip().startswith("<"):  # A proxy's page.
        return ""
    return safe_line(said.replace(key, MARK) if key else said, 300).rstrip(".")


def _request(
    settings: StateSettings, variables: Mapping[str, str], instructions: str, text: str
) -> urllib.request.Request:
    try:
        address = urlsplit(settings.base_url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ModelError("[state] needs a provider, or a base_url that starts with http:// or https://")
    if not settings.model:
        raise ModelError("[state] names no model")
    headers = {"Content-Type": "application/json", "User-Agent": f"sessionbrowser/{VERSION}"}
    if settings.api_key_variable:
        if not (key := variables.get(settings.api_key_variable, "").strip()):
            raise ModelError("the variable that api_key_variable or the provider names is not set")
        headers["Authorization"] = f"Bearer {key}"
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    body: dict[str, object] = {"model": settings.model, "messages": messages}
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return urllib.request.Request(address._replace(path=path).geturl(), encode_json(body), headers)
