"""One conversation with an agent, through HTTP."""

import time
from dataclasses import dataclass

from steadychat.testing.waiting import until
from tests.server.clients import Api, eventually


def of_type(item, kind):
    return [part for part in item["parts"] if part["type"] == kind]


def steps(item):
    return [(part["name"], part["state"]) for part in of_type(item, "tool")]


@dataclass
class Talk:
    api: Api
    session: str
    asked: list
    """The calls that wait for an answer."""

    def ask(self, question, **fields):
        self.api.say(self.session, question, **fields)
        return self.reply()

    def reply(self):
        return self.api.reply(self.session)

    def do(self, path, **fields):
        return self.api.done(path, self.session, **fields)

    def attach(self, name, data):
        query = {"session_id": self.session, "name": name}
        return self.api.post("/files", params=query, content=data).raise_for_status().json()["id"]

    def download(self, part):
        return self.api.get(f"/files/{part['id']}").raise_for_status().content

    def waiting(self, count=1):
        eventually(lambda: len(self.asked) == count)
        return list(self.asked)

    def answer(self, *answers):
        calls = self.waiting(len(answers))
        self.asked.clear()
        for call, approved in zip(calls, answers, strict=True):
            self._answer(call_id=call.id, approved=approved)

    def _answer(self, **fields):
        """A call can be answered once the store has it."""
        until(
            lambda: self.api.do("/approvals", self.session, **fields).is_success,
            lambda: time.sleep(0.01),
            "the call to wait",
        )
