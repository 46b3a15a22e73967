"""The list of conversations."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.conftest import DESKTOP, PHONE
from tests.e2e.tab import rounds


@pytest.fixture
def crowded(new_tab):
    """The open conversation is the oldest of 100."""
    tab = new_tab(rounds(2))
    tab.others = [tab.served.chat.create(f"Other {number}") for number in range(99)]
    return tab


def row(tab, title):
    return tab.page.locator("#conversations").get_by_role("link", name=title, exact=True)


def test_the_list_opens_at_its_conversation_and_keeps_its_place(crowded):
    tab = crowded.open()
    expect(row(tab, "Test conversation")).to_be_in_viewport()
    tab.action("page-list").click()
    expect(row(tab, "Other 88")).to_be_attached()
    expect(tab.page.locator("[data-group]")).to_have_text(["Today"])
    link = row(tab, "Other 50")
    link.scroll_into_view_if_needed()
    y = link.bounding_box()["y"]
    link.click()
    expect(link).to_have_attribute("aria-current", "page")
    assert link.bounding_box()["y"] == pytest.approx(y, abs=1)
    tab.ready().served.chat.append(tab.others[52].id, "News")
    expect(row(tab, "Other 52")).to_have_count(0)
    assert link.bounding_box()["y"] == pytest.approx(y, abs=40)


def test_the_list_is_filtered_by_title(crowded):
    tab = crowded.open()
    tab.page.get_by_label("Find a conversation").fill("other 98")
    expect(tab.page.locator("#conversations a")).to_have_text(["Other 98"])


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_the_header_renames_exports_and_deletes_and_other_tabs_follow(new_tab):
    tab = new_tab(rounds(2))
    elsewhere = tab.served.chat.create("Other", rounds(1))
    same, other = new_tab(served=tab.served).open(), new_tab(served=tab.served)
    other.page.goto(f"{tab.served.address}/c/{elsewhere.id}")
    rows = other.ready().page.locator("#conversations a")
    tab.open().send("Go on.")
    expect(rows).to_have_text(["Test conversation", "Other"])
    tab.header_action("open-manage")
    expect(tab.page.get_by_label("Title")).to_have_value("Test conversation")
    tab.page.get_by_label("Title").fill("<b>Renamed</b>")
    tab.page.keyboard.press("Enter")
    expect(rows.first).to_have_text("<b>Renamed</b>")
    expect(same.page.get_by_role("heading", level=1)).to_have_text("<b>Renamed</b>")
    tab.header_action("open-manage")
    with tab.page.expect_download() as download:
        tab.page.locator('[data-format="markdown"]').click()
    assert "Renamed" in download.value.suggested_filename
    tab.page.get_by_text("Delete…").click()
    tab.action("delete").click()
    expect(tab.page).to_have_title(re.compile("Other"))
    expect(same.page.get_by_text("has been deleted")).to_be_visible()
    expect(rows).to_have_text(["Other"])


def test_days_are_counted_in_the_readers_zone(new_tab):
    tab = new_tab(rounds(1), device={**DESKTOP, "timezone_id": "Asia/Tokyo"}).open()
    tab.page.reload()
    assert '"zone": "Asia/Tokyo"' in tab.page.locator("#state").text_content()


def test_back_closes_a_sheet_and_a_jump_from_one_is_a_single_step(new_tab):
    tab = new_tab(rounds(30), device=PHONE).open()
    sheet, questions = tab.page.locator(":popover-open"), tab.page.locator("#questions-toggle")
    entries = tab.page.evaluate("history.length")
    questions.tap()
    tab.page.wait_for_function(f"() => history.length > {entries}")
    tab.page.go_back()
    expect(sheet).to_have_count(0)
    questions.tap()
    tab.page.get_by_role("link", name="Q20").tap()
    expect(tab.page.get_by_label("Question 20")).to_be_focused()
    assert tab.action("latest").bounding_box()["height"] >= 44
    tab.page.go_back()
    tab.expect_flags(live=True, following=True)
