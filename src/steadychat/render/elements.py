"""A syntax tree to the elements of the page.

Every tag and attribute is written here. Of a message, only text and checked addresses get through.
"""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from urllib.parse import quote

from steadychat.render.dialect import SHIELD, Definitions, unshield
from steadychat.render.highlight import highlight
from steadychat.render.maths import formula
from steadychat.render.syntax import Syntax
from steadychat.render.tree import Element, Node, Opaque, merged

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "ul", "ol", "blockquote", "pre", "table", "hr", *_HEADINGS}
_BREAK = Opaque("<br>")
_COPY = Opaque('<button type="button" data-action="copy-code" aria-label="Copy code"></button>')
_WIDE = ' class="wide" tabindex="0"'
_LINK = re.compile(r"https?://|mailto:", re.I)
_REMOTE = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]+)", re.I)
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp)[;,]", re.I)
_IN_TEXT = re.compile(rf"<{SHIELD}br ?/?>|\[\^([\w-]{{1,40}})\](?:{SHIELD}:(?= ))?", re.I)


class Builder:
    """Builds the elements of one piece of a message."""

    def __init__(self, definitions: Definitions, awaited: str) -> None:
        self._definitions = definitions
        self._carried = awaited
        self._in_link = False
        self.awaited = ""
        """What would close the string or comment that the last code block ends in."""

    def build(self, root: Syntax) -> list[Node]:
        # dir="auto" skips descendants that have a `dir`, so only the outermost blocks get one.
        return self._all(root.children, ' dir="auto"')

    def _all(self, children: list[Syntax | str], direction: str = "") -> list[Node]:
        nodes: list[Node] = []
        for child in children:
            if isinstance(child, str):
                nodes += self._text(child)
            else:
                nodes += self._element(child, direction)
        return merged(nodes) if len(nodes) > 1 or nodes == [""] else nodes

    def _text(self, text: str) -> list[Node]:
        if SHIELD not in text and "[^" not in text:
            return [unshield(text)]
        nodes: list[Node] = []
        end = 0
        for match in _IN_TEXT.finditer(text):
            note = match[1]
            if not note or note.isdecimal() or f"^{note}" in self._definitions:
                nodes.append(unshield(text[end : match.start()]))
                nodes.append(Element("sup", "", [note]) if note else _BREAK)
                end = match.end()
        return [*nodes, unshield(text[end:])]

    def _element(self, node: Syntax, direction: str) -> list[Node]:
        tag, attributes = node.tag, direction
        match tag:
            case "p" | "ul" | "blockquote" | "em" | "strong" | "del" | "thead" | "tbody" | "tr":
                pass
            case "code":
                return [Element(tag, "", merged([unshield(node.text())]))]
            case _ if tag in _HEADINGS:
                if node.children in ([], [SHIELD]):
                    return []
            case "td" | "th":
                attributes = _attribute("align", node.get("align"))
                tag = tag if node.children else "td"  # An empty header cell heads nothing.
            case "ol":
                attributes += _attribute("start", node.get("start"))
            case "li":
                return [self._item(node)]
            case "br" | "hr":
                return [Opaque(f"<{tag}>")]
            case "table":
                return [
                    Element("div", _WIDE + direction, [Element(tag, "", self._all(node.children))])
                ]
            case "pre":
                return [self._code(node)]
            case "span":
                return [_maths(unshield(node.text()), node.get("data-math-style") == "display")]
            case "a":
                return self._link(node)
            case "img":
                return [self._image(node)]
            case _:
                return self._all(node.children)
        return [Element(tag, attributes, self._all(node.children))]

    def _item(self, node: Syntax) -> Element:
        """The same for tight and loose lists, so that a later blank line replaces no text."""
        children, box = node.children, ""
        if children and isinstance(first := children[0], Syntax) and first.tag == "input":
            children, box = children[1:], "☑ " if "checked" in first.attributes else "☐ "
            if children and isinstance(children[0], str):
                children[:1] = filter(None, [children[0].removeprefix(" ")])
        blocks = list(_blocks(children))
        if blocks and isinstance(first := blocks[0], Syntax) and first.tag == "p":
            blocks[:1] = first.children
        return Element("li", box and ' class="task"', self._all([box, *blocks] if box else blocks))

    def _code(self, node: Syntax) -> Node:
        code = node.last()
        language = unshield(code.get("class")).removeprefix("language-")[:40]
        text = unshield(code.text()).removesuffix("\n")
        if language == "math":
            return Element("p", "", [_maths(text, display=True)])
        tokens, self.awaited = highlight(text, language, self._carried)
        self._carried = ""
        pre = Element("pre", ' tabindex="0"', [Element("code", "", tokens)])
        return Element("div", f' class="code" data-language="{escape(language)}"', [_COPY, pre])

    def _link(self, node: Syntax) -> list[Node]:
        address = _address(node.get("href"))
        if self._in_link or not _LINK.match(address):
            return self._all(node.children)
        self._in_link = True
        children = self._all(node.children) or [address]
        self._in_link = False
        attributes = _attribute("href", address) + _attribute("title", node.get("title"))
        return [Element("a", attributes + ' target="_blank" rel="noopener noreferrer"', children)]

    def _image(self, node: Syntax) -> Node:
        address, alt = _address(node.get("src")), unshield(node.get("alt"))
        if _EMBEDDED.match(address):
            return Opaque(f'<img src="{escape(address)}" alt="{escape(alt)}">')
        remote = _REMOTE.match(address)
        if not remote or self._in_link:  # A button cannot be inside a link.
            return alt or address
        # The host is always named, since showing the image tells it the whole address.
        label = escape(f"{alt} ({remote[1]})" if alt else remote[1])
        return Opaque(
            '<span class="image"><button type="button" data-action="show-image" '
            f'data-src="{escape(address)}" data-alt="{escape(alt)}">{label}</button></span>'
        )


def _blocks(children: list[Syntax | str]) -> Iterator[Syntax | str]:
    for is_block, run in groupby(children, lambda c: isinstance(c, Syntax) and c.tag in _BLOCKS):
        nodes = list(run)
        yield from nodes if is_block else [Syntax("p", "", nodes)]


def _maths(tex: str, display: bool) -> Node:
    node = formula(tex, display)
    return Element("span", _WIDE, [node]) if display else node


def _address(address: str) -> str:
    return address.replace(quote(SHIELD), "")


def _attribute(name: str, value: str) -> str:
    return value and f' {name}="{escape(unshield(value))}"'
