import pytest

from steadychat.memory.prompt import text_of
from tests.server.clients import eventually
from tests.server.conftest import launch  # noqa: F401


class Writer:
    """Someone who talks to a chat over HTTP, and sees each turn that the model is given."""

    def __init__(self, start, **settings):
        self.turns = []
        self.chat, self.api = start(self.respond, uploads=True, **settings)
        self.answer = ["Noted."]

    def respond(self, turn):
        self.turns.append(turn)
        yield from self.answer

    def begin(self, texts):
        roles = ("user", "assistant")
        messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]
        self.session = self.chat.create(messages=messages).id
        self.ids = [item["id"] for item in self.page(200)]
        return self

    def page(self, limit):
        return self.api.read("/history", session_id=self.session, limit=limit)["items"]

    def ask(self, question, **fields):
        """All the text of the prompt."""
        asked = self.api.say(self.session, question, **fields)
        eventually(lambda: self.page(1)[0]["position"] > asked["position"])
        return "\n".join(map(text_of, self.turns[-1].messages))

    def do(self, path, **fields):
        return self.api.done(path, self.session, **fields)

    def read(self, path, **query):
        return self.api.read(path, session_id=self.session, **query)

    def correct(self, message_id, content):
        body = {"session_id": self.session, "content": content}
        self.api.patch(f"/messages/{message_id}", json=body).raise_for_status()

    def upload(self, name, data):
        query = {"session_id": self.session, "name": name}
        return self.api.post("/files", params=query, content=data).json()["id"]


@pytest.fixture
def writer(launch):  # noqa: F811
    def writer(texts, **settings):
        return Writer(launch, **{"context_tokens": 1500, **settings}).begin(texts)

    return writer
