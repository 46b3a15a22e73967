"""A message's tree, grown a piece at a time. Whole and streamed rendering both go through it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from steadychat.render.dialect import Definitions
from steadychat.render.dialect.masks import clean
from steadychat.render.direction import RIGHT_TO_LEFT
from steadychat.render.elements import Builder
from steadychat.render.embedded import EmbeddedImages
from steadychat.render.pieces import Seam, pieces
from steadychat.render.tree import Element, Node, Patch, diff, markup

# To append one child, a browser's layout visits all the others, so no element gets very many.
GROUP = 32
"""Top-level blocks after this many are wrapped in groups of this many."""
FULL = {"tbody": 200, "ul": 100, "ol": 100, "blockquote": 100, "span": 12}
"""With this many children at a seam, an element ends and another of its kind continues it."""
FULL_CELLS = 1_000
"""A wide table is full with fewer rows, since its layout visits every cell."""

_LINES = ' class="lines"'
_NUMBER = re.compile(r' (?:start|value)="(\d+)"')


class Level(NamedTuple):
    """An element that the open piece adds children to."""

    element: Element
    path: list[int]
    settled: int
    """How many of its children belong to earlier pieces."""


class Document:
    def __init__(self, definitions: Definitions, images: EmbeddedImages) -> None:
        self._images = images
        self._blocks: list[Node] = []
        self._definitions = definitions
        self._tail = ""
        self._seam = Seam()
        self._levels = [Level(Element("", "", self._blocks), [], 0)]
        self._ended: Element | None = None
        self._awaited = ""

    def extend(self, text: str) -> list[Patch]:
        """Add cleaned text, and say what that changed."""
        patches: list[Patch] = []
        for level, children in self._changes(text):
            old = level.element.children
            if level.path:
                patches += diff(old[level.settled :], children, level.path, level.settled)
            else:
                first = level.settled - level.settled % GROUP
                new = old[first : level.settled] + children
                place = _path(first)[0]
                patches += diff(_grouped(old[first:], first), _grouped(new, first), [], place)
        return patches

    def nodes(self) -> list[Node]:
        return _grouped(self._blocks, 0)

    @classmethod
    def whole(cls, text: str, definitions: Definitions, images: EmbeddedImages) -> "Document":
        document = cls(definitions, images)
        for _ in document._changes(text):
            pass
        return document

    def _changes(self, text: str) -> Iterator[tuple[Level, list[Node]]]:
        """Add `text`, yielding each level's new children just before they are put in."""
        text, start = self._tail + text, 0
        has_right_to_left = not text.isascii() and bool(RIGHT_TO_LEFT.search(text))
        for piece in pieces(text, self._seam, self._definitions):
            builder = Builder(self._definitions, self._images, self._awaited, has_right_to_left)
            for level, children in self._graft(builder.build(piece.syntax.children)):
                yield level, children
                level.element.children[level.settled :] = children
            if not piece.next:
                self._tail = text[start:]
                return
            start += piece.length
            self._settle(piece.next)
            self._awaited = builder.awaited if "code" in piece.next.path else ""

    def _graft(self, nodes: list[Node]) -> Iterator[tuple[Level, list[Node]]]:
        """Share a piece's nodes out among the elements that it continues."""
        depth = 0
        for level, inner in zip(self._levels, self._levels[1:], strict=False):
            if level.element.tag == "code":  # Its group of chunks is in the page, not in the piece.
                depth += 1
                break
            # In a code block or a table, what comes before the body is already there.
            frame = level.element.tag in ("div", "pre", "table")
            first = nodes[-1 if frame else 0] if nodes else None
            if not isinstance(first, Element) or first.tag != inner.element.tag:
                nodes = [] if frame else nodes
                break
            yield level, [] if frame else nodes[1:]
            nodes, depth = first.children, depth + 1
        level, first = self._levels[depth], nodes[0] if nodes else None
        if level.element.tag == "code" and nodes:
            nodes = [Element("span", _LINES, [Element("span", _LINES, nodes)])]
        elif level.element.tag == "span" and nodes:
            nodes = [Element("span", _LINES, nodes)]
        elif level.element.tag == "table":  # So far it has only its head.
            nodes = nodes[1:]
        elif isinstance(first, Element):
            nodes[0] = self._continued(first)
        yield level, nodes
        for level in self._levels[depth + 1 :]:
            yield level, []

    def _continued(self, first: Element) -> Element:
        """A piece's first new element, marked if it is only the next part of the one before."""
        attributes = first.attributes
        if self._ended and self._ended.tag == first.tag == "ol":
            attributes = f'{_NUMBER.sub("", attributes)} start="{_next_number(self._ended)}"'
        if self._ended and self._ended.tag == "table" and first.tag == "div":
            table = first.children[0]
            if isinstance(table, Element) and table.tag == "table":  # It repeats the head.
                table.children[0] = self._ended.children[0]
        if first.tag == (self._ended.tag if self._ended else self._seam.in_paragraph and "p"):
            return first._replace(attributes=attributes + ' class="continued"')
        return first

    def _settle(self, seam: Seam) -> None:
        levels = [self._levels[0]._replace(settled=len(self._blocks))]
        for tag in (*seam.path, "span") if "code" in seam.path else seam.path:
            parent, path, count = levels[-1]
            last = parent.children[-1] if count else None
            if not isinstance(last, Element) or last.tag != tag:
                break
            if tag == "span" and last.attributes != _LINES:
                break
            path = [*path, count - 1] if path else _path(count - 1)
            levels.append(Level(last, path, len(last.children)))
        self._ended = levels.pop().element if _is_full(levels[-1].element) else None
        if self._ended and self._ended.tag == "tbody":
            self._ended = levels[-1].element
            del levels[-2:]
        self._seam, self._levels = seam, levels


def _is_full(element: Element) -> bool:
    count = len(element.children)
    if element.tag == "tbody" and count and isinstance(row := element.children[0], Element):
        return count >= FULL["tbody"] or count * len(row.children) >= FULL_CELLS
    return element.tag in FULL and count >= FULL[element.tag]


def _next_number(ordered_list: Element) -> int:
    start = _NUMBER.search(ordered_list.attributes)
    number = int(start[1]) if start else 1
    for item in ordered_list.children:
        value = _NUMBER.search(item.attributes) if isinstance(item, Element) else None
        number = (int(value[1]) if value else number) + 1
    return number


def _grouped(blocks: list[Node], first: int) -> list[Node]:
    """The top-level nodes for the blocks from number `first` on, a multiple of `GROUP`."""
    bare = 0 if first else GROUP
    starts = range(bare, len(blocks), GROUP)
    return [*blocks[:bare], *(Element("div", "", blocks[i : i + GROUP]) for i in starts)]


def _path(block: int) -> list[int]:
    return [block] if block < GROUP else [GROUP - 1 + block // GROUP, block % GROUP]


def to_html(markdown: str) -> str:
    """Safe HTML for a message."""
    images = EmbeddedImages()
    text = images.whole(clean(markdown))
    return markup(Document.whole(text, Definitions(text), images).nodes())
