"""A message's tree, grown a piece at a time. Whole and streamed rendering both go through it."""

from collections.abc import Iterator
from typing import NamedTuple

from steadychat.render.dialect import Definitions, clean
from steadychat.render.elements import Builder
from steadychat.render.pieces import WINDOW, Seam, first_piece
from steadychat.render.tree import Element, Node, Patch, diff, markup

TABLE_ROWS = 200
"""A browser lays a table out whole, so past this many rows another begins, under the same head."""


class Level(NamedTuple):
    """An element that the open piece adds children to."""

    element: Element
    path: list[int]
    settled: int
    """How many of its children belong to earlier pieces."""


class Document:
    def __init__(self, definitions: Definitions) -> None:
        self.nodes: list[Node] = []
        self._definitions = definitions
        self._tail = ""
        self._seam = Seam()
        self._levels = [Level(Element("", "", self.nodes), [], 0)]
        self._awaited = ""

    def extend(self, text: str) -> list[Patch]:
        """Add cleaned text, and say what that changed."""
        patches: list[Patch] = []
        for level, children in self._changes(text):
            old = level.element.children[level.settled :]
            patches += diff(old, children, level.path, level.settled)
        return patches

    @classmethod
    def whole(cls, text: str, definitions: Definitions) -> "Document":
        document = cls(definitions)
        for _ in document._changes(text):
            pass
        return document

    def _changes(self, text: str) -> Iterator[tuple[Level, list[Node]]]:
        """Add `text`, yielding each level's new children just before they are put in."""
        text, start = self._tail + text, 0
        while True:
            piece = first_piece(text[start : start + WINDOW], self._seam, self._definitions)
            builder = Builder(self._definitions, self._awaited)
            for level, children in self._graft(builder.build(piece.syntax)):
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
            nodes = [Element("span", ' class="lines"', nodes)]
        elif self._seam.in_paragraph and isinstance(first, Element) and first.tag == "p":
            nodes[0] = first._replace(attributes=first.attributes + ' class="continued"')
        yield level, nodes
        for level in self._levels[depth + 1 :]:
            yield level, []

    def _settle(self, seam: Seam) -> None:
        levels = [self._levels[0]._replace(settled=len(self.nodes))]
        for tag in seam.path:
            parent, path, count = levels[-1]
            last = parent.children[-1] if count else None
            if not isinstance(last, Element) or last.tag != tag:
                break
            levels.append(Level(last, [*path, count - 1], len(last.children)))
        if levels[-1].element.tag == "tbody" and levels[-1].settled >= TABLE_ROWS:
            del levels[-3:]
        elif levels[-1].element.tag == "table":  # It has no rows yet.
            del levels[-2:]
        self._seam, self._levels = seam, levels


def to_html(markdown: str) -> str:
    """Safe HTML for a message."""
    text = clean(markdown)
    return markup(Document.whole(text, Definitions(text)).nodes)
