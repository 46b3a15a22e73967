"""The index of passages: runs of a few sentences, from a message or one of its attachments.

It holds a passage's terms and where its text lies. Each term starts with the conversation's key,
so a look-up costs nothing for other conversations. SQLite keeps them in FTS5, PostgreSQL in GIN.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.store.recall import headings, names, terms

PASSAGE_BYTES = 450
# A passage's key is its message's pk, its source (0, or an attachment's number) and its number.
SOURCE_BITS, NUMBER_BITS = 6, 18
MESSAGE_SHIFT = SOURCE_BITS + NUMBER_BITS
MAX_ATTACHMENTS = 2**SOURCE_BITS - 1
MIN_SAMPLE = 700


class Entry(NamedTuple):
    rowid: int
    message: int
    file: str | None
    siblings: int
    """How many passages its text has."""
    start: int
    stop: int
    terms: str


table = sa.table("steadychat_search_passages", *map(sa.column, Entry._fields))

_CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE steadychat_search_passages USING fts5(
             message UNINDEXED, file UNINDEXED, siblings UNINDEXED, start UNINDEXED, stop UNINDEXED,
             terms, columnsize=0, detail=none, tokenize=ascii)""",
        f"""CREATE TRIGGER steadychat_passages_follow_messages AFTER DELETE ON steadychat_messages
           BEGIN DELETE FROM steadychat_search_passages
             WHERE rowid >= old.pk << {MESSAGE_SHIFT} AND rowid < (old.pk + 1) << {MESSAGE_SHIFT};
           END""",
    ],
    "postgresql": [
        """CREATE TABLE steadychat_search_passages (
             rowid bigint PRIMARY KEY,
             message bigint NOT NULL REFERENCES steadychat_messages (pk) ON DELETE CASCADE,
             file text,
             siblings integer NOT NULL,
             start integer NOT NULL,
             stop integer NOT NULL,
             terms bigint[] NOT NULL)""",
        "CREATE INDEX steadychat_passages_by_message ON steadychat_search_passages (message)",
        # Every look-up reads the whole pending list, so it is kept short (in kB).
        """CREATE INDEX steadychat_passages_by_term ON steadychat_search_passages
           USING gin (terms) WITH (gin_pending_list_limit = 512)""",
    ],
}
_HOLDING = {
    "sqlite": """SELECT (SELECT group_concat(rowid) FROM (
                   SELECT rowid FROM steadychat_search_passages
                   WHERE steadychat_search_passages MATCH asked.value LIMIT :most))
                 FROM json_each(:asked) AS asked ORDER BY asked.key""",
    "postgresql": """SELECT (SELECT string_agg(CAST(rowid AS text), ',') FROM (
                       SELECT rowid FROM steadychat_search_passages
                       WHERE terms @> CAST(string_to_array(asked.value, ' ') AS bigint[])
                       LIMIT :most) AS found)
                     FROM json_array_elements_text(CAST(:asked AS json))
                     WITH ORDINALITY AS asked (value, key) ORDER BY asked.key""",
}
# The LIMIT tempts PostgreSQL to read every passage, and a large table to compile the query. GIN
# gathers all of a term's passages before the LIMIT applies, unless it is told to take a sample.
_PLAN = sa.text(
    "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),"
    " set_config('gin_fuzzy_search_limit', :sample, true)"
)
_READ = {
    "sqlite": """SELECT p.rowid, message, file, siblings, start, stop, terms
                 FROM json_each(:keys) AS wanted
                 CROSS JOIN steadychat_search_passages AS p ON p.rowid = wanted.value""",
    "postgresql": """SELECT rowid, message, file, siblings, start, stop, CAST(terms AS text)
                     FROM steadychat_search_passages
                     WHERE rowid = ANY(CAST(translate(:keys, '[]', '{}') AS bigint[]))""",
}


def create(connection: sa.Connection) -> None:
    for statement in _CREATE[connection.dialect.name]:
        connection.exec_driver_sql(statement)


def first_key(message_pk: int, source: int = 0) -> int:
    return message_pk << MESSAGE_SHIFT | source << NUMBER_BITS


def entries(
    conversation_pk: int, message_pk: int, text: str, source: int = 0, file: str | None = None
) -> Iterator[Entry]:
    spans, key = _spans(text), first_key(message_pk, source)
    above, named = headings.over(text, spans), "" if file else names.of_message(text)
    for number, (start, stop) in enumerate(spans):
        own = terms.of_text(text[start:stop]) + above[number] + named
        held = own.replace(" ", f" {conversation_pk}")
        yield Entry(key + number, message_pk, file, len(spans), start, stop, held)


def add(connection: sa.Connection, new: Iterable[Entry]) -> None:
    if not (rows := list(new)):
        return
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search_passages"
            " (rowid, message, file, siblings, start, stop, terms) VALUES (?, ?, ?, ?, ?, ?, ?)",
            rows,
        )
    else:
        records = [e._asdict() | {"terms": f"{{{e.terms[1:].replace(' ', ',')}}}"} for e in rows]
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search_passages"
            " SELECT * FROM json_populate_recordset(NULL::steadychat_search_passages, %s)",
            (json.dumps(records),),
        )


def remove_text(connection: sa.Connection, message_pk: int) -> None:
    """The passages of a message's own text. Those of its attachments stay."""
    own = table.c.rowid.between(_key(first_key(message_pk)), _key(first_key(message_pk, 1) - 1))
    connection.execute(sa.delete(table).where(own))


def holding(
    connection: sa.Connection,
    conversation_pk: int,
    groups: Sequence[Iterable[str]],
    most: int,
    *,
    sampled: bool = True,
) -> list[list[int]]:
    """For each group of terms, the keys of up to `most` passages that hold all of them.

    Where there are more, `sampled` lets PostgreSQL pick them by chance, which is faster.
    """
    asked = [" ".join(f"{conversation_pk}{term}" for term in group) for group in groups]
    if connection.dialect.name == "postgresql":
        # The sample's size is only a guess, and it must never fall short of `most`.
        sample = max(3 * most, MIN_SAMPLE) if sampled else 0
        connection.execute(_PLAN, {"sample": str(sample)})
    query = sa.text(_HOLDING[connection.dialect.name])
    found = connection.scalars(query, {"asked": json.dumps(asked), "most": most})
    return [json.loads(f"[{keys or ''}]") for keys in found]


def read(connection: sa.Connection, keys: Collection[int]) -> dict[int, Entry]:
    query = sa.text(_READ[connection.dialect.name])
    rows = connection.execute(query, {"keys": json.dumps(list(keys))}).all()
    return {row[0]: Entry(*row) for row in rows}


def _key(key: int) -> sa.ColumnElement[int]:
    return sa.literal(key, sa.BigInteger)


def _spans(text: str) -> list[tuple[int, int]]:
    if not text.strip():
        return []
    if (size := len(text.encode())) <= PASSAGE_BYTES:
        return [(0, len(text))]
    width = PASSAGE_BYTES * len(text) // size
    return [passage.span() for passage in _passage(width // 10 * 10).finditer(text)]


@cache
def _passage(width: int) -> re.Pattern[str]:
    """Ends with the text, a line, a sentence or a word, whichever comes first in that list."""
    body = f".{{{width // 3},{width}}}"
    endings = ["\n", r"""(?:[.!?]["'”’»)*_]{0,3}\s|[。！？।؟][”」』]?)""", r"\s", ""]
    return re.compile(
        "|".join([rf".{{1,{width * 4 // 3}}}+\Z", *(body + e for e in endings)]), re.S
    )
