"""Our own JSON, written and read. `messages` is the conversation as it stands, in OpenAI's shape;
`earlier` is what edits set aside. Numbers give the order in which they were all written."""

import heapq
import json
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import cast, get_args

from steadychat.model import NewMessage, Outcome, Role
from steadychat.store import Thread, archive
from steadychat.store.archive import Strand
from steadychat.store.thread import Row
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import BadConversation, Chat, key

FORMAT, VERSION = "steadychat", 1
ROLES, OUTCOMES = get_args(Role), get_args(Outcome)
encode = json.JSONEncoder(ensure_ascii=False).encode


def write(thread: Thread) -> Iterator[str]:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "id": thread.row.id,
        "source": thread.row.source_key,
        "title": thread.row.title,
        "created_at": thread.row.created_at.isoformat(),
        "updated_at": thread.row.updated_at.isoformat(),
    }
    yield encode(head).removesuffix("}")
    for name in ("messages", "earlier"):
        yield f',\n"{name}": ['
        for index, row in enumerate(archive.read(thread, live=name == "messages")):
            yield (",\n" if index else "\n") + encode(_entry(row))
        yield "\n]"
    yield "}\n"


def _entry(row: Row) -> dict[str, object]:
    entry = {"number": row.seq, "role": row.role, "content": row.content}
    entry |= {"status": row.status, "created_at": row.created_at.isoformat()}
    if row.reasoning:
        entry["reasoning"] = row.reasoning
    if row.reason is not None:
        entry["reason"] = row.reason
    return entry | {"parent": row.parent_seq, "cut": row.cut} if row.cut else entry


def read(record: Fields) -> Chat:
    return Chat(
        _items(record),
        key=record.text("source") or key(FORMAT, record.text("id")),
        title=record.text("title"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
        session_id=record.text("id"),
    )


def _items(record: Fields) -> Iterator[NewMessage | Strand]:
    if record.integer("version") != VERSION:
        raise BadConversation("a newer steadychat wrote it; upgrade to import it")
    numbers, live_tail, previous_cut = array("i", [0]), 0, 0
    lists = record.children("messages"), record.children("earlier")
    for entry in heapq.merge(*lists, key=lambda entry: entry.integer("number")):
        number, cut, place = entry.integer("number"), entry.integer("cut"), len(numbers)
        if not numbers[-1] < number < 2**31:
            raise BadConversation(f"the message after number {numbers[-1]} is misnumbered")
        if cut:
            parent = bisect_left(numbers, entry.integer("parent"))
            if parent == place or numbers[parent] != entry.integer("parent"):
                raise BadConversation(f"the parent of message {number} is missing")
            if cut != previous_cut or parent != place - 1:
                yield Strand(place, parent, "opens_cut" if cut == number else "continues_cut")
        else:
            if previous_cut:
                yield Strand(place, live_tail, "live")
            live_tail = place
        numbers.append(number)
        previous_cut = cut
        yield _message(entry)


def _message(entry: Fields) -> NewMessage:
    role, status = entry.text("role"), entry.text("status")
    if role not in ROLES or status not in OUTCOMES:
        raise BadConversation(f"message {entry.text('number')} has an unknown role or status")
    return NewMessage(
        cast(Role, role),
        entry.text("content"),
        entry.text("reasoning"),
        cast(Outcome, status),
        entry.text("reason") or None,
        entry.time("created_at"),
    )
