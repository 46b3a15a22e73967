"""Markdown to a syntax tree, from pyromark's events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyromark

from steadychat.render.dialect import prepare
from steadychat.render.dialect.blocks import MAX_COLUMNS
from steadychat.render.dialect.emphasis import literal_mark, plain_length
from steadychat.render.dialect.masks import SHIELD

MAX_DEPTH = 40

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_STRIKETHROUGH
)
_TAGS = {
    "Paragraph": "p",
    "Heading": "h",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "List": "ol",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
    "Link": "a",
    "Image": "img",
}
_NESTING = {"blockquote", "ul", "ol", "em", "strong", "del", "img"}
_MARK_WIDTHS = {"em": 1, "strong": 2}
_PAIRED = ("sub", "sup", "kbd")
_CELL_END = re.compile(r"(?<!\\)\|")
_INDENT = re.compile(rb"\s*+")
_ITEM_NUMBER = re.compile(rb"[\s>]*+(\d++)")


@dataclass(slots=True)
class Syntax:
    """A node, named for its HTML tag. Its text is still masked, and "\\n" is a line break."""

    tag: str
    children: list["Syntax | str"]
    detail: Any = None
    """What the parser says of it: a heading's level, a link's address, a table's alignments."""
    source: bytes = b""
    offset: int = 0

    def text(self) -> str:
        return "".join(c if isinstance(c, str) else c.text() for c in self.children)

    def line(self) -> int:
        """The number of its first line, from 0."""
        return self.source.count(b"\n", 0, self._start())

    def first_line(self) -> tuple[str, str]:
        """What stands before it on that line, and the rest of the line."""
        start = self._start()
        before = self.source[self.source.rfind(b"\n", 0, start) + 1 : start]
        return before.decode(), self.source[start:].partition(b"\n")[0].decode()

    def number(self) -> int:
        """That which an item of an ordered list was written with."""
        written = _ITEM_NUMBER.match(self.source, self.offset)
        return int(written[1]) if written else 0

    def has_plus_signs(self) -> bool:
        """Whether a list was written with them for bullets."""
        return self.source.startswith(b"+", self._start())

    def _start(self) -> int:
        indent = _INDENT.match(self.source, self.offset)
        return indent.end() if indent else self.offset


_EMPTY_CELL = Syntax("td", [])


def parse(markdown: str) -> Syntax:
    """The root. Its `detail` is the line of the last break inside a paragraph, or None."""
    return _tree(prepare(markdown))


def _tree(prepared: str) -> Syntax:
    source = prepared.encode()
    root = Syntax("", [])
    stack, children = [root], root.children
    too_deep = cell_end = 0
    last_break = None
    plain = plain_length(source)
    events: Iterator[Any] = pyromark.events_with_range(prepared, options=_OPTIONS, merge_text=True)
    for event, span in events:
        if event.__class__ is str:
            if event == "Rule":
                children.append(Syntax("hr", [], None, source, span["start"]))
            else:
                last_break = span["start"]
                _add_text(children, "\n")
        elif "Text" in event:
            if children and children[-1].__class__ is str:
                _add_text(children, event["Text"])
            else:
                children.append(event["Text"])
        elif "End" in event:
            if too_deep:
                too_deep -= 1
                continue
            tag = stack.pop().tag
            if tag == "td":
                cell_end = span["end"]
            elif tag == "tr" and span["end"] - cell_end > 2:
                children += _surplus_cells(source[cell_end : span["end"]].decode())
            children = stack[-1].children
            if tag in _MARK_WIDTHS and span["end"] > plain:
                _show_literal_marks(children, span["end"])
        elif "Start" in event:
            kind, detail = event["Start"], None
            if kind == "TableCell" and span["start"] == span["end"]:  # A wide table has many.
                children.append(_EMPTY_CELL)
                cell_end = next(events)[1]["end"]
                continue
            if kind.__class__ is dict:
                [(kind, detail)] = kind.items()
            tag = "ul" if kind == "List" and detail is None else _TAGS.get(kind, "p")
            if too_deep or (len(stack) > MAX_DEPTH and tag in _NESTING):
                too_deep += 1
                continue
            node = Syntax(tag, [], detail, source, span["start"])
            children.append(node)
            stack.append(node)
            children = node.children
        elif "Code" in event:
            children.append(Syntax("code", [event["Code"]]))
        elif "InlineHtml" in event:
            _add_tag(children, event["InlineHtml"])
        elif "Html" in event:
            _add_text(children, event["Html"])
        elif "TaskListMarker" in event and not too_deep:
            stack[-1 if stack[-1].tag == "li" else -2].detail = event["TaskListMarker"]
    root.detail = None if last_break is None else source.count(b"\n", 0, last_break)
    return root


def _add_text(children: list[Syntax | str], text: str) -> None:
    if children and isinstance(children[-1], str):
        children[-1] += text
    else:
        children.append(text)


def _show_literal_marks(children: list[Syntax | str], end: int) -> None:
    """If the last child only looks like emphasis, put what it holds between its marks instead."""
    last = children[-1]
    assert isinstance(last, Syntax)
    if not (mark := literal_mark(last.source, last.offset, end, _MARK_WIDTHS[last.tag])):
        return
    children.pop()
    for child in (mark, *last.children, mark):
        if isinstance(child, str):
            _add_text(children, child)
        else:
            children.append(child)


def _surplus_cells(rest: str) -> Iterator[Syntax]:
    """The parser drops the cells that a row has beyond its table's head."""
    if rest := rest.strip("| \t\n"):
        for cell in _CELL_END.split(rest, MAX_COLUMNS):
            [paragraph] = _tree(f"{SHIELD} {cell}").children
            assert isinstance(paragraph, Syntax)
            first, *others = paragraph.children
            yield Syntax("td", [str(first).removeprefix(SHIELD).lstrip(), *others])


def _add_tag(children: list[Syntax | str], written: str) -> None:
    """`<br>` is a break. A closing tag makes an element of what came since its opening tag."""
    name = written.strip("</ >").lower()
    if name in _PAIRED and written[1] == "/":
        for index in range(len(children) - 1, max(len(children) - 20, -1), -1):
            child = children[index]
            if isinstance(child, Syntax) and child.tag == "html" and child.detail == f"<{name}>":
                children[index:] = [Syntax(name, children[index + 1 :])]
                return
            if isinstance(child, Syntax) and child.tag in _PAIRED and _has_pair(child):  # Too deep.
                break
    children.append(Syntax("html", ["\n" if name == "br" else written], written.lower()))


def _has_pair(node: Syntax) -> bool:
    return any(isinstance(child, Syntax) and child.tag in _PAIRED for child in node.children)
