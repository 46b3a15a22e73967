from contextlib import ExitStack, aclosing, closing

import pytest

from steadychat import Chat
from steadychat.testing import serve
from tests.agents.scripted import Script
from tests.agents.talk import Talk
from tests.server.clients import Api


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def talk_to(stack, tmp_path):
    """Each call starts another worker on the same database."""
    asked = []

    def talk_to(respond, session=None, **settings):
        async def watched(turn):
            calls = []
            async with aclosing(respond(turn)) as outputs:
                async for output in outputs:
                    calls += [output] if getattr(output, "needs_approval", False) else []
                    yield output
            asked.extend(calls)

        chat = Chat(watched, tmp_path / "chat.db", uploads=True, **settings)
        api = stack.enter_context(
            Api(stack.enter_context(serve(stack.enter_context(closing(chat)))))
        )
        return Talk(api, session or api.new(), asked)

    return talk_to


@pytest.fixture
def script():
    return Script()
