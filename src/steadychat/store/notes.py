"""A conversation's notes: text that the model is always sent."""

import sqlalchemy as sa

from steadychat.model import TooLarge
from steadychat.store.open_conversation import OpenConversation, clean
from steadychat.store.schema.memory import notes

MAX_CHARACTERS = 500_000


def read(conversation: OpenConversation) -> str:
    query = sa.select(notes.c.text).where(notes.c.conversation == conversation.row.pk)
    return conversation.connection.scalar(query) or ""


def write(conversation: OpenConversation, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"Notes may have {MAX_CHARACTERS:,} characters at most.")
    connection, pk = conversation.connection, conversation.row.pk
    connection.execute(sa.delete(notes).where(notes.c.conversation == pk))
    if text.strip():
        connection.execute(sa.insert(notes).values(conversation=pk, text=clean(text)))
