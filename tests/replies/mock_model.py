"""A scripted OpenAI-compatible server on loopback.

    with MockModel(says("Hello, ", "world."), refuses(429, "Slow down")) as model:
        ...  # Use model.url as the base URL; what arrived is in model.requests.

Each request takes the next answer, and the last answer repeats.
"""

import json
import select
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = b"data: [DONE]\n\n"
HANG = object()
"""A step that sends only keep-alives until the client leaves, which sets `MockModel.left`."""
BREAK = object()
"""A step that drops the connection in the middle of the body."""


@dataclass
class Answer:
    """Each step is a dict (one event), bytes (sent as they are), HANG or BREAK."""

    steps: list
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: Message
    body: dict


def delta(content=None, finish=None, **fields):
    choice = {"index": 0, "delta": {"content": content, **fields}, "finish_reason": finish}
    return {"choices": [choice]}


def streams(*steps):
    return Answer(list(steps))


def says(*pieces, finish="stop"):
    return streams(*map(delta, pieces), delta(finish=finish), DONE)


def refuses(status, message, **fields):
    body = json.dumps({"error": {"message": message, **fields}}).encode()
    return Answer([body], status, {"retry-after-ms": "1"})


class MockModel(ThreadingHTTPServer):
    def __init__(self, *answers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers = list(answers) or [says("Hello, ", "world.")]
        self.requests = []
        self.pages = {}
        self.left = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._play(Answer([json.dumps(page).encode()], 200 if page else 404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(Request(self.path, self.headers, body))
        answers = self.server.answers
        with suppress(ConnectionError):
            self._play(answers.pop(0) if len(answers) > 1 else answers[0])

    def _play(self, answer):
        self.send_response(answer.status)
        framing = {"transfer-encoding": "chunked", "connection": "close"}
        for header in ({"content-type": "text/event-stream"} | framing | answer.headers).items():
            self.send_header(*header)
        self.end_headers()
        for step in answer.steps:
            if step is HANG:
                self._hang()
            if step is HANG or step is BREAK:
                return
            if isinstance(step, dict):
                step = f"data: {json.dumps(step, ensure_ascii=False)}\n\n".encode()
            self._send(step)
        self._send(b"")

    def _hang(self):
        with suppress(ConnectionError):
            while not select.select([self.connection], [], [], 0.02)[0]:
                self._send(b": keep-alive\n\n")
        self.server.left.set()

    def _send(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass
