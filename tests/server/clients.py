"""What talks to a server in the tests: a program that uses the API, and a page's live channel."""

import json
import time
from contextlib import ExitStack

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from steadychat.testing.waiting import TIMEOUT, until
from tests.render.dom import parse

PREFIX = "/api/v1/chat"


def eventually(condition):
    until(condition, lambda: time.sleep(0.01), "a condition")
    return condition()


class Api(httpx.Client):
    """`address` is where the chat is mounted. Paths are relative to its API."""

    def __init__(self, address, headers=None, **options):
        options = {"timeout": TIMEOUT, "verify": False, "trust_env": False, **options}
        super().__init__(base_url=address + PREFIX, headers=headers, **options)
        self.address, self.credentials = address, headers or {}
        self._tabs = ExitStack()

    def __exit__(self, *error):
        self._tabs.close()
        super().__exit__(*error)

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def do(self, path, session, **fields):
        return self.post(path, json={"session_id": session, **fields})

    def done(self, path, session, **fields):
        return self.do(path, session, **fields).raise_for_status().json()

    def new(self):
        return self.post("/sessions").raise_for_status().json()["id"]

    def say(self, session, content="Q", **fields):
        return self.done("/messages", session, content=content, **fields)

    def items(self, session):
        return self.read("/history", session_id=session, limit=200)["items"]

    def contents(self, session):
        return [item["content"] for item in self.items(session)]

    def reply(self, session):
        """Waits until the conversation ends in an answer."""
        eventually(lambda: self.items(session)[-1]["role"] == "assistant")
        return self.items(session)[-1]

    def socket(self, session, **options):
        address = f"{self.address.replace('http', 'ws', 1)}{PREFIX}/live?session_id={session}"
        options = {"additional_headers": self.credentials, "close_timeout": 0.1, **options}
        return self._tabs.enter_context(connect(address, proxy=None, **options))

    def tab(self, session, **options):
        tab = Tab(self.socket(session, max_size=None, max_queue=None, **options))
        return tab.until(lambda: tab.state)


class Tab:
    """Applies the frames as the page does."""

    def __init__(self, socket):
        self.socket = socket
        self.state, self.reply = None, None
        self.bubbles = []

    @property
    def answer(self):
        texts = [block for block in self.reply.children if block.attributes.get("class") == "prose"]
        return texts[-1] if texts else parse("")

    @property
    def reasoning(self):
        return self.reply.all("details")[-1].children[1]

    def until(self, condition):
        until(condition, self._receive, "a frame")
        return self

    def shows(self, text):
        return self.until(lambda: self.reply and self.answer.text.strip() == text)

    def settles(self, length):
        return self.until(lambda: (self.state["length"], self.state["reply"]) == (length, None))

    def _receive(self):
        frame = json.loads(self.socket.recv(TIMEOUT))
        match frame["type"]:
            case "state":
                self.state = frame
            case "message":
                self.bubbles += parse(frame["markup"][frame["item"][0]]).children
            case "reply":
                kept = self.reply.children[: frame["kept"]] if frame["kept"] else []
                [self.reply] = parse(frame["markup"]["bubble"]).children
                self.reply.children[:0] = kept
                self.status = self.reply.children[-1].text
            case "patch":
                parts = {div.attributes.get("data-part"): div for div in self.reply.all("div")}
                for part, patches in frame["markup"].items():
                    parts[part].apply(patches)
                self.status = frame.get("status", self.status)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        while True:
            socket.recv(TIMEOUT)
    return closed.value.rcvd and closed.value.rcvd.code
