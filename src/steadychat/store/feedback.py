"""A reader's thumbs up or down on a reply."""

from collections.abc import Callable
from dataclasses import dataclass

from steadychat.model import ChatError, Message
from steadychat.store import amendments, history
from steadychat.store.amendments import Rating
from steadychat.store.open_conversation import OpenConversation, clean

MAX_COMMENT_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Feedback:
    """What `on_feedback` is given, once it is stored."""

    user: str
    session_id: str
    message: Message
    """The reply."""
    rating: Rating | None
    """None when the reader takes their rating back."""
    comment: str


OnFeedback = Callable[[Feedback], object]


def give(
    conversation: OpenConversation, message_id: str, rating: Rating | None, comment: str
) -> Feedback:
    """Takes the place of any earlier feedback on the reply."""
    row, comment = conversation.find(message_id), clean(comment)
    if row.role != "assistant":
        raise ChatError("Only a reply can be rated.")
    amendments.note(conversation, row.pk, rating=rating, comment=comment)
    message = history.one(conversation, row.id)
    return Feedback(conversation.row.owner, conversation.row.id, message, rating, comment)
