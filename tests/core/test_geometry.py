"""Choosing the anchor, and the small sums of `core.scroll`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.core import anchor
from steadychat.core.anchor import WHOLE
from steadychat.core.scroll import Measure, distance_to_reveal, offset_to_centre, opened_following
from tests.core.browser import LINE_CHARACTERS, SCREEN_TOP, Browser, Node


def chosen(rows, scroll_top):
    browser = Browser([*rows, Node(height=2000, control=True)], 500, 1)
    browser.scroll_to(scroll_top)
    return browser, anchor.choose(browser, browser.content, browser.lists, SCREEN_TOP)


@given(st.lists(st.booleans(), min_size=1, max_size=12), st.integers(0, 700))
def test_the_anchor_is_the_first_line_on_screen_whichever_siblings_are_hidden(hidden, scroll_top):
    texts = [Node(lines=2) for _ in hidden]
    for text, is_hidden in zip(texts, hidden, strict=True):
        text.hidden = is_hidden
    texts.append(Node(lines=40))
    browser, found = chosen([Node(*texts)], scroll_top)
    lines = ((text, line * LINE_CHARACTERS) for text in texts for line in range(text.lines))
    assert (found.node, found.index) == next(
        line for line in lines if browser.bottom(*line) > SCREEN_TOP + anchor.SLIVER
    )


def test_a_button_is_never_the_anchor():
    text = Node(lines=1)
    assert chosen([Node(Node(height=30, control=True)), Node(text)], 0)[1].node is text


def test_an_image_that_the_top_edge_cuts_grows_upwards():
    image = Node(height=100)
    browser, found = chosen([Node(image)], 40)
    image.own_height = 350
    assert (found.index, found.drift(browser.current)) == (WHOLE, 250)


def test_the_row_stands_in_for_an_anchor_that_is_hidden():
    above, text = Node(height=10), Node(lines=5)
    browser, found = chosen([above, Node(text, Node(height=9))], 50)
    text.hidden, above.own_height = True, 35
    assert (found.drift(browser.current), found.lost) == (25, True)


@pytest.mark.parametrize(
    ("top", "bottom", "distance"), [(10, 90, 0), (-493, -300, -497), (450, 520, 24), (80, 900, 80)]
)
def test_revealing_scrolls_as_little_as_it_can_and_never_hides_the_top(top, bottom, distance):
    assert distance_to_reveal(top, bottom, 500) == distance


def test_centring_stops_at_both_ends():
    at = Measure(0, 500, 2000, 1, 0)
    assert [offset_to_centre(y, at) for y in (100, 1000, 1900)] == [0, 750, 1500]


@pytest.mark.parametrize(
    ("top", "content", "follows"),
    [(5603.2, 6103, True), (5602.4, 6103, True), (5500, 6000, True), (5590, 6103, False)],
)
def test_a_page_follows_unless_the_reader_scrolled_up_before_python(top, content, follows):
    assert opened_following(5603.2, Measure(top, 500, content, 1.25, 0)) == follows
