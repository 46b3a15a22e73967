"""The page in another language and direction, and the header's menu on a phone."""

import pytest
from playwright.sync_api import expect

from steadychat.server.strings import translation
from tests.e2e.conftest import DESKTOP, PHONE
from tests.e2e.tab import rounds

ARABIC = translation("ar")


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_an_arabic_browser_gets_arabic_from_the_server_the_socket_and_python(new_tab):
    tab = new_tab(rounds(30), device={**DESKTOP, "locale": "ar-EG"}).open()
    expect(tab.composer).to_have_attribute("placeholder", ARABIC["composer"])
    expect(tab.composer).to_have_css("direction", "rtl")
    expect(tab.bubbles.last.locator(".prose p")).to_have_css("direction", "ltr")
    tab.post("مرحبًا")
    expect(tab.bubbles.last.locator(".prose p")).to_have_css("direction", "rtl")
    expect(tab.bubbles.last).to_have_attribute("aria-label", ARABIC["answer"].format(30))
    tab.page.get_by_label(ARABIC["go_to_question"]).fill("1")
    tab.page.keyboard.press("Enter")
    expect(tab.viewport).to_have_attribute("data-at-live-edge", "false")
    tab.post("News")
    expect(tab.action("latest")).to_contain_text(ARABIC["unseen"].format(1))


def test_on_a_phone_the_headers_menu_opens_a_dialog_that_stays(new_tab):
    tab = new_tab(rounds(2), device=PHONE).open()
    tab.page.evaluate("window.returns = 0; addEventListener('popstate', () => returns++)")
    for times in (1, 2):  # The second time, the dialog's Python is there and opens it at once.
        tab.page.locator('[popovertarget="header-menu"]').tap()
        tab.action("open-appearance").tap()
        tab.page.wait_for_function(f"() => returns == {times}")
        tab.action("close", tab.page.locator("#appearance")).tap(timeout=6000)
