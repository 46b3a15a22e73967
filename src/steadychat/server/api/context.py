"""What the model sees, and catching its summary up."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from steadychat.model import ChatError, Conflict, shorten
from steadychat.replies.responder import ReplyError
from steadychat.server.api.shapes import InSession, Shape, View
from steadychat.server.visit import Visit

router = APIRouter()


class SummaryFailed(ChatError):
    status = 424


class Verbatim(Shape):
    id: str
    position: int
    preview: str
    shortened: bool


class Context(Shape):
    context_tokens: int
    summarising: bool
    summary: str
    summarised: int
    verbatim_from: Verbatim | None
    uncovered: tuple[int, int] | None
    calls_to_catch_up: int


@router.get("/context", response_model=Context)
def context(visit: Visit, session_id: str, view: View = None) -> object:
    """The summary, where the verbatim part begins, and the positions that neither covers."""
    budget = visit.services.budget
    with visit.reading(session_id) as conversation:
        built = budget.context(conversation)
    first, gap = next(iter(built.verbatim), None), built.uncovered
    verbatim = None
    if first:
        preview, shortened = shorten(first.content), built.shortened
        verbatim = Verbatim(
            id=first.id, position=first.position, preview=preview, shortened=shortened
        )
    seen = Context(
        context_tokens=budget.tokens,
        summarising=budget.summarising,
        summary=built.summary.text,
        summarised=built.summary.whole_messages,
        verbatim_from=verbatim,
        uncovered=(gap[0], gap[-1]) if gap else None,
        calls_to_catch_up=built.calls_to_catch_up,
    )
    if view:
        markup = {"context": visit.services.markup.parts.context(seen)}
        return JSONResponse({"calls": seen.calls_to_catch_up, "markup": markup})
    return seen


@router.post("/context/advance", response_model=Context)
async def advance(visit: Visit, body: InSession, view: View = None) -> object:
    """Makes one summarising call if one is needed; repeat to catch up. 424 if the model fails."""
    if visit.services.summariser is None:
        await asyncio.to_thread(context, visit, body.session_id)
        raise Conflict("No summariser is set up.")
    try:
        await visit.services.summariser.advance(visit.user, body.session_id)
    except ReplyError as error:
        raise SummaryFailed(str(error)) from None
    return await asyncio.to_thread(context, visit, body.session_id, view)
