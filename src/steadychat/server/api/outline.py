"""Pages of the replies' headings."""

from fastapi import APIRouter

from steadychat.server.api.history import HistoryPage, history_page
from steadychat.server.api.shapes import Limit, View
from steadychat.server.markup import Rows, page_data
from steadychat.server.visit import Visit
from steadychat.store import outline

router = APIRouter()


@router.get("/outline", response_model=HistoryPage[outline.Entry])
def headings(
    visit: Visit,
    session_id: str,
    limit: Limit = 60,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
    view: View = None,
) -> object:
    """A page of the headings in the replies, oldest first: the latest, or those at one position."""
    with visit.reading(session_id) as conversation:
        page = outline.page(conversation, limit, before, after, around)
    if view:
        # Headings are not numbered here: see `core.outline`.
        data = page_data(
            page, [(entry.id, 0, entry.cursor, entry.position) for entry in page.items]
        )
        rows = {entry.id: str(visit.markup.fragments.heading(entry)) for entry in page.items}
        return Rows(data, rows).response()
    return history_page(session_id, page, page.items)
