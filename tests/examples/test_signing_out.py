"""An open page, and the way back to one, after its user has signed out."""

import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from steadychat import Chat
from tests.examples.sites import sign_in, sign_out
from tests.library.visitor import ask, expect_last, ready, running
from tests.server.clients import eventually

SIGNED_OUT = "You are signed out."
SHOWN = """[document.body.innerText, ...[...document.querySelectorAll('textarea')]
  .filter(box => box.checkVisibility({visibilityProperty: true})).map(box => box.value)].join()"""


@pytest.fixture
def page(caching_browser):
    return caching_browser.new_context().new_page()


def converse(page):
    ask(page, "Secret question")
    expect(page.locator("[data-role=user]")).to_contain_text("Secret question")
    expect(page.locator("[data-composer]")).to_have_value("")
    page.locator("[data-composer]").fill("Secret draft")


def go_back_to(page, address, *endings):
    """Checks what shows at every step, until it is one of `endings`."""
    browser = page.context.new_cdp_session(page)  # Playwright loses track of a cached page.
    entries = browser.send("Page.getNavigationHistory")["entries"]
    entry = next(entry for entry in entries if entry["url"].startswith(address))
    browser.send("Page.navigateToHistoryEntry", {"entryId": entry["id"]})

    def arrived():
        try:
            shown = browser.send("Runtime.evaluate", {"expression": SHOWN})["result"]
        except Error:  # Between two documents.
            return False
        assert "Secret" not in shown.get("value", "")
        return any(ending in shown.get("value", "") for ending in endings)

    eventually(arrived)


def test_an_open_page_shows_nothing_new_after_a_sign_out_in_another_tab(site, steady_page):
    page = steady_page
    page.clock.install()
    page.goto(f"{site}/chat/")
    sign_in(page, "one")
    ask(page, "Hello")
    answer = page.locator("[data-message-id][data-role=assistant] > .prose")
    user = answer.inner_text().split()[-1].rstrip(".")  # Each example greets the user by id.
    with closing(Chat(iter, "chat.db")) as agent:
        session = agent.conversations(user=user).items[0].id
        page.clock.fast_forward(5000)
        agent.append(session, "Before", user=user)
        expect_last(page, "Before")
        sign_out(page.context.new_page(), site)
        page.clock.fast_forward(5000)
        agent.append(session, "After", user=user)
    expect(page.get_by_text(SIGNED_OUT)).to_be_visible(timeout=5000)
    assert "After" not in page.locator("body").text_content()


def test_a_page_at_rest_asks_nothing_yet_hears_that_its_session_has_ended(
    steady_serve, steady_page
):
    page, users, requests = steady_page, ["local"], []
    served = steady_serve([], identify=lambda _: users[-1])
    page.clock.install()
    page.goto(served.url)
    with ready(page).expect_response("**/sessions?*"):  # The list follows the message.
        served.chat.append(served.session_id, "Live")
    expect_last(page, "Live")
    page.on("request", lambda request: requests.append(request.url))
    page.clock.run_for(3_600_000)
    assert requests == []
    users.append(None)
    expect(page.get_by_text(SIGNED_OUT)).to_be_visible(timeout=5000)


def test_back_shows_a_second_user_nothing_of_the_first(site, page):
    page.goto(f"{site}/chat/")
    sign_in(page, "one")
    converse(page)
    first = page.url.partition("#")[0]
    page.goto(site)
    sign_in(page, "two")
    ready(page)
    go_back_to(page, first, "no such conversation", SIGNED_OUT)


def test_a_new_token_signs_out_the_old_ones_pages_and_drafts(page, monkeypatch):
    def serve(token, port):
        monkeypatch.setenv("STEADYCHAT_TOKEN", token * 16)
        program = Path(sys.executable).with_name("steadychat")
        return running(program, "serve", "--db=chat.db", f"--port={port}")

    with serve("1", 0) as old:
        page.goto(old)
        converse(page)
        first, site = page.url.partition("#")[0], old.partition("/?")[0]
        page.goto(f"{site}/health")
    with serve("2", site.rpartition(":")[2]) as new:
        go_back_to(page, first, SIGNED_OUT)
        other = page.context.new_page()
        other.goto(new)
        expect(ready(other).locator("[data-role=user]")).to_contain_text("Secret question")
        expect(other.locator("[data-composer]")).to_have_value("")
