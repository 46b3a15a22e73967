"""Changes to stored messages, numbered so that an open page can ask for those that it has missed.

Whatever alters how a stored message shows calls `note` in the same transaction.
"""

from collections.abc import Collection

import sqlalchemy as sa

from steadychat.store import changes
from steadychat.store.open_conversation import OpenConversation
from steadychat.store.schema import conversations, messages
from steadychat.store.schema.revisions import amendments

_NUMBERS = sa.select(sa.func.coalesce(sa.func.max(amendments.c.number), 0))
LATEST = _NUMBERS.where(amendments.c.conversation == conversations.c.pk).scalar_subquery()
"""The number of the latest change, as a column of a query on `conversations`."""

COLUMNS = (
    sa.func.coalesce(amendments.c.corrections, 0).label("corrections"),
    sa.func.coalesce(amendments.c.undone, 0).label("undone"),
    sa.func.coalesce(amendments.c.left_out, False).label("left_out"),
    amendments.c.rating,
    sa.func.coalesce(amendments.c.comment, "").label("comment"),
)
"""The fields of `Message` that are kept here, for a query with an outer join to `amendments`."""

_LATEST_OF = _NUMBERS.where(amendments.c.conversation == sa.bindparam("pk"))


def latest(conversation: OpenConversation) -> int:
    return int(
        conversation.connection.execute(_LATEST_OF, {"pk": conversation.row.pk}).scalar_one()
    )


def note(conversation: OpenConversation, message_pk: int, **values: object) -> None:
    """Has open pages show the message afresh, and sets these columns of its `amendments` row."""
    connection, values = conversation.connection, {**values, "number": latest(conversation) + 1}
    change = sa.update(amendments).where(amendments.c.message == message_pk).values(values)
    if not connection.execute(change).rowcount:
        row = {"message": message_pk, "conversation": conversation.row.pk, **values}
        connection.execute(sa.insert(amendments), row)
    if conversation.row.hidden_at is None:
        changes.note_conversation(connection, conversation.row.id)


def since(conversation: OpenConversation, number: int, seqs: Collection[int]) -> list[str]:
    """The ids of the live messages with these seqs that have changed after change `number`."""
    query = sa.select(messages.c.id).join(amendments).where(amendments.c.number > number)
    return list(
        conversation.connection.scalars(query.where(conversation.live, messages.c.seq.in_(seqs)))
    )
