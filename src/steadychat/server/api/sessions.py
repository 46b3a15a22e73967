"""The list of conversations."""

from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import Field

from steadychat.model import MAX_TITLE_CHARACTERS, ChatError, Conversation
from steadychat.server.api.shapes import Limit, Paged, Shape, View
from steadychat.server.visit import Visit
from steadychat.store import conversations

router = APIRouter()


class Titled(Shape):
    title: Annotated[str, Field(max_length=MAX_TITLE_CHARACTERS)] = ""


@router.get("/sessions", response_model=Paged[Conversation])
def listing(
    visit: Visit, limit: Limit = 30, before: str | None = None, view: View = None
) -> object:
    """Conversations, the most recently active first."""
    with visit.services.store.snapshot() as connection:
        page = conversations.listing(connection, visit.user, limit, before)
    if view:
        return JSONResponse({"markup": {"rows": visit.services.markup.parts.conversations(page)}})
    return page


@router.post("/sessions")
def create(visit: Visit, body: Titled | None = None) -> Conversation:
    """With no title, the first question becomes one."""
    with visit.services.store.transaction() as connection:
        thread = conversations.create(connection, visit.user, body.title if body else "")
    return thread.conversation


@router.patch("/sessions/{session_id}")
def rename(visit: Visit, session_id: str, body: Titled) -> Conversation:
    with visit.writing(session_id) as thread:
        if not body.title.strip():
            raise ChatError("The title is empty.")
        conversations.rename(thread, body.title)
    return thread.conversation


@router.delete("/sessions/{session_id}", status_code=204)
def delete(visit: Visit, session_id: str) -> None:
    """Deletes the conversation and all that belongs to it."""
    with visit.writing(session_id) as thread:
        conversations.delete(thread)
