"""Cuts a message into pieces of bounded size, so that only the last one is parsed again.

A piece ends where the parser starts a top-level block. A block that outgrows `PIECE` is cut
inside, and the next piece gets a few lines of Markdown that open the same lists, quotes, fence or
table again. Such a cut depends only on the text up to it, so a reply is cut in the same places
however it arrives, and text already shown never moves to another piece.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from steadychat.fences import missing_closer
from steadychat.render.dialect import Definitions, unbroken
from steadychat.render.dialect.blocks import formulas
from steadychat.render.dialect.masks import SHIELD
from steadychat.render.syntax import Syntax, parse

PIECE = 1_500
"""A block is cut at the first line that starts after this many characters."""
LONG_LINE = 4_000
"""A line is cut at the first end of a sentence after this many."""
WINDOW = 8_000
"""No piece is longer."""

PLACEHOLDER = f"# {SHIELD}\n"
"""A block that is never shown. It holds a reopened list item or quote open."""

# The start of a line that may yet become a rule, a fence, an underline or a table's second row.
_MARKERS = r"(?:[ \t>*+\-_=#|:]|\d{1,9}[.)]|(?:```|~~~).*|[`~])*+\d{0,9}+"
_UNDECIDED = re.compile(_MARKERS)
_DECIDED_LINE = re.compile(rf"^{_MARKERS}.", re.M)
_SENTENCE_END = re.compile(r"(?:[.!?] |[。！？])(?=\w)")
_WORD_END = re.compile(r" (?=\w)")
# A table costs by its cells, not its characters, so a piece also ends after this many bars.
_MANY_BARS = re.compile(r"(?:[^|]*+\|){64}")
_FENCE = re.compile(r"(`{3,}|~{3,}) *\S{0,40}")
_RULERS = {"None": "-", "Left": ":-", "Center": ":-:", "Right": "-:"}
_CONTAINER_MARKER = re.compile(r"> ?|(?:[-+*]|\d+[.)])(?: {1,4}(?=\S))?")


class Seam(NamedTuple):
    """How a piece carries on from the one before."""

    opening: str = ""
    """The Markdown to put before it."""
    path: tuple[str, ...] = ()
    """The tags of the elements that it continues, outermost first."""
    in_paragraph: bool = False


class Piece(NamedTuple):
    syntax: Syntax
    length: int = 0
    next: Seam | None = None
    """None while more text may change the piece."""


def decided(text: str) -> str:
    """The text without a last line whose kind of block is still unknown."""
    start = text.rfind("\n") + 1
    return text[:start] if _UNDECIDED.fullmatch(text, start) else text


def pieces(text: str, seam: Seam, definitions: Definitions) -> Iterator[Piece]:
    """The pieces of a text that carries on from `seam`. The last one is open."""
    start = 0
    while (piece := _first_piece(text[start : start + WINDOW], seam, definitions)).next:
        yield piece
        start, seam = start + piece.length, piece.next
    yield piece


def _first_piece(window: str, seam: Seam, definitions: Definitions) -> Piece:
    """The piece that `window`, the next `WINDOW` characters of a message, begins with."""
    opening = definitions.links_for(window) + seam.opening
    cut, seen = _forced_cut(window) or (0, len(decided(window)))
    source = opening + window[:seen]
    root = parse(source)
    if boundary := _last_boundary(root, source, len(opening)):
        index, offset = boundary
        del root.children[index:]
        return Piece(root, offset - len(opening), Seam())
    if not cut:
        return Piece(root if seen == len(window) else parse(opening + window))
    head = opening + window[:cut]
    lines = head.split("\n")
    spanning = _spanning(root, len(lines) - 1 + bool(lines[-1]))
    in_paragraph = bool(lines[-1]) or root.detail == len(lines) - 2
    leaf = spanning[-1] if spanning else root
    if leaf.tag != "pre":
        if in_paragraph or not _drop_block_at(leaf, len(lines) - 1):
            root = root if head == source else parse(head)
    elif not lines[-1]:
        # Keep the line ending, and the blank lines that indented code would lose at its end.
        code = leaf.text().removesuffix("\n")
        leaf.children = [code[: code.rfind("\n") + 1] + "\n"]
    seam = _seam(spanning, lines[-1], source)
    return Piece(root, cut, seam._replace(in_paragraph=in_paragraph))


def _forced_cut(window: str) -> tuple[int, int] | None:
    """Where to cut if all before is one block, and how much text tells what is open there."""
    bars = _MANY_BARS.match(window, 0, PIECE)
    size = bars.end() if bars else PIECE
    if len(window) <= size:
        return None
    start = window.rfind("\n", 0, size - 1) + 1
    if end := _cut_in_line(window[start:].partition("\n")[0]):
        return start + end, start + end
    line = _DECIDED_LINE.search(window, size)
    for first, last in formulas(window, line.start()) if line else ():
        if not line or first >= line.start():
            break
        if last >= line.start():
            line = _DECIDED_LINE.search(window, last + 1)
    if line and line.end() < WINDOW:
        return line.span()
    if len(window) == WINDOW:
        end = window.rfind("\n", size) + 1 or WINDOW
        return end, end
    return None


def _cut_in_line(line: str) -> int | None:
    """The end of a sentence outside inline marks, or failing that, further on, of any word."""
    patience = LONG_LINE + LONG_LINE // 4
    for match in _SENTENCE_END.finditer(line, LONG_LINE, patience):
        if _balanced(line[: match.end()]):
            return match.end()
    space = _WORD_END.search(line, patience)
    return space.end() if space else None


def _balanced(line: str) -> bool:
    paired = all(line.count(mark) % 2 == 0 for mark in ("`", "*", "**", "~~", "$"))
    return paired and all(line.count(a) == line.count(b) for a, b in ("[]", "()"))


def _last_boundary(root: Syntax, source: str, start: int) -> tuple[int, int] | None:
    """The index and the offset of the last block that begins after `start`."""
    spans = None
    for index in range(len(root.children) - 1, 0, -1):
        block = root.children[index]
        assert isinstance(block, Syntax)
        offset = len(source) - len(source.split("\n", block.line())[-1])
        if offset <= start:
            break
        spans = unbroken(source) if spans is None else spans
        if not any(a < offset <= b for a, b in spans):
            return index, offset
    return None


def _spanning(node: Syntax, line: int) -> list[Syntax]:
    """The last block, its last block and so on, as far as they begin before `line`."""
    blocks = []
    while node.children and node.tag not in ("pre", "table"):
        last = node.children[-1]
        if isinstance(last, str) or last.line() >= line:
            break
        if last.tag not in ("blockquote", "ul", "ol", "li", "pre", "table"):
            break
        blocks.append(node := last)
    return blocks


def _drop_block_at(parent: Syntax, line: int) -> bool:
    """Remove the last child if it starts on `line`. That spares parsing again without the line."""
    last = parent.children[-1] if parent.children else ""
    starts_there = (
        isinstance(last, Syntax) and last.tag in ("li", "tr", "p") and last.line() == line
    )
    if starts_there:
        parent.children.pop()
    return starts_there


def _seam(spanning: list[Syntax], last_line: str, source: str) -> Seam:
    """Write the spanning blocks' markers again, in their columns. `last_line` ends at the cut."""
    markers = resumed = ""
    leaf: list[str] = []
    path: list[str] = []
    for block in spanning:
        before, line = block.first_line()
        column = len(before.expandtabs(4))
        if block.tag == "pre":
            path += "div", "pre", "code"
            resumed = " " * 4
            if block.detail != "Indented" and (fence := _FENCE.match(line)):
                resumed = " " * (column - len(markers))
                inner = [resumed + fence[1] + SHIELD] * missing_closer(source).count("\n")
                leaf = [resumed + fence[0], *inner]
        elif block.tag == "table":
            path += "div", "table", "tbody"
            rulers = "|".join(_RULERS[alignment] for alignment in block.detail)
            leaf = ["|" * len(block.detail) + "|", f"|{rulers}|"]
            resumed = "|" * min(last_line.count("|"), 64)
        else:
            path.append(block.tag)
            marker = _CONTAINER_MARKER.match((before + line).expandtabs(4), column)
            if block.tag in ("li", "blockquote") and marker:
                markers = (markers.ljust(column) + marker[0].rstrip() + " ").ljust(marker.end())
    indent = re.sub("[^>]", " ", markers)
    opening = (markers and markers + PLACEHOLDER) + "".join(f"{indent}{line}\n" for line in leaf)
    if last_line:
        opening += indent + resumed + SHIELD
    if len(opening) > LONG_LINE:
        return Seam()
    return Seam(opening, tuple(path))
