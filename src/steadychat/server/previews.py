"""Search hits as they are listed: each a line of plain text around its best match."""

from contextlib import ExitStack
from dataclasses import dataclass

from steadychat.images import without_image_data
from steadychat.model import ChatError, Role
from steadychat.render import plain_text
from steadychat.store import Store
from steadychat.store.folding import Span
from steadychat.store.search.hits import Hit, Search
from steadychat.store.search.query import MAX_QUERY_CHARACTERS, Query

LEAD, TRAIL = 50, 110
RENDERED_CHARACTERS = 2000
"""On each side of the match, so that a preview of a long message costs no more."""


@dataclass(frozen=True, slots=True)
class PreviewedHit:
    id: str
    session_id: str
    title: str
    role: Role
    turn: int
    preview: str
    match: Span
    """Where the best match lies in `preview`."""
    matches: int
    """How many the message has."""


@dataclass(frozen=True, slots=True)
class Found:
    items: list[PreviewedHit]
    next_cursor: str | None
    total: int
    """How many messages match."""
    total_is_exact: bool
    """False if there are more than `total`, where counting stopped."""


def search(
    store: Store,
    user: str,
    q: str,
    session_id: str | None = None,
    limit: int = 20,
    before: str | None = None,
    oldest_first: bool = False,
) -> Found:
    """A page of the hits in one conversation, or in all of the user's."""
    if len(q) > MAX_QUERY_CHARACTERS:
        raise ChatError(f"A query may have {MAX_QUERY_CHARACTERS} characters at most.")
    query = Query(q)
    with ExitStack() as stack:
        within = (
            None if session_id is None else stack.enter_context(store.reading(user, session_id))
        )
        connection = within.connection if within else stack.enter_context(store.snapshot())
        asked = Search(connection, user, query, within)
        hits, count = asked.page(limit, before, oldest_first=oldest_first), asked.count
    return Found([previewed(hit, query) for hit in hits.items], hits.next_cursor, *count)


def previewed(hit: Hit, query: Query) -> PreviewedHit:
    source = without_image_data(hit.content)
    in_source = query.matches(source)
    text, best = source, in_source.best or (0, 0)
    if hit.role == "assistant":  # A question is shown as it was typed.
        plain = plain_text(_from_its_paragraph(source, *best))
        # A match that only the source has, such as a link's address, is shown from the source.
        if in_plain := query.matches(plain).best:
            text, best = plain, in_plain
    preview, match = _excerpt(text, *best)
    return PreviewedHit(
        hit.id, hit.session_id, hit.title, hit.role, hit.turn, preview, match, len(in_source.spans)
    )


def _from_its_paragraph(source: str, start: int, end: int) -> str:
    first = max(0, start - RENDERED_CHARACTERS)
    first = max(first, source.rfind("\n\n", first, start))
    return source[first : end + RENDERED_CHARACTERS].lstrip()


def _excerpt(text: str, start: int, end: int) -> tuple[str, Span]:
    first, last = max(0, start - LEAD), end + TRAIL
    if first and (space := text.find(" ", first, start)) >= 0:
        first = space + 1
    lead = "…" if first else ""
    snippet = lead + text[first:last].replace("\n", " ") + ("…" if last < len(text) else "")
    return snippet, (start - first + len(lead), end - first + len(lead))
