"""A message's parts as the blocks of its bubble, for stored and running replies alike.

Each part is a block, so a new part appends. The exceptions: steps that follow one another share a
block, which folds into one line, and all sources share the last one.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup as Safe

from steadychat.events import Json
from steadychat.parts import (
    FilePart,
    Part,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
    waiting_calls,
)

INLINE_CHARACTERS = 400
_CITATION = re.compile(r'<a data-cite="(\d+)">')
# What Python calls printable though it draws nothing: joiners, fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_LINKABLE = re.compile(r"(?i)https?://|/(?![/\\\s])")


class Value(NamedTuple):
    """A step's input, output or error, as it is shown."""

    name: str
    text: str
    abridged: bool


class Step(NamedTuple):
    number: int
    part: ToolPart
    name: str
    label: str
    values: list[Value]


def blocks(
    parts: Iterable[Part], prose: Callable[[int, str], str], fragments: Any
) -> Iterator[str]:
    """`prose` gives the HTML for the text of the part with that number."""
    numbered = list(enumerate(parts))
    paused = bool(waiting_calls([part for _, part in numbered]))
    sources = [part for _, part in numbered if isinstance(part, SourcePart)]
    others = [(number, part) for number, part in numbered if not isinstance(part, SourcePart)]
    for _, group in groupby(others, lambda pair: isinstance(pair[1], ToolPart) or pair):
        run = list(group)
        number, part = run[0]
        if isinstance(part, ToolPart):
            yield fragments.steps(
                [step(n, p, paused=paused) for n, p in run if isinstance(p, ToolPart)]
            )
        elif isinstance(part, TextPart):
            yield fragments.text(number, Safe(_cited(prose(number, part.text), sources)))
        elif isinstance(part, ReasoningPart):
            yield fragments.reasoning(number, Safe(prose(number, part.text)))
        elif isinstance(part, FilePart):
            yield fragments.file(part)
        else:
            yield fragments.widget(number, part, _pretty(part.props))
    if sources:
        yield fragments.sources(_listed(sources))


def _listed(sources: list[SourcePart]) -> list[tuple[SourcePart, bool, list[int]]]:
    """Each address once, with whether it can be a link and every number that cites it."""
    numbers: dict[str, list[int]] = {}
    for number, source in enumerate(sources, 1):
        numbers.setdefault(source.url or source.title, []).append(number)
    firsts = [(sources[each[0] - 1], each) for each in numbers.values()]
    return [(source, bool(_LINKABLE.match(source.url)), each) for source, each in firsts]


def step(number: int, part: ToolPart, whole: bool = False, paused: bool = False) -> Step:
    """Large values are left for the page to fetch, unless they are up for approval.

    In a `paused` reply, which waits for another answer, an approved step has not begun.
    """
    waiting = part.state == "needs_approval"
    asked = waiting or part.approved is not None
    values = []
    for name, value in ("input", part.input), ("output", part.output), ("error", part.error):
        if value is not None and value != {}:
            text = value if isinstance(value, str) else _pretty(value)
            abridged = not (whole or waiting) and len(text) > INLINE_CHARACTERS
            text = text[: INLINE_CHARACTERS // 2] + "…" if abridged else text
            exact = asked and name == "input"
            values.append(Value(name, _without_disguise(text) if exact else text, abridged))
    label = "approved" if paused and asked and part.state == "running" else part.state
    return Step(number, part, _without_disguise(part.name), label, values)


def _pretty(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _without_disguise(text: str) -> str:
    """Spells out the characters that are invisible or that reorder others."""
    hidden = {c for c in set(text) - {"\n", "\t"} if not c.isprintable() or _BLANK.match(c)}
    return text.translate({ord(c): json.dumps(c).strip('"') for c in hidden})


def _cited(html: str, sources: list[SourcePart]) -> str:
    def link(citation: re.Match[str]) -> str:
        number = int(citation[1])
        if not (0 < number <= len(sources) and _LINKABLE.match(sources[number - 1].url)):
            return citation[0]
        url, title = escape(sources[number - 1].url), escape(sources[number - 1].title)
        return f'{citation[0][:-1]} href="{url}" title="{title}" target="_blank">'

    return _CITATION.sub(link, html) if sources else html
