"""Pages of messages and of questions."""

from typing import Annotated, Any, Generic

from fastapi import APIRouter, Query

from steadychat.model import Slice
from steadychat.server import landing
from steadychat.server.api.shapes import Item, Limit, Number, Paged, T, View
from steadychat.server.settings import TURN_NAV_PAGE_SIZE
from steadychat.server.visit import Visit
from steadychat.store import history

router = APIRouter()


class HistoryPage(Paged[T], Generic[T]):
    session_id: str
    older_cursor: str | None
    newer_cursor: str | None
    at_live_edge: bool


def history_page(session_id: str, page: Slice[Any], items: object) -> dict[str, object]:
    return {
        "items": items,
        "session_id": session_id,
        "older_cursor": page.older_cursor,
        "newer_cursor": page.newer_cursor,
        "at_live_edge": page.newer_cursor is None,
        "next_cursor": page.older_cursor,
    }


@router.get("/history", response_model=HistoryPage[Item])
def messages(
    visit: Visit,
    session_id: str,
    limit: Limit = 10,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
    question: Number = None,
    view: View = None,
    screen: Annotated[int, Query(ge=0, include_in_schema=False)] = 0,
) -> object:
    """A page of messages, oldest first: the latest, or those at one position."""
    with visit.reading(session_id) as conversation:
        page = history.page(conversation, limit, before, after, around, question)
        targets = [m for m in page.items if m.id == around or question in (0, m.turn)]
        if screen and targets:
            maximum = visit.services.settings.window_max
            page = landing.filled(conversation, page, targets[0].position, screen, maximum)
    markup = visit.markup
    if view:
        return markup.messages(page).response()
    return history_page(session_id, page, [Item.of(message, markup) for message in page.items])


@router.get("/history/turns", response_model=HistoryPage[history.Question])
def turns(
    visit: Visit,
    session_id: str,
    limit: Limit = TURN_NAV_PAGE_SIZE,
    before: str | None = None,
    after: str | None = None,
    question: Number = None,
    view: View = None,
) -> object:
    """A page of the user's questions, oldest first."""
    with visit.reading(session_id) as conversation:
        page = history.questions(conversation, limit, before, after, question)
    if view:
        return visit.markup.questions(page).response()
    return history_page(session_id, page, page.items)
