"""Writing to a conversation: send, stop, truncate and restore."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from steadychat.model import Role
from steadychat.server.api.shapes import InSession, Item, Shape
from steadychat.server.visit import Visit
from steadychat.store import cuts, running_replies
from steadychat.store.open_conversation import clean

router = APIRouter()


class Post(InSession):
    content: Annotated[str, BeforeValidator(lambda v: clean(v) if isinstance(v, str) else v)]
    role: Role = "user"
    client_id: Annotated[str, Field(max_length=200)] | None = None
    replaces: str | None = None


class Stop(InSession):
    message_id: str | None = None


class Truncate(InSession):
    message_id: str


class Restore(InSession):
    cut_id: str


class Stopped(Shape):
    message_id: str | None


class Cut(Shape):
    cut_id: str | None


@router.post("/messages")
async def send(visit: Visit, post: Post) -> Item:
    """Stores a message. A user's message starts a reply.

    The message that it `replaces` and all later ones are set aside in the same transaction, as a
    cut with that message's id.
    """
    message = await visit.services.replies.send(
        visit.user, post.session_id, post.role, post.content, post.client_id, post.replaces
    )
    return await asyncio.to_thread(Item.of, message, visit.services.markup)


@router.post("/stop")
def stop(visit: Visit, body: Stop) -> Stopped:
    """Ends the running reply and keeps its text. Given a `message_id`, it ends no other reply.

    The answer's `message_id` is null if nothing was stopped.
    """
    with visit.services.replies.interrupting(visit.user, body.session_id) as conversation:
        if body.message_id not in (None, running_replies.running(conversation)):
            return Stopped(message_id=None)
        return Stopped(message_id=running_replies.stop(conversation))


@router.post("/truncate")
def truncate(visit: Visit, body: Truncate) -> Cut:
    """Sets a message and all later ones aside."""
    with visit.services.replies.interrupting(visit.user, body.session_id) as conversation:
        return Cut(cut_id=cuts.truncate(conversation, body.message_id))


@router.post("/restore")
def restore(visit: Visit, body: Restore) -> Cut:
    """Brings a cut back. The answer names the cut that holds what stood in its place, if any."""
    with visit.services.replies.interrupting(visit.user, body.session_id) as conversation:
        return Cut(cut_id=cuts.restore(conversation, body.cut_id))
