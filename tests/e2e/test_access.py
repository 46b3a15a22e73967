"""Phones, keyboards and screen readers."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.e2e.conftest import DESKTOP, PHONE
from tests.e2e.tab import PARAGRAPH, rounds

SMALL_PHONE = {**PHONE, "viewport": {"width": 320, "height": 568}}
RICH = (
    "## Heading {}\n\n- [x] done\n- [ ] to do\n\n> quoted [link](https://example.com)\n\n"
    f"```python\ndef f(): return 'x' * 3  # {'wide ' * 40}\n```\n\n"
    f"| a | b |\n|-|-|\n| {'wide' * 60} | 2 |\n\n$$x^2$$\n\n![plot](https://example.com/a.png)"
)


@pytest.mark.parametrize(
    "device",
    [
        DESKTOP,
        {**DESKTOP, "color_scheme": "dark"},
        {**DESKTOP, "forced_colors": "active"},
        SMALL_PHONE,
    ],
    ids=["light", "dark", "forced-colours", "phone"],
)
def test_axe_finds_no_violation(new_tab, device):
    tab = new_tab(rounds(14, RICH), device={**device, "bypass_csp": True}).open()

    def check():
        results = Axe().run(tab.page)
        assert results.violations_count == 0, results.generate_report()

    tab.send("Go on.")
    tab.responder.fail()
    tab.action("edit").last.click()
    expect(tab.page.locator("[data-editor]")).to_be_focused()
    check()
    tab.action("open-search").click()
    tab.page.keyboard.type("quoted")
    expect(tab.page.locator("#search a").first).to_be_visible()
    check()
    tab.page.keyboard.press("Escape")
    if device.get("is_mobile"):
        tab.page.get_by_role("button", name="Questions").tap()
        check()


def test_a_small_phone_has_sheets_large_targets_and_nothing_too_wide(new_tab):
    tab = new_tab(rounds(20, RICH), device=SMALL_PHONE).open()
    assert tab.viewport.evaluate("v => [v.scrollWidth, document.body.scrollWidth]") == [320, 320]
    assert tab.viewport.evaluate("v => getComputedStyle(v).overscrollBehaviorY") == "contain"
    expect(tab.turns.last).to_be_hidden()
    tab.page.get_by_role("button", name="Questions").tap()
    expect(tab.turns.last).to_be_in_viewport()
    for target in tab.page.locator("button:visible, [data-turn-id]").all():
        box = target.bounding_box()
        assert min(box["width"], box["height"]) >= 44, target.evaluate("e => e.outerHTML")
    tab.page.get_by_role("link", name="Q17").tap()
    expect(tab.page.get_by_label("Question 17")).to_be_in_viewport()
    expect(tab.turns.last).to_be_hidden()
    tab.action("sidebar").tap()
    expect(tab.page.get_by_role("link", name="Test conversation")).to_be_in_viewport()
    tab.page.touchscreen.tap(300, 26)  # Beside the sheet, on the button that opens the other.
    expect(tab.page.locator(":popover-open")).to_have_count(0)


def test_a_touch_keyboards_enter_breaks_the_line_and_the_composer_stays_above_it(new_tab):
    tab = new_tab(rounds(9, PARAGRAPH), device=PHONE).open()
    tab.composer.tap()
    tab.page.keyboard.type("one\ntwo")
    expect(tab.composer).to_have_value("one\ntwo")
    # As iOS reports its keyboard: only the visual viewport shrinks.
    tab.page.evaluate("""() => {
      Object.defineProperty(visualViewport, 'height', {value: 480});
      visualViewport.dispatchEvent(new Event('resize'));
    }""")
    box = tab.composer.bounding_box()
    assert box["y"] + box["height"] <= 480
    expect(tab.bubbles.last).to_be_in_viewport()


def test_a_screen_reader_hears_the_end_of_a_reply_and_nothing_before(new_tab):
    tab = new_tab(rounds(30, PARAGRAPH)).open()
    tab.page.evaluate("""() => {
      window.heard = [];
      const live = '[role=status], [role=alert], [role=log], [aria-live]';
      for (const region of document.querySelectorAll(live))
        new MutationObserver(() => region.innerText && heard.push(region.innerText))
          .observe(region, {subtree: true, childList: true, characterData: true, attributes: true});
    }""")
    tab.send("Go on.")
    tab.say("Some words.")
    with tab.watch() as view:
        view.reader.wheel_until(lambda: len(tab.ids()) > 12, -400)
    tab.finish()
    assert tab.page.evaluate("heard") == ["Reply finished."]


def test_on_a_phone_no_control_covers_a_retry_and_searchs_cross_stays_in_its_row(new_tab):
    tab = new_tab(rounds(60, PARAGRAPH), device=SMALL_PHONE).open()
    tab.page.route(re.compile(r"/history\?"), lambda route: route.abort())
    with tab.watch() as view:
        view.reader.wheel(-9000, notch=1000)
    expect(tab.action("retry")).to_be_in_viewport()
    tab.page.keyboard.press("Home")
    expect(tab.page.locator(".notices").locator(tab.action("retry"))).to_be_visible()
    expect(tab.action("retry")).to_have_count(1)
    tab.action("open-search").tap()
    field, cross = tab.page.get_by_role("searchbox"), tab.page.locator("#search form > button")
    assert cross.bounding_box()["y"] == pytest.approx(field.bounding_box()["y"], abs=4)
