"""Notes each reply's headings and words as it is written. `outline` reads them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.model import MAX_TITLE_CHARACTERS, shorten
from steadychat.render import sections
from steadychat.store.schema import messages
from steadychat.store.schema.outline import headings


class Contents(NamedTuple):
    words: int
    top_heading: int
    headings: list[dict[str, Any]]
    """Rows of `headings`, without their message."""


def contents(role: str, text: str) -> Contents:
    found = sections(text) if role == "assistant" else []
    left = words = sum(count for _, count in found)
    rows: list[dict[str, Any]] = []
    for number, (heading, count) in enumerate(found, -1):
        if heading and heading.title:
            title = shorten(heading.title, MAX_TITLE_CHARACTERS)
            rows.append(
                {"number": number, "level": heading.level, "title": title, "words_to_end": left}
            )
        left -= count
    return Contents(words, min((row["level"] for row in rows), default=0), rows)


class Batch:
    """New messages, each the child of the one before."""

    def __init__(self, parent: sa.Row[Any] | None) -> None:
        self._total: int = parent.cumulative_words if parent else 0
        self._contents: list[Contents] = []

    def columns(self, role: str, text: str) -> dict[str, int]:
        """For the next message's row."""
        self._contents.append(new := contents(role, text))
        self._total += new.words
        return {"top_heading": new.top_heading, "words": new.words, "cumulative_words": self._total}

    def store(self, connection: sa.Connection, keys: Sequence[int]) -> None:
        """Call once the messages have their keys."""
        _insert(connection, keys, self._contents)


def rewrite(connection: sa.Connection, message: sa.Row[Any], text: str) -> None:
    """A stored message has another text now."""
    new = contents(message.role, text)
    connection.execute(sa.delete(headings).where(headings.c.message == message.pk))
    _insert(connection, [message.pk], [new])
    connection.execute(
        sa.update(messages)
        .where(messages.c.pk == message.pk)
        .values(top_heading=new.top_heading, corrected_words=new.words - messages.c.words)
    )


def _insert(connection: sa.Connection, keys: Sequence[int], each: Sequence[Contents]) -> None:
    pairs = zip(keys, each, strict=True)
    if rows := [{"message": pk, **row} for pk, found in pairs for row in found.headings]:
        connection.execute(sa.insert(headings), rows)
