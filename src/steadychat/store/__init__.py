"""Every message, in SQLite or PostgreSQL. `Store` opens a conversation; the modules work on it."""

from steadychat.store.database import Store
from steadychat.store.thread import Thread

__all__ = ["Store", "Thread"]
