"""Files in the database: uploads, and what replies and imports bring.

A file is written, read and deleted a few chunks at a time, so its size decides neither the memory
that is used nor how long another writer waits. It never changes once it is stored.
"""

import hashlib
import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import IO

import sqlalchemy as sa

from steadychat import documents
from steadychat.core.uploads import MAX_BYTES, MAX_MEGABYTES, MAX_PER_MESSAGE
from steadychat.model import ChatError, NotFound, TooLarge, Unavailable
from steadychat.parts import FilePart
from steadychat.store.database import Store
from steadychat.store.open_conversation import OpenConversation, clean, new_id
from steadychat.store.schema import IS_VISIBLE, conversations
from steadychat.store.schema.files import chunks, files, holdings, texts

TOO_LARGE = f"A file may have {MAX_MEGABYTES} MB at most."
MAX_NAME_CHARACTERS = 255
CHUNK_BYTES = 1 << 18
CHUNKS_AT_ONCE = 8
DELETE_FILES = 100
UNSENT_FOR = timedelta(days=7)
GONE = "There is no such file. One that is not sent is kept for a week."


@dataclass(frozen=True, slots=True)
class StoredFile:
    id: str
    name: str
    media_type: str
    size: int
    sha256: str
    width: int | None
    """With `height`, the size at which a browser shows it. None unless it is an image."""
    height: int | None
    characters: int | None
    """The length of its `text`, or None if it has none."""
    problem: str | None
    """Why what looks like a document or an image cannot be read as one."""

    @property
    def part(self) -> FilePart:
        return FilePart(self.id, self.name, self.media_type, self.size, self.width, self.height)


_STORED = sa.select(*(files.c[field.name] for field in fields(StoredFile)))
_IS_HELD = sa.exists().where(holdings.c.file == files.c.pk)


def add(
    store: Store,
    session_id: str,
    name: str,
    data: bytes | IO[bytes],
    media_type: str | None = None,
    *,
    sent: bool = True,
    with_text: bool = True,
) -> StoredFile:
    """Stores bytes or a seekable stream, in transactions of its own. The caller checks the owner.

    A file that is not `sent` is swept up unless a message claims it. One that is, and that the
    conversation already has under this name, is not stored twice.
    """
    source = io.BytesIO(data) if isinstance(data, bytes) else data
    size, sha256 = _measure(source)
    name = " ".join(clean(name).split())[-MAX_NAME_CHARACTERS:] or "file"
    if sent and (same := _already_sent(store, session_id, name, sha256)):
        return same
    found = documents.examine(source, name, media_type, with_text)
    text = found.text and clean(found.text)
    file = StoredFile(
        id=new_id(),
        name=name,
        media_type=found.media_type,
        size=size,
        sha256=sha256,
        width=found.width,
        height=found.height,
        characters=None if text is None else len(text),
        problem=found.problem,
    )
    try:
        _write(store, session_id, file, source, text, sent)
    except BaseException:
        with suppress(Unavailable, sa.exc.OperationalError):  # Then `sweep` will delete it.
            release(store, holdings.c.file == _key(file.id))
        raise
    return file


def claim(conversation: OpenConversation, ids: Sequence[str]) -> list[StoredFile]:
    """Keeps uploads for a message that this transaction writes. Several may claim one file."""
    ids = list(dict.fromkeys(map(clean, ids)))
    if len(ids) > MAX_PER_MESSAGE:
        raise ChatError(f"A message may have {MAX_PER_MESSAGE} files at most.")
    for file_id in ids:
        held = (holdings.c.conversation == conversation.row.pk) & (holdings.c.file == _key(file_id))
        keep = sa.update(holdings).where(held).values(unsent_since=None)
        if not conversation.connection.execute(keep).rowcount:
            raise NotFound(GONE)
    return [get(conversation.connection, file_id) for file_id in ids]


def share(source_pk: int, fork: OpenConversation, ids: Sequence[str]) -> None:
    """Lets a fork hold files of its original, under the same ids. No bytes are copied."""
    ours = holdings.alias()
    shared = sa.exists().where(ours.c.conversation == fork.row.pk, ours.c.file == holdings.c.file)
    for file_id in ids:
        theirs = (holdings.c.conversation == source_pk) & (holdings.c.file == _key(file_id))
        # The lock makes a deletion of the original wait, and then see that the fork holds it.
        held = sa.select(holdings.c.file).where(theirs, ~shared).with_for_update(of=holdings)
        if pk := fork.connection.scalar(held):
            fork.connection.execute(sa.insert(holdings).values(conversation=fork.row.pk, file=pk))


def get(connection: sa.Connection, file_id: str, owner: str | None = None) -> StoredFile:
    """Give the `owner` whenever the id comes from a request."""
    query = _STORED.where(files.c.id == clean(file_id))
    if owner is not None:
        theirs = (conversations.c.pk == holdings.c.conversation) & (conversations.c.owner == owner)
        query = query.where(_IS_HELD.where(theirs, IS_VISIBLE))
    row = connection.execute(query).first()
    if row is None:
        raise NotFound(GONE)
    return StoredFile(*row)


def text(connection: sa.Connection, file_id: str, limit: int | None = None) -> str | None:
    """A document's text, or its first `limit` characters. None for any other file."""
    column = texts.c.text if limit is None else sa.func.substr(texts.c.text, 1, limit)
    found: str | None = connection.scalar(sa.select(column).where(texts.c.file == _key(file_id)))
    return found


