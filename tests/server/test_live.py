"""The live channel."""

import asyncio
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from steadychat import Reasoning, Status
from steadychat.core.connection import NOT_FOUND, TOO_MANY, TRY_AGAIN
from steadychat.render import to_html
from steadychat.replies.responder import WasReasoning
from steadychat.server.live import outlet
from steadychat.server.live.hub import Hub
from steadychat.server.live.outlet import Outlet
from steadychat.server.locale import Locale
from steadychat.store import Store
from steadychat.testing.waiting import TIMEOUT
from tests.render.dom import chunks, parse
from tests.server.clients import Tab, close_code, eventually

REPLY = "".join(
    f"Part {n} is **bold 😀**.\n\n- one\n- two\n\n```py\nx = {n}\n```\n\n" for n in range(10)
)


def test_ten_tabs_that_join_in_mid_reply_all_end_with_the_stored_message(api, session, model):
    api.say(session)
    tabs = []
    for part in chunks(REPLY, len(REPLY) // 10):
        model.send(*chunks(part, 3))
        tabs.append(api.tab(session))
    for tab in tabs:
        tab.until(
            lambda tab=tab: tab.reply and tab.answer.children == parse(to_html(REPLY)).children
        )
    model.finish()
    assert len(tabs) == 10
    for tab in tabs:
        tab.settles(2)
        [bubble] = tab.bubbles
        assert bubble.children[0].children == parse(to_html(REPLY)).children
        assert tab.state == tabs[0].state


def test_a_reply_goes_on_with_no_page_and_a_new_one_gets_it_from_the_first_word(
    api, session, model
):
    first = api.tab(session)
    api.say(session)
    model.send("One")
    first.shows("One").socket.close()
    model.send(" two")
    second = api.tab(session).shows("One two")
    model.send(" three")
    second.shows("One two three")


def test_reasoning_and_status_lines_are_shown_apart_from_the_answer(api, session, model):
    tab = api.tab(session)
    api.say(session)
    model.send("Hmm")
    tab.shows("Hmm")
    model.send(WasReasoning(), Reasoning(", so"), Status("<Searching>"))
    tab.until(lambda: tab.status == "<Searching>")
    assert api.tab(session).shows("").status == "<Searching>"
    model.send("Yes")
    tab.shows("Yes")
    assert (tab.reasoning.text.strip(), tab.status) == ("Hmm, so", "")


def test_reasoning_that_begins_after_the_bubble_is_shown_reaches_it(api, session, model):
    tab = api.tab(session)
    api.say(session)
    tab.until(lambda: tab.reply)
    model.send(Reasoning("["), Status("Held back until its syntax is clear"))
    tab.until(lambda: tab.status)
    model.send(Reasoning("so] be it"), "Yes")
    assert tab.shows("Yes").reasoning.text.strip() == "[so] be it"


def test_a_tab_hears_of_posts_titles_and_deletion(api, session):
    tab = api.tab(session)
    posted = api.say(session, "<py-script>", role="assistant")
    [bubble] = tab.settles(1).bubbles
    assert (bubble.attributes["data-message-id"], bubble.all("py-script")) == (posted["id"], [])
    api.patch(f"/sessions/{session}", json={"title": "Tides"})
    tab.until(lambda: tab.state["title"] == "Tides")
    api.delete(f"/sessions/{session}")
    assert close_code(tab.socket) == close_code(api.socket(session)) == NOT_FOUND


def test_connections_are_limited_for_each_user(api, site, session):
    tabs = [api.tab(session) for _ in range(12)]
    assert close_code(api.socket(session)) == TOO_MANY
    assert api.tab(site.chat.create(user="other").id, additional_headers={"x-user": "other"})
    tabs[0].socket.close()
    eventually(lambda: 11 in site.chat._services.hub.connections.values())
    assert api.tab(session)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_stalled_page_is_dropped_and_slows_no_other(api, site, user, session, model, monkeypatch):
    stalled = socket.socket()
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stalled.connect(("127.0.0.1", urlsplit(site.address).port))
    api.socket(session, sock=stalled, max_queue=0, max_size=None, compression=None)
    tab, hub = Tab(api.socket(session, max_size=None)), site.chat._services.hub
    api.say(session)
    tab.until(lambda: tab.reply)
    monkeypatch.setattr(outlet, "STALLED_SECONDS", 1)
    for letter in "abcdefgh":  # 12 MB as JSON, more than the kernel will hold for the stalled page.
        model.send(Status(line := letter + "雪" * 250_000))
        tab.until(lambda line=line: tab.status == line)
    eventually(lambda: hub.connections[user] == 1)
    model.send("Still here")
    tab.shows("Still here")
    stalled.shutdown(socket.SHUT_RDWR)


def test_a_page_that_keeps_up_is_not_dropped_for_one_huge_frame():
    async def scenario():
        page, sent = Outlet(), []
        for frame in ("x" * 30_000_000, "state"):
            page.put(frame)
        page.close(NOT_FOUND)
        assert (
            await page.forward(lambda frame: asyncio.sleep(0, sent.append(len(frame)))) == NOT_FOUND
        )
        assert sent == [30_000_000, 5]

    asyncio.run(scenario())


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_page_is_not_put_in_a_room_that_has_failed(site, user, session, monkeypatch):
    async def scenario(hub, store):
        frames = asyncio.Queue()
        with hub.attend(user, session, services.markups.get(Locale())) as first:
            with monkeypatch.context() as broken:
                broken.setattr(store, "reading", None)
                assert await first.forward(frames.put) == TRY_AGAIN
            with hub.attend(user, session, services.markups.get(Locale())) as second:
                forwarding = asyncio.create_task(second.forward(frames.put))
                assert '"state"' in await asyncio.wait_for(frames.get(), TIMEOUT)
                forwarding.cancel()
        assert not hub.connections

    services = site.chat._services
    with closing(Store(site.db)) as store, monkeypatch.context() as shared:
        shared.setattr(services.replies, "on_growth", None)  # A hub takes this for itself.
        asyncio.run(scenario(Hub(store, services.replies), store))
