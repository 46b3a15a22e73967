from html import escape

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from steadychat.testing import serve
from tests.e2e.tab import rounds
from tests.library.visitor import ask, expect_last, ready


def framing(request):
    source = escape(request.query_params["src"])
    return HTMLResponse(f'<iframe src="{source}" width="360" height="500"></iframe>')


@pytest.fixture
def dashboard():
    """The origin of another site, whose one page frames what it is told to."""
    with serve(Starlette(routes=[Route("/", framing)])) as address:
        yield address


def embedded(served):
    return f"{served.address}/embed/{served.session_id}"


def framed(page, dashboard, address):
    page.goto(f"{dashboard}/?src={address}")
    return page.frame_locator("iframe")


def test_a_frame_shows_only_the_latest_page_live_and_links_to_the_rest(
    steady_serve, steady_page, dashboard
):
    served, requests = steady_serve(rounds(50), frame_origins=[dashboard]), []
    steady_page.on("request", lambda request: requests.append(request.url))
    frame = ready(framed(steady_page, dashboard, embedded(served)))
    bubbles = frame.locator("[data-message-id]")
    expect(frame.locator("[data-turn-nav]")).to_have_count(0)

    served.chat.append(served.session_id, "News")
    expect_last(frame, "News")
    ask(frame, "Hello")
    served.responder.send("Streamed")
    expect(frame.locator("[data-streaming]")).to_be_in_viewport()
    served.responder.finish()
    expect_last(frame, "Streamed")
    expect(bubbles).to_have_count(10)

    bubbles.last.hover()
    steady_page.mouse.wheel(0, -5000)
    expect(bubbles.first).to_be_in_viewport()
    with steady_page.context.expect_page() as opened:
        frame.get_by_role("link", name="Open the full page").click()
    expect(opened.value).to_have_url(served.url)
    expect(bubbles).to_have_count(10)
    assert [url for url in requests if "before=" in url] == []


def test_its_own_origin_may_frame_it(steady_serve, steady_page):
    served = steady_serve(rounds(1))
    page = f'<iframe src="{embedded(served)}"></iframe>'
    steady_page.route("**/dashboard", lambda r: r.fulfill(body=page, content_type="text/html"))
    steady_page.goto(f"{served.address}/dashboard")
    expect_last(ready(steady_page.frame_locator("iframe")), "Answer 1.")


@pytest.mark.parametrize("surface", ["embed by an unlisted origin", "full page by a listed one"])
def test_the_browser_refuses_other_framing(surface, steady_serve, steady_page, dashboard):
    full = surface.startswith("full")
    served = steady_serve(rounds(1), frame_origins=[dashboard if full else "https://example.com"])
    with steady_page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        frame = framed(steady_page, dashboard, served.url if full else embedded(served))
    expect(frame.locator("[data-chat-viewport]")).to_have_count(0)


def test_a_frame_copies_says_that_there_is_more_and_opens_no_page_inside_itself(
    steady_serve, steady_page, dashboard
):
    served = steady_serve(rounds(50), frame_origins=[dashboard])
    frame = ready(framed(steady_page, dashboard, embedded(served)))
    copy, composer = frame.locator('[data-action="copy"]').last, frame.locator("[data-composer]")
    copy.click()
    expect(copy).to_have_attribute("data-said", "Copied")
    composer.press("Control+v")
    expect(composer).to_have_value("Answer 50.")
    expect(frame.get_by_role("link", name="Earlier messages")).to_be_visible()
    expect(frame.locator("main a:not([target=_blank])")).to_have_count(0)
