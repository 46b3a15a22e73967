from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.applications import Starlette

from steadychat.testing import conversation, serve
from steadychat.testing.waiting import until


def test_an_app_that_cannot_start_says_so():
    @asynccontextmanager
    async def broken(app):
        raise OSError("No database")
        yield

    with pytest.raises(RuntimeError, match="failed to start"), serve(Starlette(lifespan=broken)):
        pass


def test_a_served_chat_has_its_messages_its_settings_and_a_stepped_reply(steady_serve):
    served = steady_serve(conversation(3), title="Harbour")
    session = {"session_id": served.session_id}
    with httpx.Client(base_url=f"{served.address}/api/v1/chat") as client:

        def contents():
            page = client.get("/history", params=session).json()
            return [item["content"] for item in page["items"]]

        assert contents() == [message["content"] for message in conversation(3)]
        assert "Harbour" in client.get(served.url).text
        client.post("/messages", json={**session, "content": "Go on."})
        served.responder.send("One, ", "two.")
        served.responder.finish()
        until(lambda: contents()[-2:] == ["Go on.", "One, two."], lambda: None, "the reply")
