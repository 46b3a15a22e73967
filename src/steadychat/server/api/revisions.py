"""Changing a stored message, rating it, and branching from it."""

import inspect
import logging
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.background import BackgroundTasks
from starlette.concurrency import run_in_threadpool

from steadychat.model import ChatError, Conversation, Message, NotFound
from steadychat.server.api.shapes import InSession, Item, Limit, OfMessage, Paged, Text, View
from steadychat.server.visit import Visit
from steadychat.store import (
    OpenConversation,
    amendments,
    corrections,
    feedback,
    forks,
    history,
    workers,
)
from steadychat.store.amendments import FormerText, Rating
from steadychat.store.feedback import MAX_COMMENT_CHARACTERS, Feedback, OnFeedback

log = logging.getLogger("steadychat")
router = APIRouter()


class MessageChanges(InSession):
    content: Text | None = None
    base: Text | None = None
    left_out: bool | None = None


class Rate(OfMessage):
    rating: Rating | None
    comment: Annotated[Text, Field(max_length=MAX_COMMENT_CHARACTERS)] = ""


@router.patch("/messages/{message_id}", response_model=Item)
async def change(visit: Visit, message_id: str, body: MessageChanges, view: View = None) -> object:
    """Corrects a message in place, or marks a reply as `left_out` of the manuscript.

    Given the `base` text that the correction began from, changes made since are kept. If they
    touch the same words, the answer is 409.
    """
    if body.content is None and body.left_out is None:
        raise ChatError("Give `content` or `left_out`.")

    def write(conversation: OpenConversation) -> Message:
        if body.left_out is not None:
            corrections.leave_out(conversation, message_id, body.left_out)
        if body.content is not None:
            return corrections.correct(conversation, message_id, body.content, body.base)
        return history.one(conversation, message_id)

    return await _write(visit, body, view, write)


@router.post("/messages/{message_id}/undo", response_model=Item)
async def undo(visit: Visit, message_id: str, body: InSession, view: View = None) -> object:
    """Brings back the text from before the last correction."""
    return await _write(visit, body, view, lambda c: corrections.undo(c, message_id))


@router.post("/messages/{message_id}/redo", response_model=Item)
async def redo(visit: Visit, message_id: str, body: InSession, view: View = None) -> object:
    """Brings back the text that the last undo replaced."""
    return await _write(visit, body, view, lambda c: corrections.redo(c, message_id))


@router.get("/messages/{message_id}/corrections", response_model=Paged[FormerText])
def former_texts(
    visit: Visit, message_id: str, session_id: str, limit: Limit = 10, before: str | None = None
) -> object:
    """The texts that a message has had, the newest first."""
    with visit.reading(session_id) as conversation:
        return corrections.listing(conversation, message_id, limit, before)


@router.get("/history/has", include_in_schema=False)
def has(visit: Visit, session_id: str, message_id: str) -> dict[str, bool]:
    """A message that was cut is no error here, since a browser logs each 404."""
    with visit.reading(session_id) as conversation:
        try:
            conversation.find(message_id)
        except NotFound:
            return {"live": False}
    return {"live": True}


@router.get("/history/changed", include_in_schema=False)
def changed(
    visit: Visit,
    session_id: str,
    since: Annotated[int, Query(ge=-1)],
    first: str,
    last: str,
    first_question: str | None = None,
    last_question: str | None = None,
) -> JSONResponse:
    """The page's own: its bubbles and navigator rows that have changed since amendment `since`."""
    with visit.reading(session_id) as conversation:
        ids = amendments.since(conversation, since, first, last)
        messages = [history.one(conversation, message_id) for message_id in ids]
        listed = first_question and last_question and (first_question, last_question)
        numbers = amendments.questions_since(conversation, since, *listed) if listed else []
        questions = [history.questions(conversation, 1, number=n).items[0] for n in numbers]
    markup = {message.id: visit.markup.bubble(message) for message in messages}
    markup |= {f"question {q.id}": visit.markup.fragments.question(q) for q in questions}
    return JSONResponse({"ids": ids, "questions": [q.id for q in questions], "markup": markup})


@router.post("/feedback")
async def rate(visit: Visit, body: Rate, afterwards: BackgroundTasks) -> Item:
    """Stores a thumbs up or down on a reply, and then tells `on_feedback`. Null takes it back."""
    on_feedback = visit.services.settings.on_feedback
    if on_feedback is None:
        raise NotFound("This chat takes no feedback.")

    def write() -> Feedback:
        with visit.writing(body.session_id) as conversation:
            return feedback.give(conversation, body.message_id, body.rating, body.comment)

    given = await workers.write(write)
    afterwards.add_task(_tell, on_feedback, given)
    return await workers.read(Item.of, given.message, visit.markup)


@router.post("/fork")
async def fork(visit: Visit, body: OfMessage) -> Conversation:
    """A new conversation that ends with this message."""
    store = visit.services.store
    return await workers.slow(forks.fork, store, visit.user, body.session_id, body.message_id)


async def _write(
    visit: Visit, body: InSession, view: View, change: Callable[[OpenConversation], Message]
) -> object:
    def write() -> object:
        with visit.writing(body.session_id) as conversation:
            message = change(conversation)
        return JSONResponse({}) if view else Item.of(message, visit.markup)

    return await workers.write(write)


async def _tell(on_feedback: OnFeedback, given: Feedback) -> None:
    try:
        result = await run_in_threadpool(on_feedback, given)
        if inspect.isawaitable(result):
            await result
    except Exception:
        log.exception("on_feedback failed. The feedback on %s is stored.", given.message.id)
