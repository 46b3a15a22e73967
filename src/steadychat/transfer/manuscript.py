"""The manuscript: the replies alone, without the questions, the reasoning and the steps."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.model import ChatError, shorten
from steadychat.store import OpenConversation
from steadychat.store.merging import rows
from steadychat.store.schema import messages
from steadychat.store.schema.revisions import amendments
from steadychat.transfer.markup import with_fences_closed

MAX_QUESTION = 2**31 - 1


class Range(NamedTuple):
    """The replies to these questions, both included, by the numbers that the navigator shows."""

    first: int | None = None
    last: int | None = None

    def check(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise ChatError(f"The range ends ({self.last}) before it begins ({self.first}).")


WHOLE = Range()


def texts(conversation: OpenConversation, questions: Range) -> Iterator[str]:
    """Each is Markdown that stands by itself."""
    in_range = messages.c.turn.between(questions.first or 0, questions.last or MAX_QUESTION)
    left_out = sa.exists().where(amendments.c.message == messages.c.pk, amendments.c.left_out)
    which = (
        conversation.live
        & (messages.c.role == "assistant")
        & in_range
        & ~left_out.correlate(messages)
    )
    for row in rows(conversation, which):
        if row.content.strip():
            yield with_fences_closed(row.content.strip("\n"))


def title(conversation: OpenConversation) -> str:
    """Empty until it is named: the title that a conversation starts with is its first question."""
    first = conversation.all & (messages.c.seq == 1) & (messages.c.cut.in_([0, 1]))
    question = next((row.content for row in rows(conversation, first)), "")
    return "" if conversation.row.title == shorten(question, 60) else str(conversation.row.title)


def markdown(conversation: OpenConversation, questions: Range) -> Iterator[str]:
    for number, text in enumerate(texts(conversation, questions)):
        yield f"\n{text}\n" if number else f"{text}\n"
