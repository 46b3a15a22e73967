"""What the model sees, and catching its summary up."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from steadychat.memory.budget import Budget
from steadychat.memory.context import build
from steadychat.memory.recent import Recent
from steadychat.model import ChatError, Conflict, shorten
from steadychat.replies.chunks import bounded
from steadychat.replies.responder import ReplyError
from steadychat.server.api.shapes import InSession, Shape, View
from steadychat.server.visit import Visit
from steadychat.store import passages, workers

router = APIRouter()


class SummaryFailed(ChatError):
    status = 424


class Verbatim(Shape):
    id: str
    position: int
    preview: str
    shortened: bool
    omitted: int

    @classmethod
    def of(cls, message: Recent) -> "Verbatim":
        return cls(
            id=message.passage.id,
            position=message.passage.position,
            preview=shorten(message.text),
            shortened=bool(message.omitted),
            omitted=message.omitted,
        )


class Share(Shape):
    name: str
    tokens: int


class Context(Shape):
    context_tokens: int
    sections: list[Share]
    summarising: bool
    summary: str
    summarised: int
    skipped: list[tuple[int, int]]
    verbatim_from: Verbatim | None
    uncovered: tuple[int, int] | None
    calls_to_catch_up: int


@router.get("/context", response_model=Context)
async def context(visit: Visit, session_id: str, view: View = None) -> object:
    """What a request would hold now, section by section, and what it would leave out."""
    budget = await visit.services.replies.budget(session_id)
    seen = await workers.read(_describe, visit, session_id, budget)
    if view:
        markup = {"context": visit.markup.fragments.context(seen)}
        return JSONResponse({"calls": seen.calls_to_catch_up, "markup": markup})
    return seen


@router.post("/context/advance", response_model=Context)
async def advance(visit: Visit, body: InSession, view: View = None) -> object:
    """Makes one summarising call if one is needed; repeat to catch up. 424 if the model fails."""
    if visit.services.summariser is None:
        await context(visit, body.session_id)  # An unknown conversation gets its 404.
        raise Conflict("No summariser is set up.")
    budget = await visit.services.replies.budget(body.session_id)
    try:
        await visit.services.summariser.advance(visit.user, body.session_id, budget)
    except ReplyError as error:
        raise SummaryFailed(bounded(str(error))) from None
    return await context(visit, body.session_id, view)


def _describe(visit: Visit, session_id: str, budget: Budget) -> Context:
    with visit.reading(session_id) as conversation:
        sent = build(conversation, budget)
        skipped = passages.skipped(conversation, sent.summary)
    gap = sent.uncovered
    return Context(
        context_tokens=budget.tokens,
        sections=[
            Share(name=section.name, tokens=section.size * budget.tokens // budget.size)
            for section in sent.sections
        ],
        summarising=budget.summarising,
        summary=sent.summary.text,
        summarised=sent.summary.whole_messages,
        skipped=skipped,
        verbatim_from=Verbatim.of(sent.recent[0]) if sent.recent else None,
        uncovered=(gap[0], gap[-1]) if gap else None,
        calls_to_catch_up=sent.calls_to_catch_up(budget),
    )
