"""The rules for blocks, and the order in which all rules apply."""

import re
from collections.abc import Iterator
from functools import cache

from steadychat.fences import fences
from steadychat.render.dialect.inline import edits, prepare_prose
from steadychat.render.dialect.masks import SHIELD, mask, unmask

MAX_COLUMNS = 64

_ITEM_WITH_LINES = re.compile(
    r"\n(?P<indent> {0,12}+)(?P<marker>\d{1,9}[.)] )\S.*+(?:\n++(?P=indent) .*+)++"
)
_BLOCK_FORMULA = re.compile(r"\$\$|\\\[|\\begin")
_LINE_START = re.compile(r"\n(?=.)")
_TOO_MANY_COLUMNS = re.compile(rf"^[ \t>|]*+(?=(?:[ \t:-]++\|){{{MAX_COLUMNS + 1}}})", re.M)
_HEAD_WITHOUT_BAR = re.compile(r"\n(?!\d+[.)] )(?=\w[^|\n]*+\|.*+\n:?-++:? *+\|)")
# As in ">= 5", ">50%", ">_<" and Python's prompt.
_NO_QUOTE = re.compile(rf"\n>(?==|\d++(?![.)]\s)|[_.]{mask('<')}|>> )")
_WORDLESS = rf"(?:[\d ()+*/×÷^=.,%$€£-]|{mask('*')}|[A-Za-z](?![A-Za-z]))*+$"
_TERM = rf"\n {{0,3}}[-+*] ++(?:[$€£].*+|(?=[\d(]|[a-z]\b){_WORDLESS})"
_TERMS = re.compile(rf"{_TERM}(?:{_TERM})*+(?:\n[-=]++$)?", re.M)
_FIRST_TERM = re.compile(
    rf" {{0,3}}+(?![-+*] |\d+[.)] )(?=[\w($€£=-])(?:(?=.*\d){_WORDLESS}|.* [-+*/×÷=] [\d.]++$)"
)
_SIGN = re.compile(r"(?<=\n)( *+)(.)")


def prepare(text: str) -> str:
    """The text as the parser must see it."""
    text = _nest_lists(text)
    parts, done = [], 0
    for fence in fences(text):
        parts.append(_prose(text[done : fence.start]))
        done = fence.start
        for inner in fence.inner:  # The parser would end the block at one of these.
            parts += text[done:inner], mask(text[inner])
            done = inner + 1
        parts.append(text[done : fence.end])
        done = fence.end
    return "".join(parts) + _prose(text[done:])


def unbroken(text: str) -> list[tuple[int, int]]:
    """The spans that a rule reads as one, so that a text split inside one is read otherwise."""
    items = [(item.start(), item.end() - 1) for item in _ITEM_WITH_LINES.finditer("\n" + text)]
    return [
        *items,
        *((fence.start, fence.end) for fence in fences(text)),
        *formulas(text, len(text)),
    ]


def formulas(text: str, wanted: int) -> Iterator[tuple[int, int]]:
    """The spans of the formulas that may have several lines, open or closed, in order.

    Those that start after `wanted` may be left out.
    """
    if ("$" not in text and "\\" not in text) or not _BLOCK_FORMULA.search(text, 0, wanted):
        return
    done = 0
    for start, end in [*((fence.start, fence.end) for fence in fences(text)), (len(text), 0)]:
        for offset, edit in edits(text[done:start]):
            if edit.reach:
                yield done + offset, done + edit.reach
        done = end


def _prose(text: str) -> str:
    text = _keep_signs(prepare_prose(text))
    if ">" in text:
        text = _NO_QUOTE.sub("\n" + mask(">"), "\n" + text)[1:]
    if "|" not in text:
        return text
    # Short rows are padded, so a very wide header would multiply the size of a message.
    if text.count("|") > MAX_COLUMNS:
        text = _TOO_MANY_COLUMNS.sub(rf"\g<0>{SHIELD}", text)
    # Straight after a paragraph, the parser finds a table only if it starts with a bar.
    return _HEAD_WITHOUT_BAR.sub("\n|", text)


def _keep_signs(text: str) -> str:
    """Under a line of arithmetic, "+ 5" and "- 2" go on with the sum, and are no list."""

    def kept(terms: re.Match[str]) -> str:
        above = text[text.rfind("\n", 0, terms.start()) + 1 : terms.start()]
        if not _FIRST_TERM.match(unmask(above)):
            return terms[0]
        return _SIGN.sub(lambda sign: sign[1] + mask(sign[2]), terms[0])

    return _TERMS.sub(kept, text)


def _nest_lists(text: str) -> str:
    """What is indented under "1." belongs to it, though CommonMark wants three spaces."""

    def nested(item: re.Match[str]) -> str:
        indent, width = len(item["indent"]), len(item["marker"])
        line = _too_little(indent, width).search(item[0], 1)
        if not line or any(fence.start < item.start() < fence.end for fence in fences(text)):
            return item[0]
        shifted = _LINE_START.sub("\n" + " " * (width - len(line[1])), item[0][line.start() :])
        return item[0][: line.start()] + shifted

    return _ITEM_WITH_LINES.sub(nested, "\n" + text)[1:] if "\n " in text else text


@cache
def _too_little(indent: int, width: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{{indent}}}( (?=[-*+] )| {{2,{width - 1}}}(?=\S))")