def read(store: Store, file: StoredFile) -> Iterator[bytes]:
    """The bytes, a chunk at a time. No transaction is open between two chunks."""
    for offset in range(0, file.size, CHUNK_BYTES):
        chunk = (chunks.c.file == _key(file.id)) & (chunks.c.number == offset // CHUNK_BYTES)
        with store.snapshot() as connection:
            data = connection.scalar(sa.select(chunks.c.data).where(chunk))
        if data is None:
            raise NotFound(GONE)
        yield data


def remove_unsent(store: Store, owner: str, file_id: str) -> None:
    """Deletes an upload, unless a message has it."""
    with store.snapshot() as connection:
        get(connection, file_id, owner)
    release(store, (holdings.c.file == _key(file_id)) & holdings.c.unsent_since.is_not(None))


def release(
    store: Store, which: sa.ColumnElement[bool], stop: threading.Event | None = None
) -> None:
    """Ends `which` holdings, and deletes each file that no other conversation holds."""
    with store.snapshot() as connection:
        keys = connection.scalars(sa.select(holdings.c.file).where(which)).all()
    if keys:
        with store.background_transaction() as connection:
            connection.execute(sa.delete(holdings).where(which))
        _delete_unheld(store, keys, stop)


def sweep(store: Store, stop: threading.Event | None = None) -> None:
    """Deletes uploads that were never sent, and what a process that died was deleting."""
    release(store, holdings.c.unsent_since < datetime.now(UTC) - UNSENT_FOR, stop)
    with store.snapshot() as connection:
        keys = connection.scalars(sa.select(files.c.pk).where(~_IS_HELD)).all()
    _delete_unheld(store, keys, stop)


def _key(file_id: str) -> sa.ScalarSelect[int]:
    return sa.select(files.c.pk).where(files.c.id == clean(file_id)).scalar_subquery()


def _measure(source: IO[bytes]) -> tuple[int, str]:
    size, digest = 0, hashlib.sha256()
    source.seek(0)
    while chunk := source.read(CHUNK_BYTES):
        size += len(chunk)
        if size > MAX_BYTES:
            raise TooLarge(TOO_LARGE)
        digest.update(chunk)
    source.seek(0)
    return size, digest.hexdigest()


def _already_sent(store: Store, session_id: str, name: str, sha256: str) -> StoredFile | None:
    held = files.join(holdings).join(conversations)
    query = _STORED.select_from(held).where(conversations.c.id == session_id)
    same = (files.c.sha256 == sha256) & (files.c.name == name) & holdings.c.unsent_since.is_(None)
    with store.snapshot() as connection:
        row = connection.execute(query.where(same)).first()
    return StoredFile(*row) if row else None


def _write(
    store: Store, session_id: str, file: StoredFile, source: IO[bytes], text: str | None, sent: bool
) -> None:
    """Until its last chunk the file counts as unsent, so a crash leaves it to `sweep`."""
    holder = sa.select(conversations.c.pk).where(conversations.c.id == session_id)
    count = -(-file.size // CHUNK_BYTES)
    source.seek(0)
    for first in range(0, count or 1, CHUNKS_AT_ONCE):
        batch = {n: source.read(CHUNK_BYTES) for n in range(count)[first : first + CHUNKS_AT_ONCE]}
        is_last = first + CHUNKS_AT_ONCE >= count
        unsent_since = None if sent and is_last else datetime.now(UTC)
        with store.transaction(in_background=not is_last) as connection:
            if first == 0 and (held_by := connection.scalar(holder.with_for_update())):
                pk = connection.scalar(sa.insert(files).values(asdict(file)).returning(files.c.pk))
                connection.execute(sa.insert(holdings).values(conversation=held_by, file=pk))
            renew = sa.update(holdings).where(holdings.c.file == _key(file.id))
            if not connection.execute(renew.values(unsent_since=unsent_since)).rowcount:
                raise NotFound("There is no such conversation.")
            if batch:
                rows = [{"file": pk, "number": n, "data": data} for n, data in batch.items()]
                connection.execute(sa.insert(chunks), rows)
            if is_last and text is not None:
                connection.execute(sa.insert(texts).values(file=pk, text=text))


def _delete_unheld(store: Store, keys: Sequence[int], stop: threading.Event | None) -> None:
    for first in range(0, len(keys), DELETE_FILES):
        unheld = files.c.pk.in_(keys[first : first + DELETE_FILES]) & ~_IS_HELD
        more = True
        while more and not (stop and stop.is_set()):
            with store.background_transaction() as connection:
                more = _delete_some(connection, unheld)


def _delete_some(connection: sa.Connection, which: sa.ColumnElement[bool]) -> bool:
    """Part of a large file, or many small ones. Returns whether any may be left."""
    sizes = sa.select(chunks.c.file, chunks.c.number, sa.func.length(chunks.c.data))
    theirs = chunks.c.file.in_(sa.select(files.c.pk).where(which))
    room, found = CHUNKS_AT_ONCE * CHUNK_BYTES, sizes.where(theirs).limit(DELETE_FILES)
    rows = connection.execute(found).all()
    for pk, number, size in rows:
        if (room := room - size) < 0:
            break
        connection.execute(sa.delete(chunks).where(chunks.c.file == pk, chunks.c.number == number))
    emptied = ~sa.exists().where(chunks.c.file == files.c.pk)
    connection.execute(sa.delete(files).where(which, emptied))
    return room < 0 or len(rows) == DELETE_FILES
