"""What the model sees, and correcting its summary or catching it up."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from steadychat.memory.budget import Budget
from steadychat.memory.context import build
from steadychat.memory.sent import Sent
from steadychat.model import ChatError, Conflict, TooLarge, shorten
from steadychat.replies.chunks import bounded
from steadychat.replies.responder import ReplyError
from steadychat.server.api.pins import Pin
from steadychat.server.api.shapes import InSession, Shape, View
from steadychat.server.visit import Visit
from steadychat.store import notes, pins, summaries, workers
from steadychat.store.open_conversation import clean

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
    def of(cls, message: Sent) -> "Verbatim":
        return cls(
            id=message.placed.id,
            position=message.placed.position,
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
    notes: str
    notes_omitted: int
    pins: list[Pin]
    pins_omitted: list[str]
    recalling: bool
    summarising: bool
    summary: str
    summarised: int
    skipped: list[tuple[int, int]]
    verbatim_from: Verbatim | None
    uncovered: tuple[int, int] | None
    calls_to_catch_up: int


class NewSummary(InSession):
    summary: str


@router.get("/context", response_model=Context)
async def context(visit: Visit, session_id: str, view: View = None) -> object:
    """What a request would hold now, section by section, and what it would leave out."""
    budget = await visit.services.replies.last_budget(visit.user, session_id)
    seen = await workers.read(_describe, visit, session_id, budget)
    if view:
        markup = {"context": visit.markup.fragments.context(seen)}
        return JSONResponse({"calls": seen.calls_to_catch_up, "markup": markup})
    return seen


@router.post("/context/advance", response_model=Context)
async def advance(visit: Visit, body: InSession, view: View = None) -> object:
    """Makes one summarising call if one is needed; repeat to catch up. 424 if the model fails."""

    def release() -> None:
        with visit.writing(body.session_id) as conversation:
            summaries.release(conversation)

    await workers.write(release)
    if visit.services.summariser is None:
        raise Conflict("No summariser is set up.")
    budget = await visit.services.replies.last_budget(visit.user, body.session_id)
    try:
        await visit.services.summariser.advance(visit.user, body.session_id, budget)
    except ReplyError as error:
        raise SummaryFailed(bounded(str(error))) from None
    return await context(visit, body.session_id, view)


@router.put("/context/summary", response_model=Context)
async def correct(visit: Visit, body: NewSummary, view: View = None) -> object:
    """Replaces the text of the summary that is sent. Later steps build on it."""
    budget = await visit.services.replies.last_budget(visit.user, body.session_id)

    def write() -> None:
        with visit.writing(body.session_id) as conversation:
            if not (sent := build(conversation, budget).summary).pk:
                raise Conflict("There is no summary to correct.")
            if len(clean(body.summary).encode()) > budget.summary_size:
                raise TooLarge("The summary is too long for its share of the budget.")
            summaries.rewrite(conversation, sent, body.summary.strip(), budget.size)

    await workers.write(write)
    return await context(visit, body.session_id, view)


def _describe(visit: Visit, session_id: str, budget: Budget) -> Context:
    with visit.reading(session_id) as conversation:
        sent = build(conversation, budget)
        skipped = summaries.skipped(conversation, sent.summary)
        written, pinned = notes.read(conversation), pins.every(conversation)
    gap = sent.uncovered
    return Context(
        context_tokens=budget.tokens,
        sections=[
            Share(name=name, tokens=size * budget.tokens // budget.size)
            for name, size in sent.sizes.items()
        ],
        notes=written,
        notes_omitted=sent.reminders.notes_omitted,
        pins=[Pin.of(pin) for pin in pinned],
        pins_omitted=[pin.id for pin in sent.reminders.pins_omitted],
        recalling=budget.recalling,
        summarising=budget.summarising,
        summary=sent.summary.text,
        summarised=sent.summary.whole_messages,
        skipped=skipped,
        verbatim_from=Verbatim.of(sent.recent[0]) if sent.recent else None,
        uncovered=(gap[0], gap[-1]) if gap else None,
        calls_to_catch_up=sent.calls_to_catch_up(budget),
    )
