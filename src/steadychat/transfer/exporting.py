"""A conversation as JSON, which imports back whole, as Markdown to read, or as a manuscript."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Literal

from steadychat.model import ChatError
from steadychat.store import OpenConversation, Store
from steadychat.transfer import manuscript, markdown
from steadychat.transfer.formats import native_writer
from steadychat.transfer.manuscript import WHOLE, Range

CHUNK_BYTES = 2**18
Format = Literal["json", "markdown", "manuscript", "word"]


def export(
    store: Store, owner: str, session_id: str, format: Format, questions: Range = WHOLE
) -> Iterator[bytes]:
    def write(conversation: OpenConversation, file: IO[bytes]) -> None:
        if format == "word":
            from steadychat.transfer import word  # Its libraries are slow to load.

            texts = manuscript.texts(conversation, questions)
            word.write(file, manuscript.title(conversation), texts)
        elif format == "manuscript":
            write_text(file, manuscript.markdown(conversation, questions))
        else:
            writer = native_writer.write if format == "json" else markdown.write
            write_text(file, writer(conversation))

    questions.check()
    if questions != WHOLE and format in ("json", "markdown"):
        raise ChatError("Only a manuscript, as Markdown or Word, can be exported in part.")
    return spooled(store, owner, session_id, write)


def spooled(
    store: Store, owner: str, session_id: str, write: Callable[[OpenConversation, IO[bytes]], None]
) -> Iterator[bytes]:
    """What `write` writes, through a scratch file, so that a slow download holds no connection."""

    def chunks() -> Iterator[bytes]:
        with TemporaryFile() as scratch:
            with store.reading(owner, session_id) as conversation:
                write(conversation, scratch)
            scratch.seek(0)
            yield from iter(partial(scratch.read, CHUNK_BYTES), b"")

    with store.reading(owner, session_id):  # Raises NotFound now, before a response has begun.
        return chunks()


def write_text(file: IO[bytes], pieces: Iterable[str]) -> None:
    file.writelines(piece.encode() for piece in pieces)
