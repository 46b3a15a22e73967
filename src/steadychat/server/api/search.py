"""Search in one conversation or all."""

from typing import Annotated, Literal

import fastapi
from fastapi.responses import JSONResponse

from steadychat.server import previews
from steadychat.server.api.shapes import Limit, View
from steadychat.server.visit import Visit
from steadychat.store import history
from steadychat.store.search.hits import Search
from steadychat.store.search.query import MAX_QUERY_CHARACTERS, Query

router = fastapi.APIRouter()

Text = Annotated[str, fastapi.Query(max_length=MAX_QUERY_CHARACTERS)]


@router.get("/search", response_model=previews.Found)
def find(
    visit: Visit,
    q: Text,
    session_id: str | None = None,
    limit: Limit = 20,
    before: str | None = None,
    order: Literal["newest", "oldest"] = "newest",
    view: View = None,
) -> object:
    """Messages that hold every word and quoted phrase of `q`. The exact phrase comes first."""
    store, fragments = visit.services.store, visit.markup.fragments
    found = previews.search(store, visit.user, q, session_id, limit, before, order == "oldest")
    if view:
        rows = fragments.hits(found, q, session_id is None)
        count = fragments.hit_count(found.total, found.total_is_exact)
        return JSONResponse({"markup": {"rows": rows}, "count": count})
    return found


@router.get("/search/marked", include_in_schema=False)
def marked(
    visit: Visit,
    q: Text,
    session_id: str,
    message_id: str,
    step: Annotated[int, fastapi.Query(ge=-1, le=1)] = 0,
) -> JSONResponse:
    """For the page: a message's bubble with its matches marked, or the next or previous hit's."""
    query = Query(q)
    with visit.reading(session_id) as conversation:
        search = Search(conversation.connection, visit.user, query, conversation)
        start = conversation.find(message_id)
        hit = search.next_to(start, backwards=step < 0) if step else None
        message, count = history.one(conversation, hit or start.id), search.count
    markup = {"bubble": visit.markup.bubble(message, query)}
    count_text = visit.markup.fragments.hit_count(*count)
    return JSONResponse({"id": message.id, "count": count_text, "markup": markup})
