"""One conversation with an agent, through HTTP."""

from dataclasses import dataclass

from tests.server.clients import Api, eventually


def of_type(item, kind):
    return [part for part in item["parts"] if part["type"] == kind]


def steps(item):
    return [(part["name"], part["state"]) for part in of_type(item, "tool")]


@dataclass
class Talk:
    api: Api
    session: str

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

    def page(self):
        return self.api.get(f"{self.api.address}/c/{self.session}").text

    def waiting(self, count=1):
        """The calls that wait, once there are so many and the responder has ended."""
        return eventually(lambda: calls if len(calls := self._waiting()) == count else None)

    def answer(self, *answers):
        for call, approved in zip(self.waiting(len(answers)), answers, strict=True):
            self.do("/approvals", call_id=call.id, approved=approved)
