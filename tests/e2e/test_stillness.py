"""The cases in which chat pages move the text that someone is reading."""

import re

import pytest
from playwright.sync_api import expect

from steadychat.testing import Unsteady, conversation, resize
from steadychat.testing.waiting import until
from tests.e2e.conftest import DESKTOP, PHONE
from tests.e2e.tab import FOLLOWING, PARAGRAPH, TOP_LINE, Tab, rounds

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="333"/>'
ABOVE = """(change) => {
  const top = document.querySelector('[data-chat-viewport]').getBoundingClientRect().top;
  const paragraphs = [...document.querySelectorAll('.prose > p')];
  Object.assign(paragraphs.findLast(p => p.getBoundingClientRect().bottom < top).style, change);
}"""


@pytest.fixture
def deep(new_tab):
    """A reader in the middle of a 30,000-character reply."""
    tab = new_tab(conversation(40)).open()
    tab.go_to(10)
    with tab.watch() as view:
        view.reader.wheel(3000, notch=1000)
    return tab


def test_the_probe_catches_this_page_with_its_anchoring_off(new_tab, tmp_path):
    tab = new_tab(conversation(40))

    def without_anchoring(route):
        source = route.fetch().text()
        assert "self._anchor.drift(" in source
        route.fulfill(body=source.replace("self._anchor.drift(", "0 * self._anchor.drift("))

    tab.page.route("**/boot.json", without_anchoring)
    view = tab.open().watch(failures=tmp_path)
    view.reader.wheel_until(lambda: len(tab.ids()) > 10, -300)
    with pytest.raises(Unsteady, match=r"jump|vanished"):
        view.assert_still()


def test_late_growth_earlier_in_the_same_bubble_moves_nothing(deep):
    with deep.watch() as view:
        for change in (
            {"height": "777.3px"},
            {"height": "", "fontSize": "31px"},
            {"display": "none"},
        ):
            deep.page.evaluate(ABOVE, change)
            view.reader.wheel(-30, wait=False)
            view.next_frames(2)
        deep.page.evaluate("document.body.style.setProperty('--reading-font', 'monospace')")


def test_an_image_waits_to_be_asked_for_and_moves_nothing_when_it_comes_late(new_tab):
    tab, held = new_tab(rounds(1)), []
    tab.post(f"![a plot]({tab.served.address}/plot.svg)\n\n" + PARAGRAPH * 20)
    tab.page.route("**/plot.svg", lambda route: held.append(route))
    with tab.open().watch() as view:
        view.reader.wheel(-5000, notch=1000)
        assert tab.asked("plot.svg") == []
        with view.moving():
            tab.action("show-image").click()
        view.reader.wheel(700)
        held[0].fulfill(body=PICTURE, content_type="image/svg+xml")
        expect(tab.page.locator("article img")).to_have_js_property("height", 333)


def test_content_that_shrinks_below_the_reader_moves_nothing(new_tab):
    tab = new_tab(rounds(5, PARAGRAPH * 4)).open()
    with tab.watch() as view:
        view.reader.wheel(-60)
        tab.bubbles.last.evaluate("bubble => bubble.querySelector('.prose').hidden = true")
        view.next_frames(20)


def test_the_same_line_stays_through_every_change_of_size(deep):
    line = deep.top_line()
    with deep.watch() as view:
        for width, height in ((1000, 700), (600, 900), (420, 500), (1280, 800)):
            resize(deep.page, width, height)
            view.next_frames(2)
        for _ in range(2):
            deep.action("sidebar").click()
            view.next_frames(2)
        deep.composer.fill("a line\n" * 9)
        assert deep.composer.bounding_box()["height"] > 200
    assert deep.top_line() == pytest.approx(line, abs=1)


def test_a_follower_keeps_the_bottom_through_every_change_of_size(new_tab):
    tab = new_tab(conversation(30), device=PHONE).open()
    with tab.watch(may_move=FOLLOWING) as view:
        for width, height in ((844, 390), (320, 568), (390, 844)):
            resize(tab.page, width, height)
            assert view.from_bottom <= 1
            for text in ("a line\n" * 5, ""):
                tab.composer.fill(text)
                assert view.from_bottom <= 1
    tab.expect_flags(live=True, following=True)


@pytest.mark.parametrize(("ratio", "pages"), [(1.1, 60), (0.67, 20)])
def test_a_fractional_pixel_ratio_brings_no_creep(new_tab, ratio, pages):
    screen = {**DESKTOP, "ratio": ratio}
    tab = new_tab(rounds(pages + 30, "{} " + PARAGRAPH), page_size=2, device=screen).open()
    with tab.watch() as view:
        view.reader.wheel_until(lambda: len(tab.asked("before=")) >= pages, -450, timeout=150)
        view.rest()
        assert abs(view.drift) <= 1


