"""The seven things that the page must do, on 1,000 rounds and on both runtimes."""

import httpx
import pytest
from playwright.sync_api import expect

from steadychat.testing import assert_following
from tests.e2e.conftest import PHONE
from tests.e2e.tab import FOLLOWING, PARAGRAPH

pytestmark = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])


def test_paging_up_stays_bounded_and_coming_down_passes_every_message_once(tab, runtime):
    expect(tab.viewport).to_have_attribute("data-ready", runtime)
    stored = [message.id for message in tab.stored()]
    with tab.watch() as view:
        view.reader.wheel_until(lambda: stored.index(tab.ids()[0]) <= 1900, -700, timeout=90)
        tab.expect_flags(live=False, following=False)
        passed = tab.ids()

        def at_the_end():
            window = tab.ids()
            passed.extend(window[window.index(passed[-1]) + 1 :])
            return passed[-1] == stored[-1]

        view.reader.wheel_until(at_the_end, 700, timeout=90)
        view.assert_bounded(40)
    assert passed == stored[-len(passed) :]


def test_a_load_at_the_top_moves_nothing_and_a_question_lands_on_its_own_bubble(tab):
    with tab.watch() as view, tab.gate("before") as older:
        view.reader.wheel_until(lambda: older.held, -400)
        view.reader.wheel(-3000, notch=600)
        expect(tab.page.locator('main [data-edge="older"]')).to_contain_text("Loading")
        top = tab.bubble(tab.ids()[0])
        before = tab.offset(top)
        older.fail(500)
        tab.action("retry").click()
        older.release()
        expect(tab.bubbles).to_have_count(20)
        assert tab.offset(top) == pytest.approx(before, abs=1)
        first = tab.page.locator('[data-message-id][data-role="user"]').first
        with view.moving():
            tab.page.locator(f'[data-turn-id="{tab.ids()[0]}"]').click()
            expect(first).to_be_focused()
        assert tab.offset(first) == pytest.approx(0, abs=1)
    assert tab.asked("around=") == []


def test_a_far_jump_swaps_the_window_whole_and_then_focuses(tab):
    old, target = tab.ids(), tab.turns.first.get_attribute("data-turn-id")
    with tab.watch() as view, tab.gate("around") as around:
        tab.turns.first.click()
        around.wait()
        view.next_frames(5)
        assert tab.ids() == old
        with view.moving():
            around.release()
            expect(tab.bubble(target)).to_be_focused()
        assert tab.offset(tab.bubble(target)) == pytest.approx(0, abs=1)
    tab.assert_contiguous()
    expect(tab.turns.first).to_have_attribute("aria-current", "true")


def test_latest_and_send_end_at_the_stream_and_following_yields_and_resumes(tab):
    tab.go_to(300)
    with tab.watch() as view:
        with view.moving():
            tab.action("latest").click()
            tab.expect_flags(live=True, following=True)
            assert view.from_bottom <= 1
            tab.go_to(500)
        assert_following(
            view, lambda: tab.send("Go on."), lambda: tab.responder.send(PARAGRAPH), up=3
        )
        tab.expect_flags(live=True, following=True)
        expect(tab.streaming.locator("p").last).to_be_in_viewport()
        with view.moving():
            view.reader.wheel(-50)
        tab.say(PARAGRAPH * 5 + "The end.")
        tab.finish()
        assert view.from_bottom > 300
    tab.assert_contiguous()


def test_a_thousand_rounds_are_all_reachable_and_never_all_in_the_page(tab):
    contents, query = [], {"session_id": tab.served.session_id, "limit": 200}
    while query.get("before", True):
        page = httpx.get(f"{tab.served.address}/api/v1/chat/history", params=query).json()
        contents[:0] = [item["content"] for item in page["items"]]
        query["before"] = page["older_cursor"]
    assert [text.split(":")[0] for text in contents[::2]] == [f"Q{n}" for n in range(1, 1001)]
    with tab.watch() as view, view.moving():
        for number in (1, 250, 500, 750, 1000):
            expect(tab.go_to(number)).to_contain_text(f"Q{number}:")
        view.assert_bounded(40, elements=5000)


def test_the_navigator_pages_by_itself_and_keeps_its_place(tab):
    window, before = tab.ids(), tab.top_line()
    expect(tab.turns).to_have_count(12)
    assert tab.asked("/history/turns") == []
    with tab.watch(scroller=".turns", bubbles="[data-turn-id]", key="data-turn-id") as view:
        tab.action("earlier-turns").click()
        expect(tab.turns).to_have_count(24)
        number = lambda: int(tab.turns.first.locator("b").inner_text())  # noqa: E731
        view.reader.wheel_until(lambda: number() < 850, -400)
        view.assert_bounded(120)
    assert (tab.ids(), tab.top_line(), tab.asked("/history?")) == (window, before, [])


def test_a_phone_stays_bounded_and_sends_from_the_past_at_the_latest(new_tab):
    tab = new_tab(device=PHONE, window_max=20, page_size=5).open()
    with tab.watch(may_move=FOLLOWING) as view:
        while tab.viewport.get_attribute("data-at-live-edge") == "true":
            view.reader.swipe(-550, fling=True)
        view.assert_bounded(20)
        tab.composer.fill("From the past")
        with tab.gate("latest") as latest:
            tab.action("send").tap()
            latest.wait()
            assert tab.asked("/messages") == []
            latest.release()
            expect(tab.streaming).to_be_visible()
        tab.say("Here and now.")
    expect(tab.streaming).to_be_in_viewport()
    expect(tab.bubbles.last).to_contain_text("From the past")
    tab.assert_contiguous()
