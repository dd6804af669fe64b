"""A model on loopback that keeps every request, and answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.clients.protocols import Call, protocol_for

PORT = 18_080  # Each run has a network of its own, so the port is always free.
URL = f"http://127.0.0.1:{PORT}"
REPLY = "The loopback model answers."


class Model(ThreadingHTTPServer):
    """Side requests, such as for a title, offer no tools and use up none of the script."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = [answer if isinstance(answer, str) else Call(*answer) for answer in script]
        self.requests, self.faults = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def respond(self, path, body):
        protocol = protocol_for(path)
        self.requests.append({"path": path, "body": body})
        if why := protocol.fault(body):
            return self._refuse(why)
        if plain := protocol.plain_answer(path, body, REPLY):
            return 200, "application/json", json.dumps(plain)
        tools = protocol.tools(body)
        answer = self.script.pop(0) if tools and self.script else REPLY
        if isinstance(answer, Call):
            matching = [tool for tool in tools if tool.endswith(answer.name)]
            if not matching:
                return self._refuse(f"{answer.name} is not among the offered tools: {tools}")
            answer = answer._replace(name=min(matching, key=len))
        return 200, "text/event-stream", protocol.stream(body, answer)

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
