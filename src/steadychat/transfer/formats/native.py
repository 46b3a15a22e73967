"""Our own JSON. `messages` is the conversation as it stands, in OpenAI's shape, and `earlier` is
what edits set aside. Numbers give the order in which they were all written. Version 2 only adds
fields to version 1, so one reader serves both."""

import heapq
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import cast, get_args

from steadychat.model import Outcome, Role
from steadychat.parts import (
    FilePart,
    Part,
    PartError,
    ReasoningPart,
    TextPart,
    ToolPart,
    content_of,
    plain,
)
from steadychat.parts_json import from_json
from steadychat.store import notes
from steadychat.store.additions import Additions, Memory
from steadychat.store.amendments import Amended, FormerText, Rating
from steadychat.store.matching import Origin, Strand
from steadychat.store.open_conversation import clean
from steadychat.transfer.fields import ARRAYS, BadConversation, Fields
from steadychat.transfer.formats.chat import NEVER, ExportedChat, key
from steadychat.transfer.formats.entries import Attachment, Content, Entry

FORMAT, VERSION = "steadychat", 2
MAX_REVISION = 2**30  # Leaves room to count on in a 32-bit column.
ROLES, OUTCOMES, RATINGS = get_args(Role), get_args(Outcome), get_args(Rating)
ADDITIONS = ("left_out", "rating", "comment", "former_texts", "pins")


def read(record: Fields) -> ExportedChat:
    source = record.text("source")
    first_id = source.removeprefix(f"{FORMAT}:")  # A copy of a copy names where it began.
    revision = min(record.integer("revision"), MAX_REVISION) if "revision" in record else None
    summary = record.child("summary")
    return ExportedChat(
        _items(record),
        key=source or key(FORMAT, record.text("id")),
        title=record.text("title"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
        origin=Origin(clean(record.text("id")), clean(first_id), revision),
        memory=Memory(record.text("notes"), summary.text("text"), summary.integer("messages")),
    )


def _items(record: Fields) -> Iterator[Entry | Strand]:
    if record.integer("version") > VERSION:
        raise BadConversation("a newer steadychat wrote it; upgrade to import it")
    if record.text("version").removesuffix(".0") not in ("", "1", "2"):
        raise BadConversation("its version is not valid; it should be 1 or 2")
    if not isinstance(record.raw.get("messages"), ARRAYS):
        raise BadConversation("its list of messages is missing")
    if len(record.text("notes")) > notes.MAX_CHARACTERS:
        raise BadConversation(f"its notes are longer than {notes.MAX_CHARACTERS:,} characters")
    numbers, live_tail, previous_cut = array("i", [0]), 0, 0
    files = record.by_name("files", lambda file: file.text("id"))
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
        yield _message(entry, files)


def _message(entry: Fields, files: Mapping[str, object]) -> Entry:
    role, status = entry.text("role"), entry.text("status")
    if role not in ROLES or status not in OUTCOMES:
        raise BadConversation(f"message {entry.text('number')} has an unknown role or status")
    content = clean(entry.text("content"))
    return Entry(
        cast(Role, role),
        [_content(part, files) for part in _parts(entry, content)],
        entry.time("created_at"),
        cast(Outcome, status),
        entry.text("reason") or None,
        [content],
        clean(entry.text("model")) or None,
        _additions(entry) if any(name in entry for name in ADDITIONS) else None,
    )


def _parts(entry: Fields, content: str) -> tuple[Part, ...]:
    if not isinstance(written := entry.value("parts"), list):
        return plain(content, clean(entry.text("reasoning")))
    try:
        parts = tuple(map(from_json, written))
    except PartError as error:
        cause = str(error).removesuffix(".")
        raise BadConversation(f"message {entry.text('number')} is damaged: {cause}") from error
    # Either could have been edited by hand, and choosing one would lose the other unseen.
    if "content" in entry and content != clean(content_of(parts)):
        raise BadConversation(f"the content and the parts of message {entry.text('number')} differ")
    return parts


def _content(part: Part, files: Mapping[str, object]) -> Content:
    match part:
        case TextPart(text) | ReasoningPart(text):
            return replace(part, text=clean(text))
        case ToolPart():  # Its metadata would be handed to a responder, as if that had made it.
            return replace(part, abridged=False, metadata=None)
        case FilePart():  # Never by its id, which could be that of someone else's file.
            file = Fields(files.get(part.id))
            data = file.array("base64") if isinstance(file.raw.get("base64"), ARRAYS) else None
            return Attachment(part.name, "", part.media_type, data)
    return part


def _additions(entry: Fields) -> Additions:
    former = (
        FormerText(
            clean(text.text("content")),
            text.time("replaced_at") or entry.time("created_at") or NEVER,
            text.raw.get("undone") is True,
        )
        for text in entry.children("former_texts")
    )
    rating = cast(Rating, entry.text("rating")) if entry.text("rating") in RATINGS else None
    left_out, comment = entry.raw.get("left_out") is True, clean(entry.text("comment"))
    pins = ((pin.text("text"), pin.text("at")) for pin in entry.children("pins"))
    return Additions(Amended(left_out, rating, comment, tuple(former)), tuple(pins))
