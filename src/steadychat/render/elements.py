"""A syntax tree to the elements of the page.

Every tag and attribute is written here and in `leaves`. Of a message, only text and checked
addresses get through.
"""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import cast

from steadychat.render import leaves
from steadychat.render.dialect import Definitions
from steadychat.render.dialect.inline import LINKABLE
from steadychat.render.dialect.masks import FORMULA_END, FORMULA_START, SHIELD, unmask
from steadychat.render.direction import direction
from steadychat.render.embedded import EmbeddedImages
from steadychat.render.highlight import highlight
from steadychat.render.maths import formula, is_display
from steadychat.render.syntax import Syntax
from steadychat.render.tree import Element, Node, Opaque, merged

_BLOCKS = {"p", "ul", "ol", "blockquote", "pre", "table", "hr", "h"}
_MARKS = {"em", "strong", "del", "sub", "sup", "kbd"}
_ONE_ELEMENT = {"code", *_BLOCKS} - {"h"}
_BREAK = Opaque("<br>", "\n")
_WIDE = ' class="wide" tabindex="0"'
_ALIGNMENTS = {"Left": ' align="left"', "Center": ' align="center"', "Right": ' align="right"'}
_MANY_EMPTY_CELLS = 8
_NOT_PLAIN = re.compile(r"[\n\r\[@/\ufdd0-\ufdef]")
_FORMULA = re.compile(f"{FORMULA_START}([^{FORMULA_START}{FORMULA_END}]*+){FORMULA_END}")
_CITED = r"[1-9][0-9]{0,2}"
_CITATION = re.compile(rf"(\[{_CITED}\]|{_CITED})")
_IN_TEXT = re.compile(
    rf"""(?P<citations> (?<![A-Za-z0-9_)\]])
            (?: \[ {_CITED} (?: \ ?[-–,，、]\ ? {_CITED} )*+ \] )++ )
      | \[\^(?P<note>[\w-]{{1,40}})\] (?P<colon>:(?=\ ))? | (?P<address>{leaves.BARE_ADDRESS})""",
    re.X,
)
_REOPENED_FENCES = re.compile(rf"\A(?:.[`~]+{SHIELD}\n)+")


