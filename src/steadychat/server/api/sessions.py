"""The list of conversations."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import Field

from steadychat.model import MAX_TITLE_CHARACTERS, ChatError, Conversation
from steadychat.server.api.shapes import Limit, Paged, Shape, View
from steadychat.server.visit import Visit
from steadychat.store import conversations, hidden, notes, workers

router = APIRouter()


class Titled(Shape):
    title: Annotated[str, Field(max_length=MAX_TITLE_CHARACTERS)] = ""


class Changes(Shape):
    title: Annotated[str | None, Field(max_length=MAX_TITLE_CHARACTERS)] = None
    notes: str | None = None


class Changed(Shape):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    length: int
    notes: str


class Listed(Paged[Conversation]):
    previous_cursor: str | None


@router.get("/sessions", response_model=Listed)
def listing(
    visit: Visit,
    limit: Limit = 30,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
    title: str = "",
    view: View = None,
    session_id: Annotated[str | None, Query(include_in_schema=False)] = None,
) -> object:
    """Conversations, the most recently active first. `title` keeps those that hold its words."""
    with visit.services.store.snapshot() as connection:
        page = conversations.listing(
            connection, visit.user, limit, before, after=after, around=around, title=title
        )
    if view:
        rows = visit.markup.conversations(page, session_id)
        return JSONResponse({"markup": {"rows": rows}})
    return page


@router.post("/sessions")
async def create(visit: Visit, body: Titled | None = None) -> Conversation:
    """With no title, the first question becomes one."""

    def write() -> Conversation:
        with visit.services.store.transaction() as connection:
            return conversations.create(connection, visit.user, body.title if body else "").info

    return await workers.write(write)


@router.patch("/sessions/{session_id}")
async def change(visit: Visit, session_id: str, body: Changes) -> Changed:
    """Renames it, or sets the notes that the model is always sent, or both."""

    def write() -> Changed:
        with visit.writing(session_id) as conversation:
            if body.notes is not None:
                notes.write(conversation, body.notes)
            if body.title is not None or body.notes is None:
                if not (body.title and body.title.strip()):
                    raise ChatError("The title is empty.")
                conversations.rename(conversation, body.title)
            return Changed(**asdict(conversation.info), notes=notes.read(conversation))

    return await workers.write(write)


@router.delete("/sessions/{session_id}", status_code=204)
async def delete(visit: Visit, session_id: str) -> None:
    """Deletes the conversation and all that belongs to it."""

    def hide() -> None:
        with visit.writing(session_id) as conversation:
            hidden.hide(conversation)

    await workers.write(hide)
    await workers.slow(hidden.purge, visit.services.store, session_id)
