"""The passages that each reply was given, kept so that the reader can follow them."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.store.open_conversation import OpenConversation, Row, clean
from steadychat.store.schema import LIVE, messages
from steadychat.store.schema.memory import recalled


class Link(NamedTuple):
    message_id: str | None
    """None for text that is not from this conversation."""
    text: str
    """The passage, or its beginning."""
    file: str | None = None
    """The name of the attachment that it is from."""


def save(conversation: OpenConversation, reply_id: str, links: Sequence[Link]) -> None:
    conversation.connection.execute(sa.delete(recalled).where(recalled.c.reply == reply_id))
    row = {
        "reply": reply_id,
        "conversation": conversation.row.pk,
        "number": len(links),
        "links": [link._replace(text=clean(link.text)) for link in links],
    }
    conversation.connection.execute(sa.insert(recalled), row)


def read(conversation: OpenConversation, reply_id: str) -> list[Link]:
    query = sa.select(recalled.c.links).filter_by(conversation=conversation.row.pk, reply=reply_id)
    return [Link(*link) for link in conversation.connection.scalar(query) or []]


def positions(conversation: OpenConversation, message_ids: Sequence[str | None]) -> dict[str, int]:
    """Of those of these messages that are live in this conversation."""
    ids = {clean(message_id) for message_id in message_ids if message_id}
    rows = conversation.connection.execute(sa.select(messages).where(messages.c.id.in_(ids)))
    return {row.id: row.position for row in rows if is_live(conversation, row)}


def is_live(conversation: OpenConversation, message: Row) -> bool:
    """For rows that were found by key. Given `live` too, a database may read the conversation."""
    ours, staged_to = conversation.row, conversation.row.staged_to
    is_staged = staged_to is not None and ours.staged_after < message.seq <= staged_to
    return bool(message.conversation == ours.pk and message.cut == LIVE and not is_staged)
