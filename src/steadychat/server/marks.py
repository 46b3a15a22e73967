"""Marks a search's matches in a message's HTML."""

import html
import re

from steadychat.store.matching import Query

_TAG = re.compile(r'(<(?:"[^"]*"|[^">])*>)')
_INLINE = re.compile(r"</?(?:a|code|del|em|span|strong|sub|sup)\b")


def marked(markup: str, query: Query) -> str:
    parts = _TAG.split(markup)  # Text at the even places, tags at the odd ones.
    texts = [
        ("" if _INLINE.match(part) else "\n") if index % 2 else html.unescape(part)
        for index, part in enumerate(parts)
    ]
    spans, start = query.highlights("".join(texts))[::-1], 0
    for index, text in enumerate(texts):
        end, done, pieces = start + len(text), 0, []
        while spans and spans[-1][0] < end:
            first, last = max(spans[-1][0] - start, done), spans[-1][1] - start
            if inside := html.escape(text[first:last]):
                pieces += [html.escape(text[done:first]), f"<mark>{inside}</mark>"]
                done = last
            if spans[-1][1] > end:
                break
            spans.pop()
        if pieces and index % 2 == 0:
            parts[index] = "".join(pieces) + html.escape(text[done:])
        start = end
    return "".join(parts)
