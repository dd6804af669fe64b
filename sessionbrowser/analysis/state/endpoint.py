"""One request to an OpenAI-compatible endpoint."""

from __future__ import annotations

import http.client
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from urllib.parse import urlsplit

import orjson

from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.model.encoding import encode_json
from sessionbrowser.model.state.settings import StateSettings
from sessionbrowser.version import VERSION

_MOST_BYTES = 2 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ModelError(SessionBrowserError):
    """Its message never quotes the key, the request or the answer."""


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
    is_local = urlsplit(request.full_url).hostname in _LOOPBACK
    opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))

    def exchange() -> None:
        try:
            with opener.open(request, timeout=settings.timeout + 1) as response:
                answer.set_result(response.read(_MOST_BYTES))
        except urllib.error.HTTPError as error:
            error.close()
            answer.set_exception(ModelError(f"the server answered with status {error.code}"))
        except OSError as error:
            reason = getattr(error, "reason", None)
            answer.set_exception(ModelError(cause(reason if isinstance(reason, OSError) else error)))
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
    body = {"model": settings.model, "temperature": settings.temperature, "messages": messages}
    path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return urllib.request.Request(address._replace(path=path).geturl(), encode_json(body), headers)
