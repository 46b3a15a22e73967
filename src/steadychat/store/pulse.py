"""The former names of `states`, until their last users have switched."""

from steadychat.store.states import ConversationState as Pulse
from steadychat.store.states import read as take

__all__ = ["Pulse", "take"]
