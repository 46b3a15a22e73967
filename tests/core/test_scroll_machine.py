"""Whatever the reader and the layout do, the text is still and a follower keeps the bottom."""

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from steadychat.core.anchor import WHOLE
from steadychat.core.items import Page
from steadychat.core.scroll import GLIDE, Scroll
from steadychat.core.view import View
from steadychat.core.window import Window
from tests.core.browser import LINE_CHARACTERS, SCREEN_TOP, Browser, Node

RATIOS = st.sampled_from([0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.75, 2, 3])
lengths = st.integers(1, 4000).map(lambda tenths: tenths / 10)
rows = st.builds(
    lambda lines, gap: Node(Node(lines=lines), height=gap), st.integers(1, 30), lengths
)
QUICK = settings(max_examples=200, stateful_step_count=30)


class ScrollMachine(RuleBasedStateMachine):
    @initialize(first=st.lists(rows, min_size=1, max_size=6), height=lengths, ratio=RATIOS)
    def open(self, first, height, ratio):
        self.browser = browser = Browser(first, 300 + height, ratio)
        self.rows = browser.content.children
        browser.scroll_to(1e9)
        self.window = Window(Page([], None, None, 0), 0, 10, 40, following=True)
        self.view = View(self.window, browser, 0, 0)
        self.line = None
        self.meant_to_follow = True

    def paint(self):
        """A frame's scroll event and ResizeObserver."""
        self.browser.now += 200
        self.view.settle()

    def look(self):
        """The reader's eyes go to the first line on screen."""
        browser = self.browser
        texts = [row.children[0] for row in self.rows]
        lines = ((t, n * LINE_CHARACTERS) for t in texts for n in range(t.lines))
        self.line = next((at for at in lines if browser.bottom(*at) > SCREEN_TOP + 2), None)
        self.y = self.line and browser.top(*self.line)
        self.meant_to_follow = self.window.following

    def others(self):
        """The rows that are not being read, nor on screen above an anchor that has travelled."""
        first = next(n for n, row in enumerate(self.rows) if self.line[0] in row.children)
        ends = sorted([first, self.rows.index(self.view.anchor.row)])
        return self.rows[: ends[0]] + self.rows[ends[1] + 1 :]

    def change(self, ours, make):
        writes, gliding = self.browser.writes, self.view.scroll.gesture == GLIDE
        self.view.hold(make) if ours else make()
        self.paint()
        if gliding and not self.window.following and self.view.scroll.gesture == GLIDE:
            assert self.browser.writes == writes, "a glide was stopped"

    # The layout

    @rule(row=rows, at_head=st.booleans())
    def a_row_is_added(self, row, at_head):
        self.change(True, lambda: self.rows.insert(0 if at_head else len(self.rows), row))

    @precondition(lambda self: self.line and self.others())
    @rule(end=st.sampled_from([0, -1]))
    def a_row_is_recycled(self, end):
        row = self.others()[end]
        self.change(True, lambda: self.rows.remove(row))

    @precondition(lambda self: self.line and self.others())
    @rule(end=st.sampled_from([0, -1]), gap=lengths, ours=st.booleans())
    def a_row_changes_its_height(self, end, gap, ours):
        row = self.others()[end]
        self.change(ours, lambda: setattr(row, "own_height", gap))

    @rule(lines=st.integers(0, 3))
    def the_reply_grows(self, lines):
        self.rows[-1].children[0].lines += lines
        self.view.settle(streamed=True)
        self.paint()

    @rule(height=lengths, ratio=st.none() | RATIOS)
    def the_window_is_resized_or_zoomed(self, height, ratio):
        self.browser.height, self.browser.ratio = 300 + height, ratio or self.browser.ratio
        self.paint()

    # The reader

    @rule(distance=lengths, down=st.booleans(), touch=st.booleans(), pauses=st.booleans())
    def the_reader_scrolls(self, distance, down, touch, pauses=True):
        browser, was_following = self.browser, self.window.following
        if touch:
            self.view.scroll.dragged()
        moved = browser.scroll_to(browser.scroll_top + (distance if down else -distance))
        arrived = moved > 0 and browser.scroll_top == browser.maximum
        self.paint()
        if pauses:
            self.view.pause()
        if moved < 0:
            assert not self.window.following, "a move up did not end following"
        elif arrived or was_following:
            assert self.window.following, "the bottom did not mean following"
        self.look()
        if self.window.following:
            self.the_reader_rests()

    @precondition(lambda self: self.browser.maximum)
    @rule(depth=lengths)
    def the_content_bounces_at_the_bottom(self, depth):
        self.the_reader_scrolls(1e6, down=True, touch=False)
        for share in (0.3, 1, 0.5, 0.02, 0.001, 0):
            self.browser.bounce = depth * share
            self.paint()
            assert self.window.following or not self.meant_to_follow, "a bounce ended following"
        self.meant_to_follow = self.meant_to_follow or self.window.following
        if not self.window.following:
            self.look()
        self.the_reader_rests()

    @rule()
    def the_wheel_is_heard_before_it_scrolls_up(self):
        self.view.push(down=False)
        self.look()

    @rule()
    def the_reader_rests(self):
        self.view.rest()
        self.paint()

    @rule(row=st.sampled_from([0, -1]))
    def the_reader_jumps(self, row):
        browser, target = self.browser, self.rows[row]
        origin = browser.content
        self.view.go(lambda: None, lambda: browser.top(target, WHOLE) - browser.top(origin, WHOLE))
        self.paint()
        assert browser.top(target, WHOLE) == pytest.approx(SCREEN_TOP, abs=1)
        self.look()

    @rule()
    def the_reader_returns_to_the_latest(self):
        self.view.go(lambda: None, None)
        self.paint()
        self.look()
        assert self.window.following

    # What must hold in every frame

    @invariant()
    def only_the_reader_starts_or_ends_following(self):
        assert self.window.following == self.meant_to_follow, "following changed by itself"

    @invariant()
    def a_follower_sees_the_bottom(self):
        browser = self.browser
        if self.window.following:
            assert browser.maximum - browser.scroll_top <= 1.5 / min(browser.ratio, 1)

    @invariant()
    def the_text_is_still(self):
        if self.line and not self.window.following:
            assert self.browser.top(*self.line) == pytest.approx(self.y, abs=0.2)


def test_the_view_holds_still_and_follows():
    run_state_machine_as_test(ScrollMachine, settings=QUICK)


def test_the_machine_finds_a_scroll_top_that_is_compared_with_a_whole_pixel_bottom(monkeypatch):
    observe = Scroll.observe

    def clamping(scroll, now, at_live_edge):
        now.top = min(now.top, round(now.content + scroll.lead + scroll.slack) - round(now.height))
        now.top = max(now.top, 0)
        return observe(scroll, now, at_live_edge)

    monkeypatch.setattr(Scroll, "observe", clamping)
    with pytest.raises(AssertionError, match="following"):
        run_state_machine_as_test(ScrollMachine, settings=settings(QUICK, phases=[Phase.generate]))
