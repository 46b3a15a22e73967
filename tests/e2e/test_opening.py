"""The first paint, the time before Python runs, and never losing the reader's place."""

import re

import pytest
from playwright.sync_api import expect

from steadychat.testing import Gate, conversation
from tests.e2e.tab import PARAGRAPH, rounds

WASM = re.compile(r"\.wasm$")


@pytest.fixture
def tab(new_tab):
    return new_tab(conversation(60))


def placed(tab):
    """Waits for the address to hold the reader's place, and returns the line there."""
    expect(tab.page).to_have_url(re.compile("at="))
    return tab.top_line()


def test_the_first_paint_is_at_the_bottom_and_python_moves_nothing(tab):
    with tab.watch() as view, Gate(tab.page, WASM) as python:
        tab.page.goto(tab.served.url, wait_until="domcontentloaded")
        expect(tab.page.get_by_text("END-A60")).to_be_in_viewport()
        expect(tab.turns.last).to_be_in_viewport()
        python.open()
        tab.ready()
        view.rest()
    assert {frame["scroll_end"] - frame["scroll_top"] for frame in view.frames} <= {0, 1}
    assert tab.asked("/api/") == []


@pytest.mark.parametrize("position", [0, 40, -2])
def test_a_link_opens_with_its_message_at_the_top(tab, position):
    message = tab.stored()[position]
    with tab.watch() as view:
        tab.open(f"?m={message.id}")
        view.rest()
    assert tab.offset(tab.bubble(message)) == pytest.approx(0, abs=1)
    expect(tab.page.locator("[data-turn-id][aria-current]")).to_contain_text(f"Q{message.turn}:")


def test_a_link_to_nothing_says_so(tab):
    tab.open("?m=unknown")
    expect(tab.page.get_by_text("no longer in this conversation")).to_be_visible()
    assert tab.page.goto(f"{tab.served.address}/c/unknown").status == 404
    expect(tab.page.get_by_role("heading")).to_have_text("There is no such conversation.")


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_keys_and_clicks_before_python_are_not_lost(tab):
    with Gate(tab.page, WASM):
        tab.page.goto(tab.served.url, wait_until="domcontentloaded")
        tab.composer.press_sequentially("Early")
        tab.page.keyboard.press("Enter")
        tab.page.keyboard.type(" and more")
        tab.action("earlier-turns").click()
    tab.ready()
    expect(tab.turns).to_have_count(25)
    assert tab.stored()[-1].content == "Early"
    expect(tab.composer).to_have_value(" and more")


def test_scrolling_before_python_is_kept(tab):
    with tab.watch() as view, Gate(tab.page, WASM) as python:
        tab.page.goto(tab.served.url, wait_until="domcontentloaded")
        view.reader.wheel(-200)
        python.open()
        tab.ready().expect_flags(live=True, following=False)


@pytest.mark.parametrize("missing", [r"\.wasm$", r"core\.js$", r"boot\.json$"])
def test_without_python_the_page_says_so_and_stays_readable(tab, missing):
    tab.page.route(re.compile(missing), lambda route: route.abort())
    tab.page.goto(tab.served.url)
    expect(tab.page.locator("#no-python")).to_be_visible()
    expect(tab.page.get_by_text("END-A60")).to_be_in_viewport()
    tab.turns.first.click()
    expect(tab.page.get_by_label("Question 49", exact=True)).to_be_in_viewport()
    tab.errors.clear()


def test_a_reload_paints_the_same_line_first(tab):
    tab.open().go_to(10)
    with tab.watch() as view:
        before = tab.page.url
        view.reader.wheel(4321, notch=1000)
        view.until(lambda: tab.page.url != before)
        view.next_frames(20)
    line = placed(tab)
    with tab.watch(), Gate(tab.page, WASM) as python:
        tab.page.reload(wait_until="domcontentloaded")
        assert tab.top_line() == pytest.approx(line, abs=1)
        python.open()
        tab.ready()


def test_a_reload_and_back_keep_the_place_inside_a_running_reply(new_tab):
    tab = new_tab(rounds(30, PARAGRAPH * 3)).open()
    tab.send("Go on.")
    tab.say("".join(f"{n} {PARAGRAPH}" for n in range(30)) + "So far.")
    tab.action("reply-start").click()
    expect(tab.streaming).to_be_focused()
    assert tab.offset(tab.streaming) == pytest.approx(0, abs=1)
    with tab.watch() as view:
        before = tab.page.url
        view.reader.wheel(700, notch=700)
        view.until(lambda: tab.page.url != before)
    line = placed(tab)
    tab.page.reload()
    tab.ready().say(" And on.")
    assert tab.top_line() == pytest.approx(line, abs=1)
    tab.go_to(1)
    tab.page.go_back()
    expect(tab.streaming).to_be_focused()
    assert tab.top_line() == pytest.approx(line, abs=1)


def test_back_and_forward_walk_the_jumps_and_a_follower_has_no_place(tab):
    with tab.open().watch() as view:
        view.reader.wheel(-450, notch=450)
    line = placed(tab)
    far = tab.go_to(7)
    tab.page.go_back()
    expect(far).to_have_count(0)
    assert tab.top_line() == pytest.approx(line, abs=1)
    tab.page.go_forward()
    expect(far).to_be_focused()
    assert tab.offset(far) == pytest.approx(0, abs=1)
    tab.action("latest").click()
    expect(tab.page).to_have_url(tab.served.url)


def test_the_navigator_reaches_any_question_follows_the_reader_and_has_keys(tab):
    current = tab.open().page.locator("[data-turn-id][aria-current]")
    expect(current).to_contain_text("Q60:")
    for go, number in [
        (tab.action("first-question").click, 1),
        (lambda: tab.go_to(33), 33),
        (lambda: tab.page.keyboard.press("Alt+ArrowDown"), 34),
        (lambda: tab.page.keyboard.press("Alt+ArrowUp"), 33),
        (lambda: tab.page.keyboard.press("Alt+ArrowUp"), 32),
    ]:
        go()
        expect(tab.page.get_by_label(f"Question {number}", exact=True)).to_be_focused()
        expect(current).to_contain_text(f"{number} Q{number}:")
        expect(current).to_be_in_viewport()


def test_the_list_leads_back_to_the_line_being_read(tab):
    tab.served.chat.create("Other", rounds(1, "Elsewhere"))
    tab.open().go_to(20)
    line = placed(tab)
    tab.page.get_by_role("link", name="Other").click()
    expect(tab.bubbles.last).to_have_text("Elsewhere")
    tab.ready().page.get_by_role("link", name="Test conversation").click()
    expect(tab.page.get_by_label("Question 20", exact=True)).to_be_focused()
    assert tab.top_line() == pytest.approx(line, abs=1)
