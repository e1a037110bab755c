"""An OpenAI-compatible server on loopback that answers, or fails, as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content, finish_reason="stop", **more):
    return {"choices": [{"message": {"role": "assistant", "content": content, **more}, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"authorization": self.headers["Authorization"]})
        answer = self.server.refuse(request) or self.server.answer(request["messages"][-1]["content"])
        if answer == "stall":
            self.server.closing.wait()
        if answer in ("stall", "hang up"):
            return
        if isinstance(answer, int):
            answer = (answer, self.headers["Authorization"])
        status, body = (answer[0], {"error": {"message": answer[1]}}) if isinstance(answer, tuple) else (200, answer)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def chat_server():
    """Set its `answer` to a function from the last message to a body, a status, "stall" or "hang up".

    A status may come as a pair with its message. `refuse` sees the whole request first, and may answer in its place.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.closing, server.refuse = [], threading.Event(), lambda request: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