def test_a_page_at_rest_is_quiet(new_tab):
    tab = new_tab(conversation(60))
    tab.page.clock.install()
    with tab.open().watch() as view:
        view.reader.wheel_until(lambda: len(tab.ids()) > 20, -500)
    tab.page.clock.run_for(1000)
    tab.page.wait_for_load_state("networkidle")
    expect(tab.page.locator('[data-state="loading"]')).to_have_count(0)
    tab.page.clock.run_for(1000)
    tab.page.evaluate("""() => {
      window.calls = [];
      for (const name of ['setTimeout', 'setInterval', 'requestAnimationFrame', 'fetch'])
        window[name] = () => calls.push(name);
      new MutationObserver(() => calls.push('mutation'))
        .observe(document, {subtree: true, attributes: true, childList: true});
    }""")
    tab.page.clock.run_for(3_600_000)
    assert tab.page.evaluate("[calls, document.getAnimations().length]") == [[], 0]


def test_a_held_key_pages_without_a_jump_and_home_and_end_reach_the_real_ends(tab):
    with tab.watch() as view:
        view.reader.press("PageUp", times=25)
        view.assert_bounded(40)
        with view.moving():
            view.reader.press("Home")
            expect(tab.bubbles.first).to_contain_text("Q1:")
            expect(tab.bubbles.first).to_be_focused()
        view.reader.wheel(-200)
        expect(tab.page.get_by_text("Start of the conversation")).to_be_in_viewport()
        with view.moving():
            view.reader.press("End")
            expect(tab.page.get_by_text("END-A1000")).to_be_in_viewport()
    tab.expect_flags(live=True, following=True)


def test_the_end_of_the_window_is_not_taken_for_the_end_of_the_conversation(tab):
    with tab.gate("after") as newer:
        tab.go_to(993)
        with tab.watch() as view:
            view.reader.wheel_until(lambda: view.from_bottom < 1, 600)
            tab.expect_flags(live=False, following=False)
            newer.release()
            tab.expect_flags(live=True, following=False)
            view.reader.wheel_until(lambda: view.from_bottom < 1, 600)
    tab.expect_flags(live=True, following=True)


def test_a_held_thumb_asks_for_one_page_and_moves_nothing_on_release(tab):
    with tab.watch() as view:
        with view.reader.holding_thumb() as drag:
            for distance in (-700, -3, 3, -3, 3):
                drag(distance)
            assert len(tab.asked("before=")) == 1
        expect(tab.bubbles).not_to_have_count(10)


