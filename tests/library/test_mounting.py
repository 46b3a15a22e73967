"""Django has no mounts of its own; tests/examples runs the chat beside it."""

from contextlib import closing, contextmanager

import pytest
from fastapi import FastAPI
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from steadychat import Chat
from steadychat.testing import SteppedResponder, serve
from tests.e2e.tab import rounds
from tests.library.proxy import proxy
from tests.library.visitor import ask, expect_last, ready


def in_fastapi(chat, prefix):
    app = FastAPI()
    app.mount(prefix, chat)
    return serve(app)


def in_starlette(chat, prefix):
    outer, _, inner = prefix.rpartition("/")
    return serve(Starlette(routes=[Mount(outer, routes=[Mount(f"/{inner}", chat)])]))


@contextmanager
def behind_a_proxy(chat, prefix):
    with serve(chat) as upstream, proxy(upstream, prefix) as address:
        yield address


@pytest.mark.parametrize(
    ("host", "prefix"),
    [
        (in_fastapi, "/chat"),
        (in_fastapi, "/api/v1/chat/c"),  # The words of our own routes.
        (in_starlette, "/équipe 7/static"),
        (behind_a_proxy, "/tools/chat"),
    ],
)
def test_the_page_works_under_any_prefix(host, prefix, steady_page, tmp_path):
    page, responder, failed = steady_page, SteppedResponder(), []
    page.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    chat = Chat(responder, tmp_path / "chat.db", identify=lambda _: "one")
    with closing(chat), host(chat, prefix) as address, closing(responder):
        session_id = chat.create(messages=rounds(30), user="one").id
        for slash in ("", "/"):
            page.goto(address + prefix + slash)
            ask(page, f"Hello{slash}")
            responder.send("The first half")
            expect(page.locator("[data-streaming]")).to_have_text("The first half")
            responder.send(f" and the second{slash}")
            responder.finish()
            expect_last(page, f"The first half and the second{slash}")

        chat.append(session_id, "From the team's code", user="one")
        expect_last(page, "From the team's code")
        page.get_by_role("button", name="First", exact=True).click()
        expect(page.get_by_label("Question 1", exact=True)).to_be_in_viewport()
        page.get_by_role("button", name="New conversation").click()
        expect(page.locator("[data-message-id]")).to_have_count(0)
        ready(page)
    assert failed == []
