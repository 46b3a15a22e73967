"""Search in one conversation or all."""

from contextlib import ExitStack
from typing import Annotated, Literal

import fastapi
from fastapi.responses import JSONResponse

from steadychat.server.api.shapes import Limit, Paged, View
from steadychat.server.previews import PreviewedHit, previewed
from steadychat.server.visit import Visit
from steadychat.store.search.hits import Search
from steadychat.store.search.query import MAX_QUERY_CHARACTERS, Query

router = fastapi.APIRouter()


class Found(Paged[PreviewedHit]):
    total: int
    total_is_exact: bool


@router.get("/search", response_model=Found)
def find(
    visit: Visit,
    q: Annotated[str, fastapi.Query(max_length=MAX_QUERY_CHARACTERS)],
    session_id: str | None = None,
    limit: Limit = 20,
    before: str | None = None,
    order: Literal["newest", "oldest"] = "newest",
    view: View = None,
) -> object:
    """Messages that hold every word and quoted phrase of `q`. The exact phrase comes first."""
    query = Query(q)
    with ExitStack() as stack:
        within = None if session_id is None else stack.enter_context(visit.reading(session_id))
        connection = (
            within.connection if within else stack.enter_context(visit.services.store.snapshot())
        )
        search = Search(connection, visit.user, query, within)
        hits = search.page(limit, before, oldest_first=order == "oldest")
        total, is_exact = search.count
    items = [previewed(hit, query) for hit in hits.items]
    found = Found(items=items, next_cursor=hits.next_cursor, total=total, total_is_exact=is_exact)
    if view:
        rows = visit.markup.fragments.hits(found, q, session_id is None, before is None)
        return JSONResponse({"markup": {"rows": rows}, "total": total, "total_is_exact": is_exact})
    return found
