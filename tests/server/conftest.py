"""One server for each database serves most tests, and each test is a user of their own."""

import secrets
from collections import defaultdict
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from steadychat import Chat
from steadychat.testing import SteppedResponder, serve
from tests.server.clients import Api


def running(db):
    responders = defaultdict(SteppedResponder)
    chat = Chat(
        lambda turn: responders[turn.user](turn),
        db,
        identify=lambda connection: connection.headers.get("x-user"),
        origins=["https://friend.example"],
        uploads=True,
        on_feedback=lambda feedback: None,
        max_replies=2,
        max_connections=12,
    )
    with closing(chat), serve(chat) as address:
        yield SimpleNamespace(chat=chat, db=db, address=address, responders=responders)
        for responder in list(responders.values()):
            responder.close()


@pytest.fixture(scope="session")
def sqlite_site(tmp_path_factory):
    yield from running(str(tmp_path_factory.mktemp("site") / "chat.db"))


@pytest.fixture(scope="session")
def postgresql_site(postgres):
    yield from running(postgres.new_database())


@pytest.fixture
def site(backend, request):
    return request.getfixturevalue(f"{backend}_site")


@pytest.fixture
def user():
    return secrets.token_hex(4)


@pytest.fixture
def model(site, user):
    with closing(site.responders[user]) as responder:
        yield responder


@pytest.fixture
def api(site, user, model):
    with Api(site.address, {"x-user": user}) as api:
        yield api


@pytest.fixture
def session(api):
    return api.new()


@pytest.fixture
def seed(site, user):
    def seed(count):
        roles = ("assistant", "user")
        messages = [{"role": roles[n % 2], "content": f"m{n}"} for n in range(1, count + 1)]
        return site.chat.create(messages=messages, user=user).id

    return seed


@pytest.fixture
def launch(tmp_path):
    """Serves a chat with settings of its own, inside the app that `host` makes of it."""
    with ExitStack() as stack:

        def launch(respond, host=lambda chat: chat, prefix="", **settings):
            chat = Chat(respond, **{"db": tmp_path / "chat.db", **settings})
            address = stack.enter_context(serve(host(stack.enter_context(closing(chat)))))
            return chat, stack.enter_context(Api(address + prefix))

        yield launch
