"""Sending, replies, and what happens when the network or the model lets them down."""

import re

import pytest
from playwright.sync_api import expect

from steadychat import Reasoning, Status
from steadychat.testing import conversation
from tests.e2e.tab import PARAGRAPH, rounds


@pytest.fixture
def tab(new_tab):
    return new_tab(rounds(8, "{} " + PARAGRAPH * 3)).open()


class Line:
    """The page's socket, which a test can cut and mend."""

    def __init__(self, page):
        self.down, self.sockets = False, []
        page.route_web_socket(re.compile("/live"), self._opened)

    def _opened(self, socket):
        if self.down:
            socket.close()
        else:
            self.sockets.append((socket, socket.connect_to_server()))

    def cut(self):
        self.down = True
        for socket, server in self.sockets:
            server.close()
            socket.close()


def test_an_empty_conversation_takes_its_title_from_the_first_question(new_tab):
    tab = new_tab([]).open()
    tab.action("new").click()
    expect(tab.page).not_to_have_url(tab.served.url)
    tab.ready()
    expect(tab.page.get_by_text("What shall we talk about?")).to_be_visible()
    tab.page.keyboard.type("Two")
    tab.page.keyboard.press("Shift+Enter")
    tab.page.keyboard.type("lines")
    tab.page.keyboard.press("Enter")
    expect(tab.streaming).to_be_visible()
    assert tab.responder.wait().messages == [{"role": "user", "content": "Two\nlines"}]
    expect(tab.page).to_have_title("Two · steadychat")
    expect(tab.composer).to_have_value("")
    expect(tab.turns).to_have_text(["1 Two"])


def test_stop_keeps_the_text_and_says_so(tab):
    tab.send("Go on.")
    tab.say("So far")
    tab.composer.fill("Too soon")
    tab.composer.press("Enter")
    expect(tab.page.locator("#send-error")).to_contain_text("still running")
    tab.action("stop").click()
    expect(tab.bubbles.last).to_contain_text("So farStopped")
    expect(tab.composer).to_have_value("Too soon")
    expect(tab.action("send")).to_be_visible()


def test_a_failed_reply_shows_its_reason_and_is_retried(tab):
    tab.send("Go on.")
    tab.responder.fail("The model is <b>overloaded</b>.")
    expect(tab.bubbles.last).to_contain_text("The model is <b>overloaded</b>.")
    tab.action("retry").click()
    expect(tab.streaming).to_be_visible()
    assert tab.responder.wait().messages[-1]["content"] == "Go on."
    expect(tab.bubbles.last).to_contain_text("2 of 2")


def test_reasoning_is_folded_and_a_status_line_passes(tab):
    tab.send("Go on.")
    tab.responder.send(Status("Searching…"))
    expect(tab.streaming).to_have_text("Searching…")
    tab.responder.send(Reasoning("Let me "))
    tab.streaming.get_by_text("Reasoning").click()
    tab.responder.send(Reasoning("think."))
    tab.say("The answer.")
    tab.finish()
    expect(tab.page.get_by_text("Let me think.")).to_be_visible()
    expect(tab.page.get_by_text("Searching…")).to_have_count(0)


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_any_text_reaches_the_server_whole(tab):
    text = 'a "quote" \\ 你好 🙂 \0 ' + "long " * 40_000
    tab.send(text)
    assert tab.stored()[-1].content == text.replace("\0", "\ufffd")


