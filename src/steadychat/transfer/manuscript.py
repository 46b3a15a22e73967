"""The manuscript: the replies alone, without the questions, the reasoning and the steps."""

from base64 import b64encode
from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.model import ChatError
from steadychat.parts import FilePart, TextPart
from steadychat.store import OpenConversation, archive, bodies
from steadychat.store.open_conversation import default_title
from steadychat.store.schema import messages
from steadychat.store.schema.revisions import amendments
from steadychat.transfer.markdown import sources
from steadychat.transfer.markup import plain, with_fences_closed

MAX_QUESTION = 2**31 - 1
MAX_PICTURE_BYTES = 50_000_000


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
    for _, parts in archive.read(conversation, which, whole_steps=False):
        for part in parts:
            if isinstance(part, TextPart) and part.text.strip():
                yield with_fences_closed(part.text.strip("\n"))
            elif isinstance(part, FilePart) and part.width:
                yield _picture(conversation, part)
        yield from filter(None, [sources(parts)])


def _picture(conversation: OpenConversation, file: FilePart) -> str:
    """Inside the text, so that the manuscript is one file."""
    if file.size > MAX_PICTURE_BYTES:
        return f"*({plain(file.name)})*"
    data = b64encode(b"".join(archive.file(conversation, file.id))).decode()
    return f"![{plain(file.name)}](data:{file.media_type};base64,{data})"


def title(conversation: OpenConversation) -> str:
    """Empty until it is named: the title that a conversation starts with is its first question."""
    first = conversation.all & (messages.c.turn == 1) & (messages.c.role == "user")
    versions = archive.read(conversation, first, whole_steps=False)
    given = {default_title(bodies.searchable(parts)) for _, parts in versions}
    return "" if conversation.row.title in given else str(conversation.row.title)


def markdown(conversation: OpenConversation, questions: Range) -> Iterator[str]:
    for number, text in enumerate(texts(conversation, questions)):
        yield f"\n{text}\n" if number else f"{text}\n"