def test_a_touch_glide_is_not_disturbed_by_writing_scroll_top(new_tab):
    tab = new_tab(rounds(100, PARAGRAPH * 5), device=PHONE).open()
    with tab.watch() as view, tab.gate("before") as older:
        view.reader.wheel_until(lambda: older.held, -300)
        touch = tab.page.context.new_cdp_session(tab.page)
        tab.page.clock.install()
        tab.page.clock.pause_at(2**31)  # So the finger's pause does not count as a rest.
        for kind, y in (("touchStart", 300), ("touchMove", 340), ("touchMove", 380)):
            points = [{"x": 200, "y": y}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        older.release()
        expect(tab.bubbles).to_have_count(20)
        assert tab.viewport.evaluate("viewport => viewport.scrollTop") < 1500
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        tab.page.clock.resume()
        view.until(lambda: view.frames[-1]["scroll_top"] > 3000, "the correction to be paid")


def test_short_messages_fill_a_tall_screen_and_then_stop(new_tab):
    tab = new_tab(rounds(300, "Yes.")).open()
    resize(tab.page, 1280, 4000)
    with tab.watch() as view:
        view.until(lambda: tab.offset(tab.bubbles.first) < 0, "the screen to fill")
        view.rest()
        view.clear()
        count = len(tab.asked("/history?"))
        assert len(tab.ids()) > 40
        view.reader.wheel(-3000, notch=500)
        view.rest()
        assert len(tab.asked("/history?")) <= count + 6
    assert tab.asked("after=") == []
    tab.assert_contiguous()


@pytest.mark.parametrize("window_max", [6, 150])
def test_a_window_of_huge_messages_recycles_without_a_jump(new_tab, window_max):
    huge = [{"role": "assistant", "content": f"{n} " + PARAGRAPH * 130} for n in range(12)]
    tab = new_tab(huge, page_size=2, window_max=window_max).open()
    first = tab.stored()[0].id
    with tab.watch() as view:
        view.reader.wheel_until(lambda: tab.ids()[0] == first, -4000, timeout=90)
        view.assert_bounded(window_max)
    assert len(tab.ids()) == min(12, window_max)


def select(locator):
    locator.evaluate("element => getSelection().selectAllChildren(element)")


def selected(tab):
    return tab.page.evaluate("getSelection().toString()").strip()


def test_a_selection_holds_its_bubble_until_twice_the_maximum(new_tab):
    tab = new_tab(rounds(60, "{} " + PARAGRAPH * 3), page_size=4, window_max=12).open()
    select(tab.bubbles.last.locator("p").first)
    text, last = selected(tab), tab.ids()[-1]
    with tab.watch() as view:
        view.reader.wheel_until(lambda: selected(tab) != text, -300)
        assert last not in tab.ids()
        assert max(frame["count"] for frame in view.frames) > 20
        view.assert_bounded(24)


def test_a_recycled_bubble_hands_on_the_focus_and_keeps_its_editor(new_tab):
    tab = new_tab(rounds(60, PARAGRAPH * 3), page_size=4, window_max=12).open()
    tab.action("edit").last.click()
    editor = tab.page.locator("[data-editor]")
    editor.fill("half an edit")
    with tab.watch() as view:
        view.reader.wheel_until(lambda: not editor.count(), -500)
        expect(tab.viewport).to_be_focused()
        view.reader.wheel_until(editor.count, 500)
    expect(editor).to_have_value("half an edit")


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_a_selection_in_the_growing_paragraph_outlives_the_reply(new_tab):
    tab = new_tab(rounds(3)).open()
    tab.send("Go on.")
    tab.say("Hold these words while")
    tab.streaming.locator("p").dblclick(position={"x": 55, "y": 10})
    assert selected(tab) == "these"
    for chunk, shown in ((" more **bo", "more"), ("ld** words come", "come"), ("\n\nEnd.", "End.")):
        tab.responder.send(chunk)
        expect(tab.streaming).to_contain_text(shown)
    with tab.watch():
        tab.finish()
    assert selected(tab) == "these"
    expect(tab.bubbles.last.locator("strong")).to_have_text("bold")


def test_bursts_of_text_never_lose_a_follower_or_move_a_reader(new_tab):
    tab = new_tab(conversation(8)).open()
    tab.send("Go on.")
    with tab.watch(may_move=FOLLOWING) as view:
        tab.say("| a | b |\n|-|-|\n" + "| 1 | 2 |\n" * 200 + "\nfirst burst")
        assert view.from_bottom <= 1
        view.reader.wheel(-1)
        tab.say("\n\n" + PARAGRAPH * 300 + "second burst")
        tab.finish()
    tab.expect_flags(live=True, following=False)


def test_a_frozen_tab_catches_up_with_the_reply(new_tab):
    tab = new_tab(conversation(8)).open()
    tab.send("Go on.")
    life = tab.page.context.new_cdp_session(tab.page)
    life.send("Page.setWebLifecycleState", {"state": "frozen"})
    tab.responder.send(*[PARAGRAPH] * 30, "While you were away.")
    life.send("Page.setWebLifecycleState", {"state": "active"})
    expect(tab.page.get_by_text("While you were away.")).to_be_in_viewport()
    expect(tab.streaming.locator("p")).to_have_count(31)
    tab.expect_flags(live=True, following=True)


def test_the_back_forward_cache_returns_a_live_page_at_the_same_line(caching_browser, steady_serve):
    with caching_browser.new_context(**DESKTOP) as context:
        tab = Tab(context.new_page(), steady_serve(conversation(8))).open()
        with tab.watch() as view:
            view.reader.wheel(-500, notch=500)
        # Chromium does not cache a page that rewrites its address while it is being left.
        expect(tab.page).to_have_url(re.compile("at="))
        line = tab.top_line()
        # Playwright loses track of a cached page, so the browser is asked directly.
        browser_side = context.new_cdp_session(tab.page)

        def value(expression):
            asked = {"expression": expression, "returnByValue": True, "awaitPromise": True}
            return browser_side.send("Runtime.evaluate", asked)["result"].get("value")

        refusals = []
        browser_side.on("Page.backForwardCacheNotUsed", lambda why: refusals.append(why))
        browser_side.send("Page.enable")
        value("window.cached = true")
        tab.page.goto(f"{tab.served.address}/health")
        tab.post("Posted while away")
        tab.page.go_back(wait_until="commit")
        until(
            lambda: value("document.body.innerText.includes('Posted while away')"),
            lambda: None,
            "it",
        )
        assert value("window.cached"), refusals
        assert value(f"({TOP_LINE})()") == pytest.approx(line, abs=1)


def test_a_jump_among_short_messages_shows_no_blank_while_more_are_fetched(new_tab):
    tab = new_tab(rounds(300, "Yes.")).open()
    with tab.watch() as view, tab.gate("after"), view.moving():
        assert tab.offset(tab.go_to(100)) == pytest.approx(0, abs=1)
