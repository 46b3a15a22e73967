from steadychat.model import NewMessage
from steadychat.store import conversations, history


def seed(store, texts, owner="ann"):
    """A conversation of these texts, or of that many numbered ones, starting with a question."""
    if isinstance(texts, int):
        texts = [f"m{n}" for n in range(1, texts + 1)]
    with store.transaction() as connection:
        thread = conversations.create(connection, owner)
        thread.append([NewMessage(("user", "assistant")[n % 2], t) for n, t in enumerate(texts)])
        return thread.row.id


def write(store, session, text, role="assistant"):
    with store.writing("ann", session) as thread:
        return thread.append([NewMessage(role, text)])[0]


def contents(thread):
    return [message.content for message in history.page(thread, 100).items]