class Builder:
    """Builds the elements of one piece of a message."""

    def __init__(
        self,
        definitions: Definitions,
        images: EmbeddedImages,
        awaited: str = "",
        has_right_to_left: bool = False,
    ) -> None:
        self._definitions = definitions
        self._images = images
        self._carried = awaited
        self._has_right_to_left = has_right_to_left
        self._in_link = False
        self.awaited = ""
        """What would close the string or comment that the last code block ends in."""

    def build(self, blocks: list[Syntax | str]) -> list[Node]:
        # dir="auto" skips descendants that have a `dir`, so only the outermost blocks get it.
        return self._all(blocks, ' dir="auto"')

    def _all(self, children: list[Syntax | str], usual_direction: str = "") -> list[Node]:
        nodes: list[Node] = []
        is_merged = True
        for child in children:
            if isinstance(child, str):
                is_plain = not _NOT_PLAIN.search(child) and "www." not in child
                nodes += [child] if is_plain else self._text(child)
                is_merged = is_merged and is_plain and child != ""
            elif child.tag in _MARKS:
                nodes.append(Element(child.tag, "", self._all(child.children)))
            else:
                nodes += self._element(child, usual_direction)
                is_merged = is_merged and child.tag in _ONE_ELEMENT
        return nodes if is_merged else merged(nodes)

    def _written(self, text: str) -> str:
        # A browser would read "&#13;" back as a line feed.
        return self._images.restore(unmask(text)).replace("\r", "\n")

    def _text(self, text: str) -> list[Node]:
        if FORMULA_START not in text:
            return self._lines(self._written(text))
        parts = [self._written(part) for part in _FORMULA.split(text)]
        for index in range(1, len(parts), 2):
            if is_display(parts[index]):  # It has lines of its own already.
                parts[index - 1] = parts[index - 1].removesuffix("\n")
                parts[index + 1] = parts[index + 1].removeprefix("\n")
        nodes: list[Node] = []
        for index, part in enumerate(parts):
            nodes += [self._maths(part)] if index % 2 else self._lines(part)
        return nodes

    def _lines(self, text: str) -> list[Node]:
        nodes: list[Node] = []
        for line in text.split("\n"):
            has_sign = "[" in line or "://" in line or "@" in line or "www." in line
            nodes += [*self._references(line), _BREAK] if has_sign else (line, _BREAK)
        return nodes[:-1]

    def _references(self, text: str) -> Iterator[Node]:
        done = 0
        for found in _IN_TEXT.finditer(text):
            yield text[done : found.start()]
            done, note = found.end(), found["note"]
            if note and (note.isdecimal() or f"^{note}" in self._definitions):
                yield Element("sup", "", [note])
                yield found["colon"] if found["colon"] and found.start() else ""
            elif note or self._in_link:
                yield found[0]
            elif found["citations"]:
                for index, part in enumerate(_CITATION.split(found[0])):
                    number = part.strip("[]")
                    yield Element("a", f' data-cite="{number}"', [part]) if index % 2 else part
            else:
                yield from leaves.bare_address(found[0])
        yield text[done:]

    def _element(self, node: Syntax, usual_direction: str) -> list[Node]:
        tag = node.tag
        match tag:
            case "code":
                code = self._written(str(node.children[0]))
                return [Element(tag, "", [code] if code else [])]
            case "p" | "blockquote":
                pass
            case "h":
                if node.children in ([], [SHIELD]):
                    return []
                tag = node.detail["level"].lower()
            case "ul" | "ol":
                start = f' start="{node.detail}"' if tag == "ol" and node.detail != 1 else ""
                attributes = (self._direction(node) or usual_direction) + start
                attributes += " data-plus" if node.has_plus_signs() else ""
                return [Element(tag, attributes, list(self._items(node)))]
            case "hr":
                return [Opaque("<hr>")]
            case "table":
                attributes = _WIDE + (self._direction(node) or usual_direction)
                return [Element("div", attributes, [self._table(node)])]
            case "pre":
                return [self._code(node)]
            case "a":
                return self._link(node)
            case "img":
                address, alt = self._written(node.detail["dest_url"]), self._written(node.text())
                return [leaves.image(address, alt, self._in_link)]
            case _:
                return self._all(node.children)
        return [Element(tag, self._direction(node) or usual_direction, self._all(node.children))]

    def _direction(self, node: Syntax) -> str:
        return leaves.attribute("dir", direction(_prose(node))) if self._has_right_to_left else ""

    def _items(self, node: Syntax) -> Iterator[Node]:
        previous = node.detail
        for item in cast(list[Syntax], node.children):
            attributes = self._direction(item)
            if node.tag == "ol":  # "1. 1. 1." counts on. "3. 7. 2024." shows as written.
                number = item.number()
                attributes += "" if number - previous in (0, 1) else f' value="{number}"'
                previous = number
            blocks = _blocks(item.children)
            if item.detail is not None:
                attributes += ' class="task"'
                box = "☑ " if item.detail else "☐ "
                yield Element("li", attributes, merged([box, *self._all(blocks)]))
            else:
                yield Element("li", attributes, self._all(blocks))

    def _table(self, node: Syntax) -> Element:
        alignments = [_ALIGNMENTS.get(alignment, "") for alignment in node.detail]
        head, *rows = cast(list[Syntax], node.children)
        parts: list[Node] = [Element("thead", "", [self._row(head, "th", alignments)])]
        if rows:
            parts.append(Element("tbody", "", [self._row(row, "td", alignments) for row in rows]))
        return Element("table", "", parts)

    def _row(self, row: Syntax, tag: str, alignments: list[str]) -> Node:
        cells = cast(list[Syntax], row.children)
        filled = len(cells)
        while filled and not cells[filled - 1].children:
            filled -= 1
        if len(cells) - filled >= _MANY_EMPTY_CELLS:
            cells = cells[:filled]
        # An empty header cell heads nothing.
        built: list[Node] = [
            Element(tag if cell.children else "td", alignment, self._all(cell.children))
            for cell, alignment in zip(cells, chain(alignments, repeat("")), strict=False)
        ]
        return Element("tr", "", built)

    def _code(self, node: Syntax) -> Node:
        info = "" if node.detail == "Indented" else self._written(node.detail["Fenced"])
        language = "".join(info.split()[:1])
        text = self._written(_REOPENED_FENCES.sub("", node.text())).removesuffix("\n")
        if language == "math":
            return Element("p", "", [self._maths(f"$${text}$$")])
        return leaves.code_block(language, self._coloured(text, language))

    def _coloured(self, code: str, language: str) -> list[Node]:
        tokens, self.awaited = highlight(code, language, self._carried)
        self._carried = ""
        return tokens

    def _maths(self, source: str) -> Node:
        return Element("span", _WIDE, [formula(source)]) if is_display(source) else formula(source)

    def _link(self, node: Syntax) -> list[Node]:
        address = self._written(node.detail["dest_url"])
        address = f"mailto:{address}" if node.detail["link_type"] == "Email" else address
        outer, self._in_link = self._in_link, True
        children = self._all(node.children)
        self._in_link = outer
        if outer or not LINKABLE.match(address):
            return children
        return [leaves.link(address, children or [address], self._written(node.detail["title"]))]


def _blocks(children: list[Syntax | str]) -> list[Syntax | str]:
    """An item's children, the same in tight and loose lists so that a blank line replaces no text.

    Its first paragraph is bare, and any other is a `p`.
    """
    blocks: list[Syntax | str] = []
    run: list[Syntax | str] | None = blocks
    for child in children:
        if isinstance(child, str) or child.tag not in _BLOCKS:
            if run is None:
                blocks.append(Syntax("p", run := []))
            run.append(child)
        else:
            blocks += child.children if child.tag == "p" and not blocks else [child]
            run = None
    return blocks


def _prose(node: Syntax | str) -> str:
    """Its text without code and maths, which say nothing of its language."""
    if isinstance(node, str):
        return unmask(_FORMULA.sub("", node))
    return "" if node.tag in ("code", "pre") else " ".join(map(_prose, node.children))
