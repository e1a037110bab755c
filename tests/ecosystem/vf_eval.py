"""Runs `vf-eval` against a scripted model. The first argument is JSON: the reply to each text in a last message."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPLIES = json.loads(sys.argv[1])


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        reply = next(reply for text, reply in REPLIES.items() if text in asked)
        choice = {"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
        body = {"id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


with ThreadingHTTPServer(("127.0.0.1", 8000), Model) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run([Path(sys.executable).with_name("vf-eval"), *sys.argv[2:]]).returncode)
