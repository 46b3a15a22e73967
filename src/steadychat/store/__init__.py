"""Every message, in SQLite or PostgreSQL. `Store` opens a conversation; the modules work on it."""

from steadychat.store.database import Store
from steadychat.store.open_conversation import OpenConversation

__all__ = ["OpenConversation", "Store"]
