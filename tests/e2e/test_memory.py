"""Pinning and quoting a selection, notes, and the passages that a reply was given."""

import pytest
from playwright.sync_api import expect

from tests.e2e.conftest import PHONE
from tests.e2e.tab import PARAGRAPH, rounds

KEY = "Ines hid the brass key under the third stair."


def story(new_tab, **settings):
    chapter = {"role": "assistant", "content": f"{PARAGRAPH * 30}{KEY} {PARAGRAPH * 30}"}
    return new_tab([*rounds(1), chapter, *rounds(20, PARAGRAPH)], **settings)


def test_a_selection_is_pinned_and_its_bookmark_leads_back_to_it(new_tab):
    tab = new_tab([*rounds(9, PARAGRAPH), {"role": "assistant", "content": KEY}]).open()
    assert not tab.asked("pinning")
    tab.page.get_by_text(KEY).click(click_count=3)
    tab.action("pin").click()
    expect(tab.page.locator("#notice")).to_contain_text("Pinned")
    expect(tab.action("pin")).to_be_hidden()
    for n in range(12):
        tab.post(PARAGRAPH * 2 + str(n))
    tab.header_action("open-context")
    tab.page.get_by_role("link", name=KEY).click()
    expect(tab.viewport.locator("mark")).to_be_in_viewport()
    tab.ready()
    tab.header_action("open-context")
    tab.action("unpin").click()
    expect(tab.page.locator("#context")).to_contain_text("Select a passage")


def test_the_keyboard_quotes_a_selection(new_tab):
    tab = new_tab(rounds(1, KEY)).open()
    tab.page.get_by_text(KEY).click(click_count=3)
    expect(tab.action("quote")).to_be_visible()
    for key in "Tab", "Tab", "Enter":
        tab.page.keyboard.press(key)
    expect(tab.composer).to_have_value(f"> {KEY}\n\n")
    expect(tab.composer).to_be_focused()


def test_notes_are_kept_when_the_dialog_closes_unsaved(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.header_action("open-context")
    tab.page.get_by_role("textbox", name="Notes").fill("Ines is <nine>.")
    with tab.page.expect_response(lambda response: response.request.method == "PATCH"):
        tab.page.keyboard.press("Escape")
    tab.open().header_action("open-context")
    expect(tab.page.get_by_role("textbox", name="Notes")).to_have_value("Ines is <nine>.")
    expect(tab.page.get_by_role("rowheader", name="Notes")).to_be_visible()


def test_notes_are_kept_when_a_link_in_the_dialog_is_followed(new_tab):
    tab = story(new_tab, context_tokens=1500).open()
    tab.header_action("open-context")
    tab.page.get_by_role("textbox", name="Notes").fill("Ines is nine.")
    with tab.page.expect_event("load"):
        tab.page.locator("#context a").first.click()
    tab.ready()
    tab.header_action("open-context")
    expect(tab.page.get_by_role("textbox", name="Notes")).to_have_value("Ines is nine.")


def test_a_reply_leads_to_a_recalled_passage_deep_in_a_long_message(new_tab):
    tab = story(new_tab, context_tokens=1500).open()
    tab.send("Where is the key?")
    tab.say("Under the stair.")
    tab.finish()
    tab.action("open-recalled").click()
    tab.page.locator("#recalled").get_by_role("link", name=KEY).click()
    expect(tab.viewport.get_by_text(KEY)).to_be_in_viewport()


def test_recalls_icon_shares_the_footers_row_on_a_phone(new_tab):
    small = {**PHONE, "viewport": {"width": 360, "height": 640}}
    tab = story(new_tab, context_tokens=1500, device=small, on_feedback=print).open()
    tab.composer.fill("Where is the key?")
    tab.action("send").tap()
    tab.responder.wait()
    tab.say("Under the stair.")
    tab.finish()
    expect(tab.action("open-recalled")).to_be_visible()
    assert tab.action("open-recalled").bounding_box()["y"] == pytest.approx(
        tab.action("copy", tab.bubbles.last).bounding_box()["y"], abs=2
    )