@pytest.mark.parametrize("order", ["chrome", "safari"])
def test_the_enter_that_confirms_a_candidate_sends_nothing(tab, order):
    keyboard = tab.page.context.new_cdp_session(tab.page)
    keyboard.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    steps = [
        (
            "Input.dispatchKeyEvent",
            {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
        ),
        ("Input.insertText", {"text": "你"}),
    ]
    for step in steps if order == "chrome" else reversed(steps):
        keyboard.send(*step)
    tab.page.keyboard.type("!")
    tab.page.keyboard.press("Enter")
    expect(tab.streaming).to_be_visible()
    assert tab.stored()[-1].content == "你!"


def test_a_reload_resumes_the_reply_from_its_first_word(tab):
    tab.send("Go on.")
    tab.say("One two ")
    tab.page.reload()
    tab.ready().say("three four")
    expect(tab.streaming).to_have_text("One two three four")
    tab.finish()
    expect(tab.bubbles.last).to_have_text("One two three four")


@pytest.mark.parametrize("finishes", [False, True])
def test_a_lost_connection_shows_and_what_was_missed_arrives_without_a_jump(new_tab, finishes):
    tab = new_tab(rounds(8, PARAGRAPH))
    line = Line(tab.page)
    tab.open().send("Go on.")
    tab.say(PARAGRAPH * 20 + "Before.")
    with tab.watch() as view:
        view.reader.wheel(-300)
        line.cut()
        expect(tab.page.get_by_text("Connection lost")).to_be_visible()
        tab.post("From an agent")
        tab.responder.send(" After.")
        if finishes:
            tab.responder.finish()
            view.until(lambda: len(tab.stored()) == 19)
        line.down = False
        expect(tab.page.get_by_text("Before. After.")).to_have_count(1)
        expect(tab.page.get_by_text("Connection lost")).to_be_hidden()
        expect(tab.bubble(tab.stored()[-1])).to_be_attached()
        expect(tab.streaming).to_have_count(0 if finishes else 1)
    tab.assert_contiguous()


def test_arrivals_are_counted_in_the_past_and_the_stream_is_not_shown_there(new_tab):
    tab = new_tab(conversation(60)).open()
    tab.send("Go on.")
    tab.go_to(5)
    with tab.watch():
        expect(tab.streaming).to_have_count(0)
        tab.post("one")
        tab.post("two")
        tab.responder.send("Meanwhile.")
        expect(tab.action("latest")).to_contain_text("2 new")
    tab.action("latest").click()
    expect(tab.streaming).to_have_text("Meanwhile.")
    expect(tab.action("latest")).to_be_hidden()


def test_a_late_page_is_dropped_after_a_jump(new_tab):
    tab = new_tab(conversation(60)).open()
    with tab.gate("before") as older:
        with tab.watch() as view:
            view.reader.wheel_until(lambda: older.held, -500)
        tab.go_to(20)
    with tab.watch() as view:
        view.rest()
    tab.assert_contiguous()


def test_a_failed_jump_changes_nothing_and_can_be_retried(tab):
    window = tab.ids()
    with tab.gate("around") as around:
        with tab.watch():
            tab.turns.first.click()
            around.fail(503)
            expect(tab.action("retry")).to_be_in_viewport()
        assert tab.ids() == window
    tab.action("retry").click()
    expect(tab.bubbles.first).to_be_focused()


def test_ten_tabs_agree(new_tab):
    first = new_tab(rounds(2)).open()
    pages = [first.page] + [first.page.context.new_page() for _ in range(9)]
    first.send("Go on.")
    for number, page in enumerate(pages[1:]):
        first.responder.send(f"{number} ")
        page.goto(first.served.url)
    first.responder.send("done")
    first.responder.finish()
    for page in pages:
        expect(page.locator("[data-message-id]").last).to_have_text("0 1 2 3 4 5 6 7 8 done")


@pytest.mark.parametrize(("status", "kind"), [(200, "text/html"), (502, "application/json")])
def test_a_proxys_own_answer_is_not_taken_for_ours(tab, status, kind):
    def intercept(route):
        route.fulfill(status=status, content_type=kind, body="Sign in again")

    tab.page.route("**/messages", intercept, times=1)
    tab.composer.fill("Keep me")
    tab.composer.press("Enter")
    expect(tab.page.locator("#send-error")).to_contain_text("Not sent")
    tab.composer.press("Enter")
    expect(tab.bubbles.last).to_have_text("Keep me")


def test_an_open_fold_stays_open_when_the_connection_returns(tab):
    tab.send("Go on.")
    tab.responder.send(Reasoning(PARAGRAPH * 5))
    tab.streaming.get_by_text("Reasoning").click()
    tab.say(PARAGRAPH * 20 + "So far.")
    with tab.watch() as view:
        view.reader.wheel(-300)
        tab.streaming.evaluate("bubble => bubble.classList.add('former')")
        tab.page.evaluate("dispatchEvent(new Event('online'))")
        expect(tab.page.locator(".former")).to_have_count(0)


def test_a_long_catch_up_that_fails_once_leaves_the_reply_being_read_alone(new_tab):
    tab = new_tab(rounds(8, PARAGRAPH))
    line = Line(tab.page)
    tab.open().send("Go on.")
    tab.say(PARAGRAPH * 20 + "So far.")
    with tab.watch() as view, tab.gate("after") as missed:
        view.reader.wheel(-300)
        line.cut()
        last = [tab.post(f"Missed {n}") for n in range(15)][-1]
        line.down = False
        missed.fail(500)
        tab.action("retry").dispatch_event("click")
        missed.open()
        expect(tab.bubble(last)).to_be_attached()
    expect(tab.streaming).to_be_in_viewport()
    tab.assert_contiguous()
