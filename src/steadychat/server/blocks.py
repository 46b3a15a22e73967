"""A message's parts as the blocks of its bubble, for stored and running replies alike.

Each part is a block, so a new part appends. The exceptions: steps that follow one another share a
block, which folds into one line, and all sources share the last one.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup as Safe

from steadychat.events import Json
from steadychat.parts import FilePart, Part, ReasoningPart, SourcePart, TextPart, ToolPart

INLINE_CHARACTERS = 400
_CITATION = re.compile(r'<a data-cite="(\d+)">')
_LINKABLE = re.compile(r"(?i)https?://|/(?![/\\\s])")


class Value(NamedTuple):
    """A step's input, output or error, as it is shown."""

    name: str
    text: str
    abridged: bool


class Step(NamedTuple):
    number: int
    part: ToolPart
    values: list[Value]


def blocks(
    parts: Iterable[Part], prose: Callable[[int, str], str], fragments: Any
) -> Iterator[str]:
    """`prose` gives the HTML for the text of the part with that number."""
    numbered = list(enumerate(parts))
    sources = [part for _, part in numbered if isinstance(part, SourcePart)]
    others = [(number, part) for number, part in numbered if not isinstance(part, SourcePart)]
    for _, group in groupby(others, lambda pair: isinstance(pair[1], ToolPart) or pair):
        run = list(group)
        number, part = run[0]
        if isinstance(part, ToolPart):
            yield fragments.steps([step(n, p) for n, p in run if isinstance(p, ToolPart)])
        elif isinstance(part, TextPart):
            yield fragments.text(number, Safe(_cited(prose(number, part.text), sources)))
        elif isinstance(part, ReasoningPart):
            yield fragments.reasoning(number, Safe(prose(number, part.text)))
        elif isinstance(part, FilePart):
            yield fragments.file(part)
        else:
            yield fragments.widget(number, part, _pretty(part.props))
    if sources:
        yield fragments.sources([(source, _LINKABLE.match(source.url)) for source in sources])


def step(number: int, part: ToolPart, whole: bool = False) -> Step:
    """Large values are left for the page to fetch, unless they are up for approval."""
    waiting = part.state == "needs_approval"
    values = []
    for name, value in ("input", part.input), ("output", part.output), ("error", part.error):
        if value is not None and value != {}:
            text = value if isinstance(value, str) else _pretty(value)
            abridged = not (whole or waiting) and len(text) > INLINE_CHARACTERS
            text = text[: INLINE_CHARACTERS // 2] + "…" if abridged else text
            values.append(Value(name, _without_disguise(text) if waiting else text, abridged))
    return Step(number, part, values)


def _pretty(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _without_disguise(text: str) -> str:
    """Spells out the characters that are invisible or that reorder others."""
    hidden = {c for c in set(text) - {"\n", "\t"} if unicodedata.category(c) in ("Cc", "Cf")}
    return text.translate({ord(c): json.dumps(c).strip('"') for c in hidden})


def _cited(html: str, sources: list[SourcePart]) -> str:
    def link(citation: re.Match[str]) -> str:
        number = int(citation[1])
        if not (0 < number <= len(sources) and _LINKABLE.match(sources[number - 1].url)):
            return citation[0]
        url, title = escape(sources[number - 1].url), escape(sources[number - 1].title)
        return f'{citation[0][:-1]} href="{url}" title="{title}" target="_blank">'

    return _CITATION.sub(link, html) if sources else html
