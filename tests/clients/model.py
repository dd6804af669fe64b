"""A model on loopback that keeps every request, and answers from a script."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.clients.protocols import Call, protocol_for

PORT = 18_080  # Each run has a network of its own, so the port is always free.
URL = f"http://127.0.0.1:{PORT}"
REPLY = "The loopback model answers."
_INPUT_TOKENS = re.compile(r'("(?:input|prompt|total)(?:_tokens|TokenCount)": )\d+')
_MOST_REPEATS, _PAUSE_SECONDS = 30, 2


class Model(ThreadingHTTPServer):
    """Side requests, such as for a title, offer no tools and use up none of the script.

    With a `summary`, the first answer reports a full context, so that the client compacts, and side
    requests are answered with that summary.
    """

    def __init__(self, script, summary=None):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = [answer if isinstance(answer, str) else Call(*answer) for answer in script]
        self.requests, self.faults = [], []
        self.aside, self.is_full = summary or REPLY, bool(summary)
        self._last_answer, self._repeats = REPLY, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def respond(self, path, body):
        protocol = protocol_for(path)
        self.requests.append({"path": path, "body": body})
        if why := protocol.fault(body):
            return self._refuse(why)
        if plain := protocol.plain_answer(path, body, self.aside):
            return 200, "application/json", json.dumps(plain)
        tools = protocol.tools(body)
        answer = self._next_answer(protocol, body) if tools else self.aside
        if isinstance(answer, Call):
            matching = [tool for tool in tools if tool.endswith(answer.name)]
            if not matching:
                return self._refuse(f"{answer.name} is not among the offered tools: {tools}")
            answer = answer._replace(name=min(matching, key=len))
        stream = protocol.stream(body, answer)
        if tools and self.is_full:
            stream, self.is_full = _INPUT_TOKENS.sub(r"\g<1>3000000", stream), False
        return 200, "text/event-stream", stream

    def _next_answer(self, protocol, body):
        if isinstance(call := self._last_answer, Call) and call.until and self._repeats < _MOST_REPEATS:
            results = [part.text for part in protocol.parts(body) if part.role == "tool"]
            if call.until not in "".join(results[-1:]):
                self._repeats += 1
                time.sleep(_PAUSE_SECONDS)
                return call
        self._last_answer = self.script.pop(0) if self.script else REPLY
        return self._last_answer

    def _refuse(self, why):
        self.faults.append(why)
        error = {"type": "error", "error": {"type": "invalid_request_error", "message": why}}
        return 400, "application/json", json.dumps(error)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_error(426)  # Refused a WebSocket, a client falls back to POST.

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, kind, text = self.server.respond(self.path, body)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
