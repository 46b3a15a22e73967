import sqlalchemy as sa

from steadychat.model import NewMessage
from steadychat.store import conversations, history, schema
from steadychat.store.search import index


def seed(store, texts, owner="ann"):
    """A conversation of these texts, or of that many numbered ones, starting with a question."""
    if isinstance(texts, int):
        texts = [f"m{n}" for n in range(1, texts + 1)]
    with store.transaction() as connection:
        conversation = conversations.create(connection, owner)
        conversation.append(
            [NewMessage(("user", "assistant")[n % 2], t) for n, t in enumerate(texts)]
        )
        return conversation.row.id


def write(store, session, text, role="assistant"):
    with store.writing("ann", session) as conversation:
        return conversation.append([NewMessage(role, text)])[0]


def contents(conversation):
    return [message.content for message in history.page(conversation, 100).items]


def tables_with_rows(store):
    """Of those that hold what belongs to a conversation."""
    tables = {*schema.metadata.sorted_tables, index.table} - {schema.version, schema.list_versions}
    with store.snapshot() as connection:
        return {t.name for t in tables if connection.scalar(sa.select(1).select_from(t).limit(1))}
