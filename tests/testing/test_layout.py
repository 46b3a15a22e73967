import pytest

from steadychat.testing import Unsteady, blanks


def test_a_blank_frame_is_caught_even_while_movement_is_allowed(visit):
    view = visit("flash")
    with view.moving():
        view.page.evaluate("() => thread.rerender()")
    view.assert_still()
    with pytest.raises(Unsteady, match=r"blank in frame \d+: no bubble for 500 px"):
        view.assert_no_blank()


def test_text_that_leaves_the_page_is_not_still(visit):
    view = visit("flash")
    view.page.evaluate("() => thread.rerender()")
    with pytest.raises(Unsteady, match=r"vanished in frame \d+: 'Message 99"):
        view.assert_still()


def test_a_hole_between_bubbles_is_a_blank(visit):
    view = visit("hole")
    view.page.evaluate("() => thread.rerender()")
    with pytest.raises(Unsteady, match="no bubble for 264 px"):
        view.assert_no_blank()
    view.assert_no_blank(gap=300)


@pytest.mark.parametrize(
    ("change", "blank"),
    [
        ("list.style.paddingBottom = '400px'; viewport.scrollTop += 350", False),
        ("list.style.paddingBottom = '4000px'; viewport.scrollTop += 350", True),
        (
            "list.style.paddingBottom = '400px'; viewport.scrollTop += 350;"
            "viewport.dataset.atLiveEdge = false",
            True,
        ),
        ("list.replaceChildren(list.lastChild); list.style.paddingTop = '300px'", False),
        ("list.style.paddingTop = '64px'; viewport.scrollTop = 0", False),
        ("list.style.paddingTop = '300px'; viewport.scrollTop = 0", True),
    ],
    ids=["room below", "spacer below", "more to come", "short", "loading row", "spacer above"],
)
def test_room_is_a_blank_only_where_a_bubble_belongs(visit, change, blank):
    view = visit("correct")
    view.scroller.evaluate(f"(viewport) => {{ const list = viewport.firstChild; {change} }}")
    view.next_frames()
    assert any(blanks(view.frames)) == blank


def test_bubbles_that_overlap_for_a_moment_are_caught(visit):
    view = visit("overlap")
    view.page.evaluate("() => thread.rerender()")
    with pytest.raises(Unsteady, match="bubble 998 and bubble 999 share 30 px"):
        view.assert_no_overlap()


def load_three_pages(view):
    for _ in range(3):
        view.reader.wheel(-850, notch=850)
        view.page.evaluate("() => thread.loadOlder()")


def test_a_page_that_recycles_is_bounded(visit):
    with visit("correct") as view:
        load_three_pages(view)
        view.assert_bounded(50)
        with pytest.raises(Unsteady, match="elements, over the limit of 100"):
            view.assert_bounded(50, elements=100)


def test_a_page_that_keeps_everything_is_not(visit):
    view = visit("unbounded")
    load_three_pages(view)
    with pytest.raises(Unsteady, match="60 bubbles, over the limit of 50"):
        view.assert_bounded(50)
