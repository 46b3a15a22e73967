"""A scroller and its layout, simulated with a real one's quirks: it rounds, clamps and bounces."""

import math
from itertools import accumulate

from steadychat.core.anchor import WHOLE
from steadychat.core.scroll import Measure

SCREEN_TOP = 52
LINE_CHARACTERS = 4


class Node:
    """A box. It has children, or lines of text, or else only a height, like an image."""

    def __init__(self, *children, lines=0, height=0.0, control=False):
        self.children, self.lines, self.control = list(children), lines, control
        self.line_height, self.own_height = 28.05, height
        self.hidden = False

    @property
    def height(self):
        inner = sum(child.height for child in self.children) + self.lines * self.line_height
        return 0 if self.hidden else inner + self.own_height

    def walk(self, y=0.0):
        """Each node that shows, with its top."""
        if not self.hidden:
            yield self, y
            tops = accumulate((child.height for child in self.children), initial=y)
            for child, top in zip(self.children, tops, strict=False):
                yield from child.walk(top)


class Browser:
    """The `Surface` and the `Boxes` of `core.view`.

    scrollTop snaps to the screen's pixels. Its maximum comes from two lengths that were each
    rounded by themselves, so it can lie to either side of the true one.
    """

    def __init__(self, rows, height, ratio):
        self.content = Node(*rows)
        self.boxes, self.lists = self, [self.content]
        self.height, self.ratio = height, ratio
        self.lead, self.slack, self.scroll_top, self.bounce = 0.0, 0, 0.0, 0.0
        self.now, self.writes = 0.0, 0

    def snap(self, length):
        return round(length * self.ratio) / self.ratio

    @property
    def maximum(self):
        extent = self.lead + self.content.height + self.slack
        return max(0, self.snap(extent) - self.snap(self.height))

    def lay_out(self):
        self.scroll_top = min(self.snap(self.scroll_top), self.maximum)

    def scroll_to(self, top):
        """Returns how far that moved."""
        self.lay_out()
        before, self.scroll_top = self.scroll_top, max(0, min(self.snap(top), self.maximum))
        return round(self.scroll_top - before, 6)

    # The surface

    def measure(self):
        self.lay_out()
        top = self.scroll_top + self.bounce
        return Measure(top, self.height, self.content.height, self.ratio, self.now)

    def screen_top(self):
        return SCREEN_TOP

    def apply(self, lead, slack, top=None):
        self.lead, self.slack = lead, slack
        if top is not None:
            self.writes, self.bounce = self.writes + 1, 0
            self.scroll_to(top)

    def current(self, row):
        return row if row in self.content.children else None

    # The boxes

    def count(self, node):
        return len(node.children) or node.lines * LINE_CHARACTERS

    def child(self, node, index):
        return node.children[index] if node.children else None

    def scrolls(self, node):
        return False

    def is_control(self, node):
        return node.control

    def top(self, node, index):
        return self._box(node, index)[0]

    def bottom(self, node, index):
        return sum(self._box(node, index))

    def _box(self, node, index):
        if index != WHOLE and node.children:
            node, index = node.children[index], WHOLE
        self.lay_out()
        origin = SCREEN_TOP + self.lead - self.scroll_top - self.bounce
        top = next((y for shown, y in self.content.walk(origin) if shown is node), math.nan)
        if index == WHOLE:
            return top, node.height
        return top + index // LINE_CHARACTERS * node.line_height, node.line_height
