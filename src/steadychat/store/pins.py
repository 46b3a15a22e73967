"""Pins: passages that the model is always sent, and that the reader finds as bookmarks."""

import itertools
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.images import without_image_data
from steadychat.model import ChatError, NotFound, TooLarge
from steadychat.store.open_conversation import OpenConversation, Row, clean, new_id
from steadychat.store.recall.ranking import source_text
from steadychat.store.rewording import reworded
from steadychat.store.schema import messages
from steadychat.store.schema.memory import pins
from steadychat.store.schema.revisions import former_texts
from steadychat.store.search import words

MAX_CHARACTERS = 50_000
MAX_PINS = 500


@dataclass(frozen=True, slots=True)
class Pin:
    id: str
    message_id: str
    position: int
    text: str
    at: str
    """Its place in the message, as an address spells it, or ""."""


_PINS = sa.select(pins.c.id, messages.c.id, messages.c.position, pins.c.text, pins.c.at).join_from(
    pins, messages
)


def every(conversation: OpenConversation, *, set_aside_too: bool = False) -> list[Pin]:
    """In the conversation's order, without those whose text has been corrected away."""
    which = conversation.all if set_aside_too else conversation.live
    query = _PINS.where(pins.c.conversation == conversation.row.pk, ~pins.c.gone, which)
    found = [Pin(*row) for row in conversation.connection.execute(query)]
    return sorted(found, key=lambda pin: (pin.position, pin.id))


def add(
    conversation: OpenConversation,
    message_id: str,
    text: str,
    at: str = "",
    *,
    set_aside_too: bool = False,
) -> Pin:
    """`text` may be what the message shows, or its Markdown. Pinning it twice makes one pin."""
    message = conversation.find(message_id, set_aside_too=set_aside_too)
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"A pin may have {MAX_CHARACTERS:,} characters at most.")
    if not (text := clean(text).strip()):
        raise ChatError("The passage is empty.")
    source = source_text(conversation, message.pk, None)
    own = _words(text)
    if len(set(own) - set(_words(source))) * 2 > len(set(own)):
        raise ChatError("That passage is not in the text of the message.")
    others = every(conversation, set_aside_too=True)
    if same := [pin for pin in others if (pin.message_id, pin.text) == (message.id, text)]:
        return same[0]
    if len(others) >= MAX_PINS:
        raise ChatError(f"A conversation may have {MAX_PINS} pins at most.")
    pin = Pin(new_id(), message.id, message.position, text, clean(at))
    row = {"id": pin.id, "conversation": conversation.row.pk, "message": message.pk}
    difference = len(_pairs(text) - _pairs(source))
    insert = sa.insert(pins).values(**row, text=text, at=pin.at, difference=difference, gone=False)
    conversation.connection.execute(insert)
    return pin


def remove(conversation: OpenConversation, pin_id: str) -> None:
    delete = sa.delete(pins).filter_by(conversation=conversation.row.pk, id=clean(pin_id))
    if not conversation.connection.execute(delete).rowcount:
        raise NotFound("There is no such pin in this conversation.")


def note_correction(conversation: OpenConversation, message: Row) -> None:
    """Pins take the new wording. One whose passage is deleted is hidden until that comes back.

    Call it once the former text is stored.
    """
    connection = conversation.connection
    if not (rows := connection.execute(sa.select(pins).where(pins.c.message == message.pk)).all()):
        return
    former = sa.select(former_texts.c.content).filter_by(message=message.pk)
    latest = connection.execute(former.order_by(former_texts.c.pk.desc()).limit(1)).scalar_one()
    old, new = without_image_data(latest), source_text(conversation, message.pk, None)
    was, present = _pairs(old), _pairs(new)
    for row in rows:
        own = _pairs(row.text)
        change: dict[str, object] = {"gone": len(own - present) > row.difference}
        # Its words may all stand elsewhere in a long message, so those alone prove nothing.
        is_touched = row.text not in new if row.text in old else own & was != own & present
        if is_touched and not row.gone:
            text = reworded(row.text, old, new)[:MAX_CHARACTERS]
            change = {"text": text, "difference": 0, "gone": False} if text else {"gone": True}
        connection.execute(sa.update(pins).where(pins.c.id == row.id).values(change))


def copy(source: OpenConversation, target: OpenConversation, pairs: list[tuple[Row, Row]]) -> None:
    """Those of these messages, each given with its copy in `target`."""
    copies = {original.pk: copied.pk for original, copied in pairs}
    query = sa.select(pins).where(pins.c.message.in_(copies), ~pins.c.gone).order_by(pins.c.id)
    rows = source.connection.execute(query).all()
    for row, pin_id in zip(rows, sorted(new_id() for _ in rows), strict=True):
        changed = {"id": pin_id, "conversation": target.row.pk, "message": copies[row.message]}
        target.connection.execute(sa.insert(pins), row._asdict() | changed)


def _words(text: str) -> list[str]:
    return [word for word in words.split(words.searchable(text)) if word != words.BREAK]


def _pairs(text: str) -> set[object]:
    """Its words, and each with the next: what Markdown and the text that it shows have alike."""
    found = _words(text)
    return {*found, *itertools.pairwise(found)}
