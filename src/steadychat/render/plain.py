"""What the reader sees of a reply, as text."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from steadychat.images import without_image_data
from steadychat.render.dialect import Definitions
from steadychat.render.dialect.masks import clean
from steadychat.render.elements import Builder
from steadychat.render.embedded import EmbeddedImages
from steadychat.render.maths import is_display, without_delimiters
from steadychat.render.pieces import Seam, pieces
from steadychat.render.syntax import Syntax
from steadychat.render.tree import Node, Opaque

_UNDERLINE = re.compile(r"\n(?<=[^\n]\n)[ \t>]*+(?:=++|-++)[ \t]*+$", re.M)
_IDEOGRAPHS = re.compile("[\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff]+")
# Dashes, curly quotes and the like, but for the apostrophe; and the marks of Chinese and Japanese.
_WIDE_MARKS = re.compile("[\xa0«»\u2012-\u2018\u201a-\u2026\u3000-\u303f\u30fb\uff01-\uff0f：；？]")
_MARKS = string.punctuation.encode()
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
    return [heading for heading, _ in sections(markdown) if heading and heading.title]


def sections(markdown: str) -> list[tuple[Heading | None, int]]:
    """What precedes the first heading, then each heading, with how many words it has and heads."""
    if "# " not in markdown and "#\t" not in markdown and not _UNDERLINE.search(clean(markdown)):
        return [(None, _count_words(without_image_data(markdown)))]
    found: list[tuple[Heading | None, list[str]]] = [(None, [])]
    for root, builder in _parsed(markdown):
        for each in _flow(root):
            if isinstance(each, str):
                found[-1][1].append(each)
            elif built := builder.build([each]):
                title = " ".join(_text(built).split())
                found.append((Heading(int(each.detail["level"][1]), title), [title, " "]))
    return [(heading, _count_words("".join(texts))) for heading, texts in found]


def _count_words(text: str) -> int:
    """As word processors count, a Chinese or Japanese character is a word. A mark alone is none."""
    characters = 0
    if not text.isascii():
        spaced, runs = _IDEOGRAPHS.subn(" ", text)
        characters, text = len(text) - len(spaced) + runs, _WIDE_MARKS.sub(" ", spaced)
    return characters + len(text.encode(errors="replace").translate(None, _MARKS).split())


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


def _flow(node: Syntax) -> Iterator[Syntax | str]:
    """Its headings, and the text around them."""
    for child in node.children:
        if isinstance(child, str) or child.tag == "h":
            yield child
        else:
            yield from _flow(child)
    if node.tag in _LINES or node.tag == "td":
        yield " "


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
