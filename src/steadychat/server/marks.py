"""Marks a search's matches in a message's HTML.

A match that runs across tags takes several `<mark>` elements, of which all but the first have
`data-continued`. If the match to show first is not the first in the text, it has `data-best`.
"""

import html
import re

from steadychat.store.folding import Span
from steadychat.store.search.query import Matches, Query

_TAG = re.compile(r'(<(?:"[^"]*"|[^">])*>)')
_INLINE = re.compile(r"</?(?:a|code|del|em|span|strong|sub|sup)\b")
_UNSEEN_TEXT = re.compile(r' (?:href|title)="([^"]*)"')


def marked(markup: str, query: Query) -> str:
    parts = _TAG.split(markup)  # Text at the even places, tags at the odd ones.
    texts = [
        ("" if _INLINE.match(part) else "\n") if index % 2 else html.unescape(part)
        for index, part in enumerate(parts)
    ]
    matches = query.matches("".join(texts))
    if not matches.spans:
        matches = _stand_in(parts, texts, query)
    spans, start, begun = matches.spans[::-1], 0, None
    for index, text in enumerate(texts):
        end, done, pieces = start + len(text), 0, []
        while spans and spans[-1][0] < end:
            span = spans[-1]
            first, last = max(span[0] - start, done), span[1] - start
            if index % 2 == 0 and (inside := html.escape(text[first:last])):
                is_best = span == matches.best and span != matches.spans[0]
                flag = " data-continued" if span == begun else " data-best" if is_best else ""
                pieces += [html.escape(text[done:first]), f"<mark{flag}>{inside}</mark>"]
                done, begun = last, span
            if span[1] > end:
                break
            spans.pop()
        if pieces:
            parts[index] = "".join(pieces) + html.escape(text[done:])
        start = end
    return "".join(parts)


def _stand_in(parts: list[str], texts: list[str], query: Query) -> Matches:
    """For a match in a link's address or title: the link's text."""
    start, found = 0, False
    for index, (part, text) in enumerate(zip(parts, texts, strict=True)):
        if index % 2 and not found:
            unseen = html.unescape(" ".join(_UNSEEN_TEXT.findall(part)))
            found = bool(unseen and query.matches(unseen).spans)
        elif found and text.strip():
            span: Span = (start, start + len(text))
            return Matches([span], span)
        start += len(text)
    return Matches([], None)
