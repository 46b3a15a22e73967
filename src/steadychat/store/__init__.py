"""Every message, in SQLite or PostgreSQL. `Store` opens a conversation; the modules work on it."""

from steadychat.store.database import Store
from steadychat.store.open_conversation import OpenConversation
from steadychat.store.thread import Thread

__all__ = ["OpenConversation", "Store", "Thread"]
