"""Our own JSON, written and read. `messages` is the conversation as it stands, in OpenAI's shape;
`earlier` is what edits set aside. Numbers give the order in which they were all written."""

import heapq
import json
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import cast, get_args

from steadychat.model import Outcome, Role
from steadychat.store import OpenConversation, archive
from steadychat.store.merging import Origin, Strand
from steadychat.store.open_conversation import Row, clean
from steadychat.transfer.fields import ARRAYS, Fields
from steadychat.transfer.formats.chat import BadConversation, Chat, key
from steadychat.transfer.formats.entries import Entry, Thinking

FORMAT, VERSION = "steadychat", 1
MAX_REVISION = 2**30  # Leaves room to count on in a 32-bit column.
ROLES, OUTCOMES = get_args(Role), get_args(Outcome)
encode = json.JSONEncoder(ensure_ascii=False).encode


def write(conversation: OpenConversation) -> Iterator[str]:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "id": conversation.row.id,
        "source": conversation.row.source_key,
        "title": conversation.row.title,
        "created_at": conversation.row.created_at.isoformat(),
        "updated_at": conversation.row.updated_at.isoformat(),
        "revision": conversation.row.revision,
    }
    yield encode(head).removesuffix("}")
    for name in ("messages", "earlier"):
        yield f',\n"{name}": ['
        for index, row in enumerate(archive.read(conversation, live=name == "messages")):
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
    source = record.text("source")
    first_id = source.removeprefix(f"{FORMAT}:")  # A copy of a copy names where it began.
    revision = min(record.integer("revision"), MAX_REVISION) if "revision" in record else None
    return Chat(
        _items(record),
        key=source or key(FORMAT, record.text("id")),
        title=record.text("title"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
        origin=Origin(clean(record.text("id")), clean(first_id), revision),
    )


def _items(record: Fields) -> Iterator[Entry | Strand]:
    if record.integer("version") > VERSION:
        raise BadConversation("a newer steadychat wrote it; upgrade to import it")
    if record.text("version").removesuffix(".0") not in ("", str(VERSION)):
        raise BadConversation(f"its version is not valid; it should be {VERSION}")
    if not isinstance(record.raw.get("messages"), ARRAYS):
        raise BadConversation("its list of messages is missing")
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


def _message(entry: Fields) -> Entry:
    role, status = entry.text("role"), entry.text("status")
    if role not in ROLES or status not in OUTCOMES:
        raise BadConversation(f"message {entry.text('number')} has an unknown role or status")
    return Entry(
        cast(Role, role),
        [entry.text("content"), Thinking(entry.text("reasoning"))],
        entry.time("created_at"),
        cast(Outcome, status),
        entry.text("reason") or None,
    )
