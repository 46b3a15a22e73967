"""Search in one conversation or all."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from steadychat.server.api.shapes import Limit, Paged, View
from steadychat.server.visit import Visit
from steadychat.store import matching, search

router = APIRouter()


@router.get("/search", response_model=Paged[search.Hit])
def find(
    visit: Visit,
    q: Annotated[str, Query(max_length=matching.MAX_QUERY_CHARACTERS)],
    session_id: str | None = None,
    limit: Limit = 20,
    before: str | None = None,
    view: View = None,
) -> object:
    """Messages that hold every word of `q`, the most recently stored first."""
    query = matching.Query(q)
    if session_id is None:
        with visit.services.store.snapshot() as connection:
            hits = search.find(connection, visit.user, query, limit, before)
    else:
        with visit.reading(session_id) as conversation:
            hits = search.find(
                conversation.connection, visit.user, query, limit, before, conversation
            )
    if view:
        rows = visit.services.markup.parts.hits(hits, q, session_id is None, before is None)
        return JSONResponse({"markup": {"rows": rows}})
    return hits
