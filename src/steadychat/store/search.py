"""Finding messages, newest first. The index proposes candidates and the text confirms them."""

from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.model import Listing, Role
from steadychat.store import cursors, terms
from steadychat.store.matching import Query
from steadychat.store.open_conversation import OpenConversation
from steadychat.store.schema import LIVE, bodies, conversations, messages, search

MAX_ROUNDS = 50
LEAD, TRAIL = 50, 110


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    session_id: str
    title: str
    role: Role
    turn: int
    preview: str
    match: tuple[int, int]
    """Where the match lies in `preview`."""


def find(
    connection: sa.Connection,
    owner: str,
    query: Query,
    limit: int,
    before: str | None = None,
    within: OpenConversation | None = None,
) -> Listing[Hit]:
    edge = 2**62 if before is None else cursors.decode(before, "search")
    if not query:
        return Listing([], None)
    scope = terms.conversation_term(within.row.pk) if within else terms.owner_term(owner)
    candidates = sa.select(search.c.rowid).where(_matches(connection, scope, query))
    candidates = candidates.order_by(search.c.rowid.desc())
    details = (
        sa.select(messages, bodies.c.content, conversations.c.title)
        .add_columns(
            conversations.c.id.label("session_id"), conversations.c.owner, conversations.c.hidden_at
        )
        .select_from(messages.join(bodies).join(conversations))
        .order_by(messages.c.pk.desc())
    )
    hits: list[Hit] = []
    for attempt in range(MAX_ROUNDS):
        wanted = (limit + 1) * min(2**attempt, 8)
        keys = connection.scalars(candidates.where(search.c.rowid < edge).limit(wanted)).all()
        for row in connection.execute(details.where(messages.c.pk.in_(keys))).all():
            if (
                row.cut == LIVE
                and row.hidden_at is None
                and row.owner == owner
                and (span := query.locate(row.content))
            ):
                if len(hits) == limit:
                    return Listing(hits, cursors.encode("search", row.pk + 1))
                preview = _preview(row.content, *span)
                hits.append(Hit(row.id, row.session_id, row.title, row.role, row.turn, *preview))
        if len(keys) < wanted:
            return Listing(hits, None)
        edge = keys[-1]
    return Listing(hits, cursors.encode("search", edge))


def _matches(connection: sa.Connection, scope: str, query: Query) -> sa.ColumnElement[bool]:
    """Terms hold only letters and digits, so quoting them needs no escapes."""
    whole, prefixes = [scope, *query.terms], [query.prefix] if query.prefix else []
    if connection.dialect.name == "sqlite":
        asked = " ".join([f'"{term}"' for term in whole] + [f'"{term}"*' for term in prefixes])
        return sa.literal_column(search.name).op("MATCH", is_comparison=True)(asked)
    asked = " & ".join([f"'{term}'" for term in whole] + [f"'{term}':*" for term in prefixes])
    return search.c.terms.bool_op("@@")(sa.text("CAST(:asked AS tsquery)").bindparams(asked=asked))


def _preview(text: str, start: int, end: int) -> tuple[str, tuple[int, int]]:
    first, last = max(0, start - LEAD), end + TRAIL
    if first and (space := text.find(" ", first, start)) >= 0:
        first = space + 1
    lead = "…" if first else ""
    snippet = lead + text[first:last].replace("\n", " ") + ("…" if last < len(text) else "")
    return snippet, (start - first + len(lead), end - first + len(lead))
