import pytest

from steadychat.testing import Unsteady, jumps

PAGE_HEIGHT = 832  # of the first ten older messages


def act(view, action):
    view.page.evaluate(f"() => thread.{action}()")
    view.next_frames(3)


def found(view):
    view.next_frames()
    return [(fault.kind, round(fault.amount)) for fault in jumps(view.frames)]


GESTURES = {
    "wheel": lambda reader: reader.wheel(-360),
    "touch": lambda reader: reader.swipe(-300),
    "keys": lambda reader: reader.press("PageUp"),
}


def load_while(view, gesture, action="loadOlder"):
    view.page.evaluate("(action) => thread.duringScroll(action)", action)
    view.reader.wheel(-1, wait=False)  # However few frames the gesture takes, it is the second.
    view.until(lambda: any(view.scrolls))
    GESTURES[gesture](view.reader)
    assert view.frames[-1]["count"] != view.frames[0]["count"]
    assert sum(view.scrolls) < -10


@pytest.mark.parametrize("gesture", GESTURES)
def test_a_correct_page_is_steady_while_the_reader_moves(visit, gesture):
    with visit("correct") as view:
        load_while(view, gesture)


@pytest.mark.parametrize("gesture", GESTURES)
def test_two_pixels_are_caught_while_the_reader_moves(visit, gesture):
    view = visit("two-pixels-off")
    load_while(view, gesture)
    assert found(view) == [("jump", -2)]


@pytest.mark.parametrize("name", ["native-anchoring", "held-in-a-margin", "corrected-on-resize"])
def test_any_way_of_holding_still_passes(visit, name):
    with visit(name) as view:
        load_while(view, "wheel")
        act(view, "loadOlder")


def test_clamping_does_not_hide_the_readers_movement(visit):
    with visit("correct") as view:
        load_while(view, "wheel", "dropHead")


def test_clamping_is_not_taken_for_the_reader(visit):
    view = visit("no-correction")
    view.reader.wheel(-10)
    act(view, "dropHead")
    assert sum(view.scrolls) == -10
    assert found(view) == [("jump", -10)]


@pytest.mark.parametrize("name", ["no-correction", "suppressed-native-anchoring"])
def test_a_missing_correction_is_caught_while_the_reader_moves(visit, name):
    view = visit(name)
    load_while(view, "wheel")
    assert found(view) == [("jump", PAGE_HEIGHT)]


def test_a_correction_that_comes_after_the_paint_is_caught(visit):
    view = visit("late-correction")
    act(view, "loadOlder")
    assert found(view) == [("jump", PAGE_HEIGHT), ("jump", -PAGE_HEIGHT)]


def test_a_smooth_scroll_by_the_page_is_not_taken_for_the_reader(visit):
    view = visit("glides")
    view.reader.wheel(-50)
    act(view, "loadOlder")
    view.until(lambda: view.from_bottom == 350)
    assert view.drift == 300


def test_slips_within_the_tolerance_add_up_to_creep(visit):
    view = visit("one-pixel-off")
    view.reader.wheel(-10)
    act(view, "loadOlder")
    assert found(view) == []
    act(view, "loadOlder")
    assert found(view) == [("creep", -2)]


@pytest.mark.parametrize(
    ("name", "faults"), [("correct", []), ("anchored-by-bubble", [("jump", 24)])]
)
def test_the_line_is_held_and_not_only_its_bubble(visit, name, faults):
    view = visit(name)
    with view.moving():
        act(view, "addLongReply")
    act(view, "growEarlierInTheSameBubble")
    assert found(view) == faults


@pytest.mark.parametrize(("name", "faults"), [("correct", []), ("rerender-shifts", [("jump", 5)])])
def test_a_line_is_found_again_in_nodes_that_replace_its_own(visit, name, faults):
    view = visit(name)
    act(view, "rerender")
    assert found(view) == faults


@pytest.mark.parametrize(("name", "faults"), [("correct", []), ("finish-shifts", [("jump", 24)])])
def test_a_streamed_line_is_followed_into_the_list(visit, name, faults):
    view = visit(name)
    with view.moving():
        view.page.evaluate("() => (thread.send(), thread.stream(40))")
    act(view, "finish")
    assert found(view) == faults


def test_a_shift_low_in_the_view_is_caught_only_when_asked_for(visit):
    view = visit("finish-shifts")
    with view.moving():
        view.page.evaluate("() => (thread.send(), thread.stream(8))")
    act(view, "finish")
    view.assert_still()
    with pytest.raises(Unsteady, match=r"moved 24\.0 px down"):
        view.assert_still(everywhere=True)


@pytest.mark.parametrize(("corrects", "kinds"), [(True, []), (False, ["jump"])])
def test_reflow_must_keep_the_line_in_view(visit, corrects, kinds):
    view = visit("correct")
    with view.moving():
        view.page.evaluate("""() => {
          const words = Array.from({ length: 3000 }, (_, n) => `word${n}`).join(" ");
          const viewport = document.querySelector("[data-chat-viewport]");
          viewport.querySelector("p").textContent = words;
          viewport.scrollTop = 4000;
        }""")
    view.page.evaluate(
        """(corrects) => {
          const viewport = document.querySelector("[data-chat-viewport]");
          const word = document.caretPositionFromPoint(400, 12);
          const before = word.getClientRect().top;
          viewport.style.width = "330px";
          if (corrects) viewport.scrollTop += word.getClientRect().top - before;
        }""",
        corrects,
    )
    assert [kind for kind, _ in found(view)] == kinds


def test_the_first_paint_is_seen_and_a_reload_loses_no_frames(visit):
    view = visit("correct")
    view.page.evaluate("async () => (thread.correct(-7), await steadychatProbe.painted(1))")
    view.page.goto(view.page.url.replace("correct", "opens-at-the-top"))
    view.until(lambda: view.from_bottom == 0)
    assert found(view) == [("jump", 7), ("jump", -view.frames[-1]["scroll_end"])]


def test_movement_is_allowed_only_inside_the_block(visit):
    view = visit("no-correction")
    with view.moving():
        act(view, "loadOlder")
    assert found(view) == []
    view.page.evaluate("() => thread.loadOlder()")
    assert len(found(view)) == 1


def test_movement_is_allowed_while_the_scroller_matches_a_selector(visit):
    view = visit("no-correction", may_move=".free")
    view.scroller.evaluate("(scroller) => scroller.classList.add('free')")
    act(view, "loadOlder")
    view.scroller.evaluate("(scroller) => scroller.classList.remove('free')")
    assert found(view) == []
    act(view, "loadOlder")
    assert len(found(view)) == 1


def test_a_fling_is_the_readers_to_its_end(visit):
    with visit("correct") as view:
        view.reader.swipe(-120, fling=True)
        assert sum(view.scrolls) == -view.from_bottom < -200


def test_a_swipe_without_a_fling_stops_with_the_finger(visit):
    with visit("correct") as view:
        view.reader.swipe(-200)
        assert 150 < view.from_bottom <= 200


def test_dragging_the_scrollbar_is_the_readers(visit):
    with visit("correct") as view:
        with view.reader.holding_thumb() as drag:
            drag(-60)
        assert sum(view.scrolls) == -view.from_bottom < -200
