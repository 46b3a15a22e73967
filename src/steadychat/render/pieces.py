"""Cuts a message into pieces of bounded size, so that only the last one is parsed again.

A piece ends where the parser starts a top-level block. A block that outgrows `PIECE` is cut
inside, and the next piece gets a few lines of Markdown that open the same lists, quotes, fence or
table again. Such a cut depends only on the text up to it, so a reply is cut in the same places
however it arrives, and text already shown never moves to another piece.
"""

import re
from typing import NamedTuple

from steadychat.render.dialect import SHIELD, Definitions, formulas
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
_CONTAINER_MARKER = re.compile(r"> ?|(?:[-+*]|\d+[.)])(?: {1,4}(?=\S))?")


class Seam(NamedTuple):
    """How a piece carries on from the one before."""

    opening: str = PLACEHOLDER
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


def first_piece(window: str, seam: Seam, definitions: Definitions) -> Piece:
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
    in_paragraph = bool(lines[-1]) or _breaks_after(root, len(lines) - 2)
    if not spanning or spanning[-1].tag != "pre":
        root = parse(head)
    elif not lines[-1]:
        # Keep the line ending, and the blank lines that indented code would lose at its end.
        code = spanning[-1].text().removesuffix("\n")
        spanning[-1].last().children = [code[: code.rfind("\n") + 1] + "\n"]
    return Piece(root, cut, _seam(spanning, lines)._replace(in_paragraph=in_paragraph))


def _forced_cut(window: str) -> tuple[int, int] | None:
    """Where to cut if all before is one block, and how much text tells what is open there."""
    if len(window) <= PIECE:
        return None
    spans = formulas(window)
    lines = _DECIDED_LINE.finditer(window, PIECE)
    line = next((m for m in lines if not any(a < m.start() <= b for a, b in spans)), None)
    start = window.rfind("\n", 0, PIECE - 1) + 1
    if end := _cut_in_line(window[start:].partition("\n")[0]):
        return start + end, start + end
    if line and line.end() < WINDOW:
        return line.span()
    if len(window) == WINDOW:
        end = window.rfind("\n", PIECE) + 1 or WINDOW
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
    for index in range(len(root.children) - 1, 0, -1):
        block = root.children[index]
        assert isinstance(block, Syntax)
        offset = len(source) - len(source.split("\n", block.start()[0])[-1])
        if offset <= start:
            break
        if not any(a < offset <= b for a, b in formulas(source)):
            return index, offset
    return None


def _spanning(node: Syntax, line: int) -> list[Syntax]:
    """The last block, its last block and so on, as far as they begin before `line`."""
    blocks = []
    while node.children and node.tag not in ("pre", "table"):
        last = node.children[-1]
        if isinstance(last, str) or last.start()[0] >= line:
            break
        if last.tag not in ("blockquote", "ul", "ol", "li", "pre", "table"):
            break
        blocks.append(node := last)
    return blocks


def _breaks_after(node: Syntax, line: int) -> bool:
    """Whether a paragraph goes on after `line`."""
    if node.tag == "br":
        return node.start()[0] == line
    return any(_breaks_after(child, line) for child in node.children if isinstance(child, Syntax))


def _seam(spanning: list[Syntax], lines: list[str]) -> Seam:
    """Write the spanning blocks' markers again, in their columns. `lines` end at the cut."""
    markers = leaf = resumed = ""
    path: list[str] = []
    for block in spanning:
        number, column = block.start()
        line = lines[number].expandtabs(4)
        column = len(lines[number][:column].expandtabs(4))
        if block.tag == "pre":
            path += "div", "pre", "code"
            fence = re.match(r"(?:`{3,}|~{3,}) *\S{0,40}", line[column:])
            if fence and " " * 4 not in line[len(markers) : column]:
                leaf = " " * (column - len(markers)) + fence[0] + "\n"
            resumed = " " * (column - len(markers))
        elif block.tag == "table":
            path += "div", "table", "tbody"
            leaf = "".join(f"{row}\n" for row in [line[column:], *lines[number + 1 : number + 2]])
            resumed = "|" * min(lines[-1].count("|"), 64)
        else:
            path.append(block.tag)
            if block.tag in ("li", "blockquote") and (m := _CONTAINER_MARKER.match(line, column)):
                markers = (markers.ljust(column) + m[0].rstrip() + " ").ljust(m.end())
    indent = re.sub("[^>]", " ", markers)
    opening = markers + PLACEHOLDER + (leaf and indent + leaf)
    if lines[-1]:
        opening += indent + resumed + SHIELD
    if len(opening) > LONG_LINE:
        return Seam()
    return Seam(opening, tuple(path))
