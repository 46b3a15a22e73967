"""A conversation as JSON, which imports back whole, or as Markdown, to read."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import Literal

from steadychat.store import OpenConversation, Store, archive
from steadychat.transfer.formats import native
from steadychat.transfer.markup import paragraphs, plain, with_fences_closed

CHUNK_CHARACTERS = 2**18


def export(
    store: Store, owner: str, session_id: str, format: Literal["json", "markdown"]
) -> Iterator[str]:
    def chunks() -> Iterator[str]:
        # Through a scratch file, so that a slow download holds no database connection.
        with TemporaryFile("w+", encoding="utf-8", newline="") as scratch:
            with store.reading(owner, session_id) as conversation:
                scratch.writelines(
                    native.write(conversation) if format == "json" else _markdown(conversation)
                )
            scratch.seek(0)
            yield from iter(partial(scratch.read, CHUNK_CHARACTERS), "")

    with store.reading(owner, session_id):  # Raises NotFound now, before a response has begun.
        return chunks()


def _markdown(conversation: OpenConversation) -> Iterator[str]:
    yield f"# {plain(conversation.row.title) or 'Untitled'}\n"
    for row in archive.read(conversation, live=True):
        heading = f"## {row.role.title()} · {row.created_at:%Y-%m-%d %H:%M} UTC"
        thoughts = "\n".join(f"> {line}" for line in row.reasoning.splitlines())
        outcome = ": ".join(filter(None, [row.status.title(), row.reason]))
        text = paragraphs(
            heading,
            thoughts and f"> **Reasoning**\n>\n{thoughts}",
            with_fences_closed(row.content),
            "" if row.status == "complete" else f"*({plain(outcome)})*",
        )
        yield f"\n{text}\n"
