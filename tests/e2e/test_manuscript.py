import pytest
from playwright.sync_api import expect

from tests.e2e.tab import rounds

BOOK = rounds(30, "# Chapter {} <i>&\n\nRain.")


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_the_dialog_exports_the_range_that_is_typed(new_tab):
    page = new_tab(BOOK).open().page
    page.locator("header [data-action=open-manage]").click()
    page.locator("[name=first]").fill("3")
    page.locator("[name=last]").fill("2")
    expect(page.locator("#manage [role=alert]")).to_contain_text("the smaller one first")
    page.locator("[name=last]").fill("4")
    with page.expect_download() as download:
        page.locator("[data-format=manuscript]").click()
    assert download.value.path().read_text().count("# Chapter") == 2
    page.locator("[data-format=printable]").click()
    expect(page.locator("nav a")).to_have_text(["Chapter 3 <i>&", "Chapter 4 <i>&"])


def test_printing_leads_to_every_reply_in_black_on_white(new_tab):
    tab = new_tab(BOOK).open()
    page, line = tab.page, tab.top_line()
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator("#printing a")).to_be_visible()
    page.emulate_media(media="screen")
    expect(page.locator("#printing")).to_be_hidden()
    assert tab.top_line() == line
    page.keyboard.press("Control+p")
    page.get_by_role("link", name="Chapter 30").click()
    expect(page.get_by_role("heading", name="Chapter 30")).to_be_in_viewport()
    page.emulate_media(media="print")
    expect(page.locator("section p").first).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
