"""What the reader sees of a reply, as text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from steadychat.render.dialect import Definitions
from steadychat.render.dialect.masks import clean
from steadychat.render.elements import Builder
from steadychat.render.embedded import EmbeddedImages
from steadychat.render.maths import is_display, without_delimiters
from steadychat.render.pieces import Seam, pieces
from steadychat.render.syntax import Syntax
from steadychat.render.tree import Node, Opaque

_UNDERLINE = re.compile(r"\n(?<=[^\n]\n)[ \t>]*+(?:=++|-++)[ \t]*+$", re.M)
_LINES = {"p", "li", "tr", "pre", "ul", "ol", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}


class Heading(NamedTuple):
    level: int
    title: str


def plain_text(markdown: str) -> str:
    """A line for each block, with an image's alt text and a formula's TeX."""
    text = "".join(_text(builder.build(root.children)) for root, builder in _parsed(markdown))
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def headings(markdown: str) -> list[Heading]:
    """The headings that the reader sees, in order."""
    if "# " not in markdown and "#\t" not in markdown and not _UNDERLINE.search(clean(markdown)):
        return []
    return [
        Heading(int(node.detail["level"][1]), title)
        for root, builder in _parsed(markdown)
        for node in _headings(root)
        if (title := " ".join(_text(builder.build([node])).split()))
    ]


class _PlainBuilder(Builder):
    """Spares the colouring and the typesetting."""

    def _coloured(self, code: str, language: str) -> list[Node]:
        return [code]

    def _maths(self, source: str) -> Node:
        tex = without_delimiters(source).strip()
        return f"\n{tex}\n" if is_display(source) else tex


def _parsed(markdown: str) -> Iterator[tuple[Syntax, Builder]]:
    images = EmbeddedImages()
    text = images.whole(clean(markdown))
    definitions = Definitions(text)
    for piece in pieces(text, Seam(), definitions):
        yield piece.syntax, _PlainBuilder(definitions, images)


def _headings(node: Syntax) -> Iterator[Syntax]:
    for child in node.children:
        if isinstance(child, Syntax) and child.tag in ("h", "blockquote", "ul", "ol", "li"):
            yield from [child] if child.tag == "h" else _headings(child)


def _text(nodes: list[Node]) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif isinstance(node, Opaque):
            parts.append(node.text)
        elif node.tag in _LINES:
            parts.append(f"\n{_text(node.children)}\n")
        else:
            parts.append(_text(node.children) + " " * (node.tag in ("td", "th")))
    return "".join(parts)
