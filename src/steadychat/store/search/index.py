"""The search index: each message's words, in order, so that it alone decides what matches.

SQLite keeps them in FTS5. PostgreSQL's tsvector forgets positions past 16,383, so there a GIN
index on the distinct words narrows the search, and the words as text confirm a phrase.

Whatever is written here also goes into the index of passages that recall uses.
"""

import hashlib
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from steadychat.images import without_image_data
from steadychat.store.recall import index as passage_index
from steadychat.store.schema.files import files, texts
from steadychat.store.search import words
from steadychat.store.search.query import Phrase

MAX_TERM = 40  # Of a word in a tsvector, which refuses very long ones.
MAX_TSVECTOR_BYTES = 900_000

table = sa.table("steadychat_search", sa.column("rowid"), sa.column("words"), sa.column("terms"))

_CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE steadychat_search
           USING fts5(words, columnsize=0, tokenize="ascii tokenchars '_'")""",
        """CREATE TRIGGER steadychat_search_follows_messages AFTER DELETE ON steadychat_messages
           BEGIN DELETE FROM steadychat_search WHERE rowid = old.pk; END""",
    ],
    "postgresql": [
        """CREATE TABLE steadychat_search (
             rowid bigint PRIMARY KEY REFERENCES steadychat_messages (pk) ON DELETE CASCADE,
             terms tsvector NOT NULL,
             words text NOT NULL)""",
        "CREATE INDEX steadychat_search_by_term ON steadychat_search USING gin (terms)",
    ],
}


def create(connection: sa.Connection) -> None:
    for statement in _CREATE[connection.dialect.name]:
        connection.exec_driver_sql(statement)
    passage_index.create(connection)


# No text yields a word like these two, so they let the index itself narrow a search.
def conversation_scope(pk: int) -> str:
    return f"_c{pk}"


def owner_scope(owner: str) -> str:
    return f"_o{hashlib.sha256(owner.encode()).hexdigest()[:12]}"


def add(
    connection: sa.Connection, owner: str, conversation_pk: int, contents: Iterable[tuple[int, str]]
) -> None:
    """Indexes messages of one conversation, given as their pk and their text."""
    scopes = [conversation_scope(conversation_pk), owner_scope(owner)]
    readable = [(pk, without_image_data(text)) for pk, text in contents]
    passages = (
        e for pk, text in readable for e in passage_index.entries(conversation_pk, pk, text)
    )
    passage_index.add(connection, passages)
    entries = ((pk, scopes + words.of_message(text)) for pk, text in readable)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search (rowid, words) VALUES (?, ?)",
            [(pk, " ".join(entry)) for pk, entry in entries],
        )
    else:
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search"
            " VALUES (%s, array_to_tsvector(string_to_array(%s, ' ')), %s)",
            [(pk, _distinct_terms(entry), f" {' '.join(entry)} ") for pk, entry in entries],
        )


def replace(
    connection: sa.Connection, owner: str, conversation_pk: int, message_pk: int, content: str
) -> None:
    """For a message whose text has changed."""
    connection.execute(sa.delete(table).where(table.c.rowid == message_pk))
    passage_index.remove_text(connection, message_pk)
    add(connection, owner, conversation_pk, [(message_pk, content)])


def add_files(
    connection: sa.Connection, conversation_pk: int, message_pk: int, file_ids: Sequence[str]
) -> None:
    """Lets recall find the text of a message's files."""
    for source, file_id in enumerate(file_ids[: passage_index.MAX_ATTACHMENTS], 1):
        query = sa.select(texts.c.text).join(files).where(files.c.id == file_id)
        if text := connection.scalar(query):
            entries = passage_index.entries(conversation_pk, message_pk, text, source, file_id)
            passage_index.add(connection, entries)


def holds(
    dialect: sa.Dialect, scope: str, phrases: Sequence[Phrase], but_not: Phrase | None = None
) -> sa.ColumnElement[bool]:
    """The condition on `table`. A word holds no ASCII punctuation, so quoting needs no escapes."""
    if dialect.name == "sqlite":
        asked = " AND ".join([f'"{scope}"', *map(_fts5, phrases)])
        asked = f"({asked}) NOT {_fts5(but_not)}" if but_not else asked
        return sa.literal_column(table.name).op("MATCH", is_comparison=True)(asked)
    asked = " & ".join([f"'{scope}'", *map(_tsquery, phrases)])
    narrowed = table.c.terms.bool_op("@@")(sa.text("CAST(:q AS tsquery)").bindparams(q=asked))
    confirmed = [_in_words(phrase) for phrase in phrases if not _is_one_term(phrase)]
    return sa.and_(narrowed, *confirmed, *([~_in_words(but_not)] if but_not else []))


def _fts5(phrase: Phrase) -> str:
    ending = "*" if phrase.is_prefix else ""
    return "(" + " OR ".join(f'"{" ".join(each)}"{ending}' for each in phrase.spellings) + ")"


def _tsquery(phrase: Phrase) -> str:
    ending = ":*" if phrase.is_prefix else ""
    spellings = (" & ".join(f"'{word[:MAX_TERM]}'" for word in each) for each in phrase.spellings)
    return "(" + " | ".join(spelling + ending for spelling in spellings) + ")"


def _in_words(phrase: Phrase) -> sa.ColumnElement[bool]:
    ending = "" if phrase.is_prefix else " "
    runs = (f" {' '.join(each)}{ending}" for each in phrase.spellings)
    return sa.or_(*(sa.func.strpos(table.c.words, run) > 0 for run in runs))


def _is_one_term(phrase: Phrase) -> bool:
    return all(len(each) == 1 and len(each[0]) < MAX_TERM for each in phrase.spellings)


def _distinct_terms(entry: list[str]) -> str:
    terms = " ".join(word[:MAX_TERM] for word in dict.fromkeys(entry))
    return terms.encode()[:MAX_TSVECTOR_BYTES].decode(errors="ignore").strip()
