"""The former names of `open_conversation`, until their last users have switched."""

from steadychat.store.open_conversation import OpenConversation as Thread
from steadychat.store.open_conversation import Row, clean, new_id, size_of

__all__ = ["Row", "Thread", "clean", "new_id", "size_of"]
