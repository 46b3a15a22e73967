"""A question, shown as it was typed. Only code, addresses and embedded images are formatted."""

import re
from collections.abc import Iterator
from itertools import groupby

from steadychat.fences import fences
from steadychat.render import leaves
from steadychat.render.dialect.inline import CODE_SPAN
from steadychat.render.dialect.masks import clean
from steadychat.render.direction import RIGHT_TO_LEFT, direction
from steadychat.render.highlight import highlight
from steadychat.render.tree import Element, Node, markup

_FORMATTED = re.compile(
    rf"""(?<!`){CODE_SPAN.pattern} | (?P<address>{leaves.BARE_ADDRESS})
      | !\[(?P<alt>[^\[\]\n]*+)\]\((?P<data>data:image/[^\s()]++)\)""",
    re.X,
)
_SIGNS = ("`", "://", "www.", "@", "data:image/")
_OPENING_LINE = re.compile(r"(?P<indent> *+)(?P<mark>`++|~++) *+(?P<language>[\w+#.-]{0,40}) *+\n")


def question_to_html(text: str) -> str:
    """Safe HTML for a question."""
    text = clean(text)
    nodes: list[Node] = []
    done = 0
    for fence in fences(text):
        opening = _OPENING_LINE.match(text, fence.start, fence.end)
        # Other words on a fence's line would be lost, and a lone row of tildes is a decoration.
        if not opening or (fence.closer and "~" in opening["mark"]):
            continue
        code, _, last = text[opening.end() : fence.end].rpartition("\n")
        if fence.closer or last.strip(" \t`~"):
            code = text[opening.end() : fence.end]
        code = re.sub(rf"(?m)^{opening['indent']}", "", code)
        nodes += _paragraphs(text[done : fence.start])
        nodes.append(
            leaves.code_block(opening["language"], highlight(code, opening["language"])[0])
        )
        done = fence.end
    return markup([*nodes, *_paragraphs(text[done:])])


def _paragraphs(text: str) -> Iterator[Node]:
    """One element, unless the direction changes."""
    text = text.strip("\n")
    paragraphs = text.split("\n\n") if RIGHT_TO_LEFT.search(text) else [text]
    for way, run in groupby(paragraphs, lambda p: direction(CODE_SPAN.sub("", p)) or "auto"):
        if (typed := "\n\n".join(run)).strip():
            yield Element("p", f' class="typed" dir="{way}"', list(_inline(typed)))


def _inline(text: str) -> Iterator[Node]:
    done = 0
    for found in _FORMATTED.finditer(text) if any(sign in text for sign in _SIGNS) else ():
        yield text[done : found.start()]
        done = found.end()
        if found["code"]:
            yield Element("code", "", [found["code"]])
        elif found["address"]:
            yield from leaves.bare_address(found[0])
        else:
            yield leaves.image(found["data"], found["alt"])
    yield text[done:]
