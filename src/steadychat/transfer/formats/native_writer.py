"""Writes our own JSON. `native` describes it."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from steadychat.parts import FilePart, Part, plain
from steadychat.parts_json import to_json
from steadychat.store import OpenConversation, additions, archive
from steadychat.store.additions import Additions
from steadychat.store.open_conversation import Row
from steadychat.store.schema import IS_SET_ASIDE
from steadychat.transfer.formats.native import FORMAT, VERSION

encode = json.JSONEncoder(ensure_ascii=False, default=lambda time: time.isoformat()).encode


def write(conversation: OpenConversation) -> Iterator[str]:
    about, memory = conversation.row, additions.read_memory(conversation)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "id": about.id,
        "source": about.source_key,
        "title": about.title,
        "created_at": about.created_at,
        "updated_at": about.updated_at,
        "revision": about.revision,
        "notes": memory.notes,
    }
    if memory.summary and memory.summarised:
        head["summary"] = {"text": memory.summary, "messages": memory.summarised}
    added_to, file_ids = additions.reader(conversation), dict[str, None]()

    def entry(row: Row, parts: tuple[Part, ...]) -> list[str]:
        file_ids.update((part.id, None) for part in parts if isinstance(part, FilePart))
        return [encode(_entry(row, parts, added_to(row)))]

    def file(file_id: str) -> Iterator[str]:
        chunks = ([f'"{b64encode(c).decode()}"'] for c in archive.file(conversation, file_id))
        yield f'{{"id": {encode(file_id)}'
        yield from _member("base64", chunks)
        yield "}"

    yield encode(head).removesuffix("}")
    lists = {"messages": conversation.live, "earlier": conversation.all & IS_SET_ASIDE}
    for name, which in lists.items():
        yield from _member(name, (entry(*found) for found in archive.read(conversation, which)))
    yield from _member("files", map(file, file_ids))
    yield "}\n"


def _member(name: str, items: Iterable[Iterable[str]]) -> Iterator[str]:
    """An array, with a line for each item."""
    yield f',\n"{name}": ['
    for index, item in enumerate(items):
        yield ",\n" if index else "\n"
        yield from item
    yield "\n]"


def _entry(row: Row, parts: tuple[Part, ...], added: Additions) -> dict[str, object]:
    entry = {"number": row.seq, "role": row.role, "content": row.content}
    entry |= {"status": row.status, "created_at": row.created_at}
    optional = {
        "reasoning": row.reasoning,
        "reason": row.reason,
        "model": row.model,
        "parts": parts != plain(row.content, row.reasoning) and list(map(to_json, parts)),
        "left_out": added.amended.left_out,
        "rating": added.amended.rating,
        "comment": added.amended.comment,
        "former_texts": list(map(asdict, added.amended.former)),
        "pins": [{"text": text, "at": at} for text, at in added.pins],
    }
    entry |= {name: value for name, value in optional.items() if value}
    return entry | {"parent": row.parent_seq, "cut": row.cut} if row.cut else entry
