"""Acting on one part of a reply: answering a step, reading it whole, and saving a widget."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, StrictBool

from steadychat.parts import ToolPart
from steadychat.parts_json import to_json
from steadychat.server import blocks
from steadychat.server.api.messages import Running
from steadychat.server.api.shapes import InSession
from steadychat.server.visit import Visit
from steadychat.store import interactions, running_replies, workers

router = APIRouter()


class Answer(InSession):
    call_id: str
    approved: StrictBool
    message_id: str | None = None


class Waiting(BaseModel):
    message_id: str | None
    items: list[dict[str, Any]]


class Saved(InSession):
    message_id: str
    part: int
    state: dict[str, Any]


@router.get("/approvals")
def waiting(visit: Visit, session_id: str) -> Waiting:
    """The tool parts that wait for an answer. Each one's `id` is a `call_id`."""
    with visit.reading(session_id) as conversation:
        reply_id = running_replies.running(conversation)
        saved = running_replies.chunks(conversation, reply_id) if reply_id else []
        calls = interactions.unanswered(conversation, saved)
    return Waiting(message_id=reply_id, items=[to_json(call) for call in calls])


@router.post("/approvals")
async def answer(visit: Visit, body: Answer) -> Running:
    """Answers a call that needs approval. Given a `message_id`, it answers no other reply's.

    The same answer again changes nothing, and the opposite one gets 409.
    """
    reply_id = await visit.services.replies.answer(
        visit.user, body.session_id, body.call_id, body.approved, body.message_id
    )
    return Running(message_id=reply_id)


@router.get("/steps")
def step(visit: Visit, session_id: str, message_id: str, call_id: str) -> dict[str, Any]:
    """A tool part with its whole input and output, also of a reply that runs or waits."""
    return to_json(_whole(visit, session_id, message_id, call_id))


@router.get("/steps/values", include_in_schema=False)
def values(visit: Visit, session_id: str, message_id: str, call_id: str) -> JSONResponse:
    whole = blocks.step(0, _whole(visit, session_id, message_id, call_id), whole=True)
    return JSONResponse({"markup": {"values": visit.markup.fragments.values(whole)}})


@router.post("/widgets", status_code=204)
async def save_widget(visit: Visit, body: Saved) -> None:
    """Saves the state of the widget that has the index `part` among its message's parts."""

    def write() -> None:
        with visit.services.replies.interrupting(visit.user, body.session_id) as conversation:
            interactions.save_widget(conversation, body.message_id, body.part, body.state)

    await workers.write(write)


def _whole(visit: Visit, session_id: str, message_id: str, call_id: str) -> ToolPart:
    with visit.reading(session_id) as conversation:
        return interactions.step(conversation, message_id, call_id, visit.services.replies.chunks)
