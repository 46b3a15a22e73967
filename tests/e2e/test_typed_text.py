"""Typed text survives other tabs, lost answers, double clicks and the Escape key."""

import re

import pytest
from playwright.sync_api import expect

from steadychat.testing import Gate
from tests.e2e.conftest import PHONE
from tests.e2e.tab import Tab, rounds


@pytest.fixture
def tab(new_tab):
    return new_tab(rounds(3)).open()


def reword(tab, text):
    tab.action("edit").last.click()
    editor = tab.page.locator("[data-editor]")
    editor.fill(text)
    return editor


def test_regenerate_under_a_changed_editor_sends_the_new_words(tab):
    reword(tab, "Better words")
    tab.action("regenerate").last.click()
    assert tab.responder.wait().messages[-1]["content"] == "Better words"
    expect(tab.composer).to_have_value("")


def test_escape_asks_before_it_drops_a_changed_edit(tab):
    editor = reword(tab, "Better words")
    for _ in range(2):
        editor.press("Escape")
    expect(tab.page.get_by_text("Discard your changes?")).to_be_visible()
    expect(editor).to_have_value("Better words")
    tab.page.get_by_role("button", name="Discard").click()
    expect(editor).to_have_count(0)


def test_a_draft_outlasts_what_another_tab_sends_and_its_own_tab(tab):
    other = Tab(tab.page.context.new_page(), tab.served).open()
    tab.composer.fill("Mine")
    other.send("Theirs")
    tab.page.reload()
    expect(tab.ready().composer).to_have_value("Mine")
    tab.page.close()
    expect(Tab(other.page.context.new_page(), tab.served).open().composer).to_have_value("Mine")


@pytest.mark.parametrize("heard_live", [True, False])
def test_a_question_whose_answer_was_lost_is_sent_all_the_same(new_tab, heard_live):
    tab = new_tab(rounds(1))
    if not heard_live:
        tab.page.route_web_socket(re.compile("/live"), lambda socket: None)
    tab.open().composer.fill("Only once")
    with Gate(tab.page, "**/messages") as posts:
        tab.composer.press("Enter")
        posts.fail()
    if not heard_live:
        expect(tab.page.locator("#send-error")).to_contain_text("Not sent")
        tab.page.reload()
    expect(tab.ready().bubbles.last).to_contain_text("Only once")
    expect(tab.composer).to_have_value("")
    expect(tab.page.locator("#send-error")).to_be_empty()


def test_not_sent_goes_when_the_connection_is_back_and_the_text_stays(tab):
    tab.page.context.set_offline(True)
    tab.composer.fill("Later")
    tab.composer.press("Enter")
    expect(tab.page.locator("#send-error")).to_contain_text("could not be reached")
    tab.page.context.set_offline(False)
    expect(tab.page.locator("#send-error")).to_be_empty()
    expect(tab.composer).to_have_value("Later")


@pytest.mark.parametrize("second_counts_as", [1, 2])  # Not every touch screen counts taps.
def test_a_double_click_on_send_does_not_stop_its_reply(new_tab, second_counts_as):
    tab = new_tab(rounds(1), device=PHONE).open()
    tab.page.clock.install()
    tab.page.clock.pause_at(2**31)
    tab.composer.fill("Go on.")
    box = tab.action("send").bounding_box()
    tab.page.mouse.click(box["x"] + 20, box["y"] + 20)
    expect(tab.action("stop")).to_be_visible()
    tab.page.mouse.down(click_count=second_counts_as)
    tab.page.mouse.up(click_count=second_counts_as)
    tab.say("Still going.")
    assert tab.asked("/stop") == []


def test_a_double_click_regenerates_once_and_makes_one_conversation(tab):
    tab.action("regenerate").last.dblclick()
    tab.say("Again.")
    assert (len(tab.asked("/messages")), tab.asked("/truncate")) == (1, [])
    expect(tab.page.locator("#notice")).to_be_hidden()
    tab.action("new").dblclick()
    expect(tab.page).not_to_have_url(tab.served.url)
    assert len(tab.served.chat.conversations().items) == 2


def test_text_typed_before_python_outlasts_a_reload_and_is_not_doubled(new_tab):
    tab = new_tab(rounds(1))
    with Gate(tab.page, re.compile(r"\.wasm$")):
        tab.page.goto(tab.served.url, wait_until="domcontentloaded")
        tab.composer.fill("Early")
        tab.page.reload(wait_until="domcontentloaded")
    expect(tab.ready().composer).to_have_value("Early")
    tab.send("Sent")
    tab.page.reload()
    expect(tab.ready().composer).to_have_value("")
