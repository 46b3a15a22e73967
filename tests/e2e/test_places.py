"""A place is text: whatever marks, folds and editors do, the reader gets their line back."""

import re

import pytest
from playwright.sync_api import expect

from steadychat import Reasoning
from steadychat.testing import Gate
from tests.e2e.conftest import DESKTOP
from tests.e2e.tab import PARAGRAPH, rounds

NUMBERED = "".join(f"{n} {PARAGRAPH}" for n in range(60))


def read_on(tab, distance):
    """Wheels, waits for the address to have the new place, and returns the line there."""
    before = tab.page.url
    with tab.watch() as view:
        view.reader.wheel(distance, notch=1000)
        view.until(lambda: tab.page.url != before)
        view.next_frames(15)
    return tab.top_line()


def test_a_reload_with_an_editor_on_screen_starts_python_at_that_question(new_tab):
    tab = new_tab(rounds(40, PARAGRAPH * 3)).open()
    tab.action("edit", tab.go_to(20)).click()
    expect(tab.page.locator("[data-editor]")).to_be_focused()
    read_on(tab, 10)
    tab.page.reload()
    expect(tab.ready().page.get_by_label("Question 20", exact=True)).to_be_in_viewport()


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_nothing_in_the_address_or_in_storage_stops_the_boot(new_tab, runtime):
    tab = new_tab(rounds(20, PARAGRAPH))
    message = tab.stored()[21]
    tab.open().page.evaluate(
        """id => { for (const store of [localStorage, sessionStorage])
          for (const kind of ['unsent', 'place'])
            store.setItem(`steadychat ${kind} ${id}`, '[{"text": 5}, \\ud800\\0') }""",
        tab.served.session_id,
    )
    places = ("9.9.9.9_-4&q=" + "x" * 3000, "p77c5y0", "p0c999999y0", "%00%ff%22]")
    for at in places if runtime == "micropython" else ():
        tab.open(f"?m={message.id}&at={at}")
        expect(tab.bubble(message)).to_be_in_viewport()
    tab.open("?m=%00%22]&at=y1")
    expect(tab.page.get_by_text("no longer in this conversation")).to_be_visible()


def test_a_boot_that_fails_inside_the_browser_says_so(new_tab):
    tab = new_tab(rounds(2))
    tab.page.add_init_script("ResizeObserver = class { constructor() { throw Error('No') } }")
    tab.page.goto(tab.served.url)
    expect(tab.page.locator("#no-python")).to_be_visible()
    tab.errors.clear()


def test_back_returns_to_the_line_that_was_read_after_a_search_hit(new_tab):
    long = {"role": "assistant", "content": NUMBERED.replace("tide", "needle", 40)}
    tab = new_tab([*rounds(3), long, *rounds(40, PARAGRAPH)])
    tab.open(f"?m={tab.stored()[6].id}&q=needle")
    line = read_on(tab, 3000)
    far = tab.go_to(40)
    tab.page.go_back()
    expect(far).to_have_count(0)
    assert tab.top_line()[1] == pytest.approx(line[1], abs=1)
    assert tab.top_line()[0].startswith(line[0][:20]) or line[0].startswith(tab.top_line()[0][:20])


def test_a_hit_marks_its_own_question_and_is_remembered(new_tab):
    tab = new_tab(rounds(100, PARAGRAPH))
    tab.open(f"?m={tab.stored()[178].id}&q=Q90")
    expect(tab.page.locator("[data-turn-id][aria-current]")).to_have_text("90 Q90")
    y = tab.offset(tab.bubble(tab.stored()[178]))
    tab.page.get_by_role("link", name="Test conversation").click()
    expect(tab.page).not_to_have_url(re.compile("q="))
    assert tab.ready().offset(tab.bubble(tab.stored()[178])) == pytest.approx(y, abs=1)


def test_a_reload_returns_into_an_open_fold(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.send("Think.")
    tab.responder.send(Reasoning(NUMBERED), "So.")
    tab.finish()
    tab.post(NUMBERED)
    tab.go_to(2)
    tab.page.get_by_text("Reasoning").click()
    line = read_on(tab, 1500)
    tab.page.reload()
    assert tab.ready().top_line() == pytest.approx(line, abs=1)


def test_a_place_reached_before_python_is_remembered(new_tab):
    tab = new_tab(rounds(1, NUMBERED))
    with tab.watch() as view, Gate(tab.page, re.compile(r"\.wasm$")):
        tab.page.goto(tab.served.url, wait_until="domcontentloaded")
        view.reader.wheel(-900, notch=900)
    line = tab.ready().top_line()
    tab.page.reload()
    assert tab.ready().top_line() == pytest.approx(line, abs=1)


def test_a_link_copied_deep_in_a_reply_leads_to_that_line(new_tab):
    clipboard = {**DESKTOP, "permissions": ["clipboard-read", "clipboard-write"]}
    tab = new_tab(rounds(1, NUMBERED), device=clipboard).open()
    line = tab.top_line()
    tab.copy_link(tab.bubbles.last)
    tab.page.goto(tab.page.evaluate("navigator.clipboard.readText()"))
    assert tab.ready().top_line() == pytest.approx(line, abs=1)


def test_the_editor_of_a_long_question_opens_on_screen(new_tab):
    tab = new_tab([{"role": "user", "content": PARAGRAPH * 30}, *rounds(1, NUMBERED)[1:]]).open()
    tab.action("edit").click()
    expect(tab.page.locator(".editor")).to_be_in_viewport(ratio=1)


def test_going_to_the_question_being_read_brings_the_navigator_back(new_tab):
    tab = new_tab(rounds(200, PARAGRAPH)).open()
    tab.go_to(190)
    current = tab.page.locator("[data-turn-id][aria-current]")
    with tab.watch(scroller=".turns", bubbles="[data-turn-id]", key="data-turn-id") as view:
        tab.action("earlier-turns").click()
        view.reader.wheel_until(lambda: not current.count(), -600)
    tab.go_to(190)
    expect(current).to_be_in_viewport()


def test_a_selection_in_a_running_reply_outlasts_late_reasoning_and_a_reconnect(new_tab):
    tab = new_tab(rounds(3)).open()
    tab.send("Go on.")
    tab.say("Hold these words while")
    tab.streaming.locator("p").dblclick(position={"x": 55, "y": 10})
    tab.responder.send(Reasoning("Hm, "))
    expect(tab.streaming.get_by_text("Reasoning")).to_be_visible()
    tab.page.evaluate("dispatchEvent(new Event('offline'))")
    tab.responder.send(Reasoning("yes."), "more come")
    expect(tab.streaming).to_contain_text("more come")
    assert tab.page.evaluate("getSelection().toString()").strip() == "these"
