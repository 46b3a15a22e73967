"""A search hit as it is listed: a line of plain text around its best match."""

from dataclasses import dataclass

from steadychat.images import without_image_data
from steadychat.model import Role
from steadychat.render import plain_text
from steadychat.store.folding import Span
from steadychat.store.search.hits import Hit
from steadychat.store.search.query import Query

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
