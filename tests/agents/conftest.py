from contextlib import ExitStack, closing

import pytest

from steadychat import Chat
from steadychat.testing import serve
from tests.agents.talk import Talk
from tests.server.clients import Api


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def talk_to(stack, tmp_path):
    """Each call starts another worker on the same database."""

    def talk_to(respond, session=None, **settings):
        chat = stack.enter_context(
            closing(Chat(respond, tmp_path / "db", uploads=True, **settings))
        )
        api = stack.enter_context(Api(stack.enter_context(serve(chat))))
        return Talk(api, session or api.new())

    return talk_to
