"""The thread is a feed."""

from playwright.sync_api import expect

from tests.e2e.tab import PARAGRAPH, rounds

LINKS = " ".join(f"[link {n}](https://example.com/{n})" for n in range(30))
FOCUS = """() => {
  const e = document.activeElement;
  const outlined = e.matches('textarea') || getComputedStyle(e).outlineStyle != 'none';
  return [e.dataset.action ?? e.localName, !!e.closest('[data-chat-viewport]'), outlined];
}"""


def tab_through(tab, key):
    """What has the focus at each press, until it leaves the thread."""
    stops = []
    for _ in range(10):
        tab.page.keyboard.press(key)
        name, inside, outlined = tab.page.evaluate(FOCUS)
        assert outlined, name
        if not inside:
            return stops
        stops.append(name)
    raise AssertionError(f"still in the thread after {stops}")


def test_tab_visits_one_messages_actions_and_leaves_in_either_direction(new_tab):
    tab = new_tab(rounds(100, LINKS)).open()
    tab.go_to(50)
    assert {"edit", "copy"} <= set(tab_through(tab, "Tab"))
    assert tab_through(tab, "Shift+Tab")[-2:] == ["article", "div"]
    tab.page.get_by_label("Answer 50").focus()
    assert {"regenerate", "copy"} <= set(tab_through(tab, "Tab"))


def test_enter_steps_into_a_messages_links_and_escape_back_out(new_tab):
    tab = new_tab(rounds(2, LINKS)).open()
    tab.bubbles.last.focus()
    for key in ("Enter", "Tab"):
        tab.page.keyboard.press(key)
    expect(tab.bubbles.last.get_by_role("link", name="link 1", exact=True)).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.bubbles.last).to_be_focused()


def test_arrows_walk_the_messages_past_the_windows_end_but_scroll_after_a_click(new_tab):
    tab = new_tab(rounds(60, PARAGRAPH * 4)).open()
    tab.go_to(30)
    for number in range(29, 21, -1):
        for name in (f"Answer {number}", f"Question {number}"):
            message = tab.page.get_by_label(name, exact=True)
            expect(message).to_be_attached()
            tab.page.keyboard.press("ArrowUp")
            expect(message).to_be_focused()
            expect(message).to_be_in_viewport()
    tab.page.get_by_label("Answer 22").locator("p").first.click()
    tab.page.keyboard.press("ArrowDown")
    expect(tab.viewport).to_be_focused()


def test_a_question_mark_lists_the_keys_unless_it_is_being_typed(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.page.keyboard.type("?")
    expect(tab.composer).to_have_value("?")
    tab.bubbles.last.press("?")
    expect(tab.page.get_by_role("dialog", name="Keys")).to_contain_text("next message")


def test_the_escape_that_cancels_a_composition_in_safaris_order_closes_nothing(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.page.keyboard.press("Control+k")
    keyboard = tab.page.context.new_cdp_session(tab.page)
    escape = {"type": "rawKeyDown", "key": "Escape", "code": "Escape", "windowsVirtualKeyCode": 229}
    tab.page.evaluate("addEventListener('keydown', e => window.refused = e.defaultPrevented)")
    keyboard.send("Input.dispatchKeyEvent", escape)
    assert tab.page.evaluate("refused")
    expect(tab.page.locator("#search")).to_be_visible()
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("#search")).to_be_hidden()
