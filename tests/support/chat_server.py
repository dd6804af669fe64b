"""An OpenAI-compatible server on the loopback address."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], "body": body})
        if server.stalls:
            server.over.wait()
        content = server.answer if isinstance(server.answer, str) else json.dumps(server.answer)
        data = server.raw or json.dumps({"choices": [{"message": {"content": content}}]}).encode()
        with suppress(OSError):
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server():
    """Set `answer`, `raw`, `status` or `stalls`, and read `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.answer, server.raw, server.status, server.stalls = {"goal": "A refined goal"}, b"", 200, False
        server.requests, server.over = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
