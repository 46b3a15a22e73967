"""Writing to a conversation: send, stop, continue, truncate and restore."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter
from pydantic import Field

from steadychat.model import Role
from steadychat.server.api.shapes import InSession, Item, OfMessage, Shape, Text
from steadychat.server.visit import Visit
from steadychat.store import OpenConversation, cuts, running_replies, workers

router = APIRouter()
T = TypeVar("T")


class Post(InSession):
    content: Text
    role: Role = "user"
    client_id: Annotated[str, Field(max_length=200)] | None = None
    replaces: str | None = None
    files: list[str] | None = None
    model: str | None = None


class Stop(InSession):
    message_id: str | None = None


class Continue(InSession):
    message_id: str | None = None


class Restore(InSession):
    cut_id: str


class Stopped(Shape):
    message_id: str | None


class Running(Shape):
    message_id: str


class Cut(Shape):
    cut_id: str | None


@router.post("/messages")
async def send(visit: Visit, post: Post) -> Item:
    """Stores a message. A user's message starts a reply.

    The message that it `replaces` and all later ones are set aside in the same transaction, as a
    cut with that message's id. Its attachments are kept unless `files` is given.
    """
    message = await visit.services.replies.send(
        visit.user,
        post.session_id,
        post.role,
        post.content,
        post.client_id,
        post.replaces,
        post.files,
        post.model,
    )
    return await workers.read(Item.of, message, visit.markup)


@router.post("/stop")
async def stop(visit: Visit, body: Stop) -> Stopped:
    """Ends the running reply and keeps its text. Given a `message_id`, it ends no other reply.

    The answer's `message_id` is null if nothing was stopped.
    """

    def end(conversation: OpenConversation) -> str | None:
        meant = body.message_id in (None, running_replies.running(conversation))
        return running_replies.stop(conversation) if meant else None

    return Stopped(message_id=await _interrupt(visit, body, end))


@router.post("/continue")
async def go_on(visit: Visit, body: Continue) -> Running:
    """Goes on with the last reply, in the same message. Given a `message_id`, with no other."""
    replies = visit.services.replies
    return Running(message_id=await replies.go_on(visit.user, body.session_id, body.message_id))


@router.post("/truncate")
async def truncate(visit: Visit, body: OfMessage) -> Cut:
    """Sets a message and all later ones aside."""
    return Cut(cut_id=await _interrupt(visit, body, lambda c: cuts.truncate(c, body.message_id)))


@router.post("/restore")
async def restore(visit: Visit, body: Restore) -> Cut:
    """Brings a cut back. The answer names the cut that holds what stood in its place, if any."""
    return Cut(cut_id=await _interrupt(visit, body, lambda c: cuts.restore(c, body.cut_id)))


async def _interrupt(visit: Visit, body: InSession, change: Callable[[OpenConversation], T]) -> T:
    def write() -> T:
        with visit.services.replies.interrupting(visit.user, body.session_id) as conversation:
            return change(conversation)

    return await workers.write(write)
