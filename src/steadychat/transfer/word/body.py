"""The renderer's HTML as Word's paragraphs, runs and tables."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import NamedTuple, Protocol
from xml.sax.saxutils import escape

from lxml import html
from lxml.html import HtmlElement

from steadychat.transfer.word.styles import TEXT_WIDTH

LEVELS = 9
"""How deep Word nests lists."""
INDENT = 420
"""Of one level, in twentieths of a point."""
MAX_COLUMNS = 63
HEADINGS = {f"h{level}": f"Heading{level}" for level in range(1, 7)}
BLOCKS = {"p", "div", "blockquote", "ul", "ol", "pre", "table", "hr", *HEADINGS}
# In the order in which Word's schema wants them.
FORMATS = {
    "code": '<w:rStyle w:val="InlineCode"/>',
    "a": '<w:rStyle w:val="Hyperlink"/>',
    "strong": "<w:b/><w:bCs/>",
    "em": "<w:i/><w:iCs/>",
    "del": "<w:strike/>",
    "sup": '<w:vertAlign w:val="superscript"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "rtl": "<w:rtl/>",
}
SAME_AS = {"kbd": "code", "th": "strong"}
EXCLUDES = {"code": "a", "a": "code", "sup": "sub", "sub": "sup"}
RIGHT_TO_LEFT_WORDS = re.compile(r"([\u0590-\u08ff](?:[^A-Za-z]*[\u0590-\u08ff])?[.,!?:]*)")
NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
SPACING = {"\n": "<w:br/>", "\t": "<w:tab/>"}
TEXT = '<w:t xml:space="preserve">'
ENTITIES = {sign: f"</w:t>{element}{TEXT}" for sign, element in SPACING.items()}

Node = str | HtmlElement


class Resources(Protocol):
    def link(self, address: str) -> str: ...
    def new_list(self, level: int, start: int | None) -> int: ...
    def picture(self, data: bytes, description: str) -> str | None: ...


class Setting(NamedTuple):
    """What a paragraph takes from the elements around it."""

    style: str = ""
    depth: int = 0
    """How many lists it is in."""
    right_to_left: bool = False
    alignment: str = ""


def writable(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


class Body:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._parser = html.HTMLParser(huge_tree=True)
        self._marker = ""
        """The bullet or number that the next paragraph gets."""

    def xml(self, rendered: str) -> Iterator[str]:
        root = html.fromstring(f"<div>{writable(rendered)}</div>", parser=self._parser)
        return self._blocks(root, Setting())

    def _blocks(self, parent: HtmlElement, setting: Setting) -> Iterator[str]:
        for are_blocks, nodes in groupby(_children(parent), _is_block):
            if are_blocks:
                for node in nodes:
                    assert not isinstance(node, str)
                    yield from self._block(node, _within(node, setting))
            elif runs := "".join(self._runs(node, frozenset()) for node in nodes):
                yield self._paragraph(runs, setting)

    def _block(self, node: HtmlElement, setting: Setting) -> Iterator[str]:
        match node.tag:
            case "ul" | "ol":
                yield from self._list(node, setting)
            case "table":
                yield from self._table(node, setting)
            case "pre":
                code = _run(node.text_content(), frozenset())
                yield self._paragraph(code, setting._replace(style="Code", right_to_left=False))
            case "hr":
                stars = _run("* * *", frozenset())
                yield self._paragraph(stars, setting._replace(style="SceneBreak"))
            case tag:
                style = "Quote" if tag == "blockquote" else HEADINGS.get(str(tag), setting.style)
                yield from self._blocks(node, setting._replace(style=style))

    def _list(self, node: HtmlElement, setting: Setting) -> Iterator[str]:
        level, list_id = min(setting.depth, LEVELS - 1), 0
        inner = setting._replace(style=setting.style or "ListParagraph", depth=level + 1)
        if self._marker:  # The item around it has no text of its own.
            yield self._paragraph("", setting)
        for item in node:
            if not list_id or item.get("value"):
                start = int(item.get("value") or node.get("start", "1"))
                list_id = self._resources.new_list(level, start if node.tag == "ol" else None)
            self._marker = f'<w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/>'
            yield from self._blocks(item, _within(item, inner))
            if self._marker:
                yield self._paragraph("", inner)

    def _table(self, node: HtmlElement, setting: Setting) -> Iterator[str]:
        rows = [list(row) for row in node.iter("tr")]
        columns = max(map(len, rows))
        if self._marker:
            yield self._paragraph("", setting)
        for first in range(0, columns, MAX_COLUMNS):  # A wider one goes on in a table below.
            count = min(MAX_COLUMNS, columns - first)
            yield '<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/>'
            yield "<w:bidiVisual/>" * setting.right_to_left
            yield '<w:tblW w:w="5000" w:type="pct"/></w:tblPr><w:tblGrid>'
            yield f'<w:gridCol w:w="{TEXT_WIDTH.twips // count}"/>' * count + "</w:tblGrid>"
            for number, row in enumerate(rows):
                cells = [self._cell(cell, setting) for cell in row[first : first + count]]
                head = "" if number else "<w:trPr><w:tblHeader/></w:trPr>"
                blanks = "<w:tc><w:p/></w:tc>" * (count - len(cells))
                yield f"<w:tr>{head}{''.join(cells)}{blanks}</w:tr>"
            yield "</w:tbl><w:p/>"  # Word joins tables that touch.

    def _cell(self, cell: HtmlElement, table: Setting) -> str:
        setting = Setting("TableText", 0, table.right_to_left, cell.get("align", ""))
        return f"<w:tc>{self._paragraph(self._runs(cell, frozenset()), setting)}</w:tc>"

    def _paragraph(self, runs: str, setting: Setting) -> str:
        marker, self._marker = self._marker, ""
        properties = (
            (setting.style and f'<w:pStyle w:val="{setting.style}"/>')
            + (marker and f"<w:numPr>{marker}</w:numPr>")
            + "<w:bidi/>" * setting.right_to_left
            + (
                f'<w:ind w:left="{INDENT * setting.depth}"/>'
                if setting.depth and not marker
                else ""
            )
            + (setting.alignment and f'<w:jc w:val="{setting.alignment}"/>')
        )
        return f"<w:p>{properties and f'<w:pPr>{properties}</w:pPr>'}{runs}</w:p>"

    def _runs(self, node: Node, formats: frozenset[str]) -> str:
        if isinstance(node, str):
            return _run(node, formats)
        tag, address = SAME_AS.get(str(node.tag), str(node.tag)), node.get("href", "")
        match tag:
            case "br":
                return _run("\n", formats)
            case "math":
                return _run(node.get("data-tex", ""), formats - {"a"} | {"code"})
            case "img":
                return self._picture(node) or _run(node.get("alt", ""), formats)
            case "button":  # It stands for a picture on another host, which is never fetched.
                tag, address = "a", node.get("data-src", "")
        if tag in FORMATS and (tag != "a" or address):
            formats = formats - {EXCLUDES.get(tag)} | {tag}
        runs = "".join(self._runs(child, formats) for child in _children(node))
        if address.lower().startswith(("http:", "https:", "mailto:")):
            return f'<w:hyperlink r:id="{self._resources.link(address)}">{runs}</w:hyperlink>'
        return runs

    def _picture(self, node: HtmlElement) -> str:
        with suppress(ValueError):
            data = urlsafe_b64decode(node.get("src", "").partition(",")[2] + "==")
            if drawing := self._resources.picture(data, node.get("alt", "")):
                return f"<w:r>{drawing}</w:r>"
        return ""


def _children(parent: HtmlElement) -> Iterator[Node]:
    if parent.text:
        yield parent.text
    for child in parent:
        yield child
        if child.tail:
            yield child.tail


def _is_block(node: Node) -> bool:
    return not isinstance(node, str) and node.tag in BLOCKS


def _within(node: HtmlElement, setting: Setting) -> Setting:
    direction = node.get("dir")
    return setting._replace(right_to_left=direction == "rtl") if direction else setting


def _run(text: str, formats: frozenset[str]) -> str:
    """Word lays text out from the right only in a run that says so."""
    runs = []
    for number, piece in enumerate([text] if text.isascii() else RIGHT_TO_LEFT_WORDS.split(text)):
        properties = _properties(formats | {"rtl"} if number % 2 else formats)
        runs.append(piece and f"<w:r>{properties}{TEXT}{escape(piece, ENTITIES)}</w:t></w:r>")
    return "".join(runs)


@cache
def _properties(formats: frozenset[str]) -> str:
    xml = "".join(xml for name, xml in FORMATS.items() if name in formats)
    return xml and f"<w:rPr>{xml}</w:rPr>"
