"""Correcting a message in place. No text is lost: each that is replaced can be brought back."""

from datetime import UTC, datetime

import sqlalchemy as sa

from steadychat import differences, text_parts
from steadychat.model import (
    MAX_MESSAGE_CHARACTERS,
    ChatError,
    Conflict,
    Listing,
    Message,
    TooLarge,
)
from steadychat.parts import TextPart
from steadychat.store import amendments, cursors, history, pins, summaries
from steadychat.store.amendments import FormerText
from steadychat.store.open_conversation import OpenConversation, Row, clean
from steadychat.store.schema.revisions import former_texts


def correct(
    conversation: OpenConversation, message_id: str, content: str, base: str | None = None
) -> Message:
    """With the `base` text that the correction began from, changes made since then are kept."""
    if max(len(content), len(base or "")) > MAX_MESSAGE_CHARACTERS:
        raise TooLarge(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters at most.")
    row, content = conversation.find(message_id), clean(content)
    message = history.one(conversation, row.id, whole=True)
    if base not in (None, message.content):
        content = _merged(base or "", content, message.content)
    if not content.strip() and all(isinstance(part, TextPart) for part in message.parts):
        raise ChatError("The message is empty.")
    if content != message.content:
        layout = text_parts.layout_for(message.parts, content)
        _replace(conversation, row, message, content, layout, undoing=False)
    return history.one(conversation, row.id)


def undo(conversation: OpenConversation, message_id: str) -> Message:
    return _bring_back(conversation, message_id, undoing=True)


def redo(conversation: OpenConversation, message_id: str) -> Message:
    return _bring_back(conversation, message_id, undoing=False)


def leave_out(conversation: OpenConversation, message_id: str, left_out: bool) -> None:
    """Of the manuscript. The model is still sent it."""
    row = conversation.find(message_id)
    if row.role != "assistant":
        raise ChatError("Only replies are in the manuscript.")
    amendments.note(conversation, row.pk, left_out=left_out)


def listing(
    conversation: OpenConversation, message_id: str, limit: int, before: str | None = None
) -> Listing[FormerText]:
    """The newest first. A page ends early once it has `PAGE_CHARACTERS`."""
    row = conversation.find(message_id)
    query = sa.select(former_texts.c.pk).where(former_texts.c.message == row.pk)
    keys = list(conversation.connection.scalars(query.order_by(former_texts.c.pk)))
    keys = keys if before is None else keys[: cursors.decode(before, conversation.row.id)]
    items: list[FormerText] = []
    characters = 0
    while keys and len(items) < limit and characters < history.PAGE_CHARACTERS:
        one = sa.select(former_texts).where(former_texts.c.pk == keys.pop())
        text = conversation.connection.execute(one).one()
        items.append(FormerText(text.content, text.replaced_at, text.undone))
        characters += len(text.content)
    return Listing(items, cursors.encode(conversation.row.id, len(keys)) if keys else None)


def _merged(base: str, ours: str, stored: str) -> str:
    if "\r" not in base:  # A browser's text field turns every line break into \n.
        stored = stored.replace("\r\n", "\n").replace("\r", "\n")
    if (merged := differences.merge(base, ours, stored)) is None:
        raise Conflict("The same words have been corrected elsewhere meanwhile.")
    return merged


def _bring_back(conversation: OpenConversation, message_id: str, undoing: bool) -> Message:
    row = conversation.find(message_id)
    query = sa.select(former_texts).filter_by(message=row.pk, undone=not undoing)
    newest = query.order_by(former_texts.c.pk.desc()).limit(1)
    if (former := conversation.connection.execute(newest).first()) is None:
        raise Conflict(f"This message has no correction to {'undo' if undoing else 'redo'}.")
    conversation.connection.execute(sa.delete(former_texts).filter_by(pk=former.pk))
    message = history.one(conversation, row.id, whole=True)
    layout = former.layout or text_parts.layout_for(message.parts, former.content)
    _replace(conversation, row, message, former.content, layout, undoing)
    return history.one(conversation, row.id)


def _replace(
    conversation: OpenConversation,
    row: Row,
    message: Message,
    content: str,
    layout: text_parts.Layout,
    undoing: bool,
) -> None:
    former = {
        "message": row.pk,
        "undone": undoing,
        "replaced_at": datetime.now(UTC),
        "layout": text_parts.layout_of(message.parts),
        "content": message.content,
    }
    conversation.connection.execute(sa.insert(former_texts), former)
    conversation.rewrite(row, text_parts.laid_out(message.parts, content, layout))
    pins.note_correction(conversation, row)
    summaries.note_correction(conversation, row, message.content, content)
    count = sa.select(sa.func.count()).select_from(former_texts).filter_by(message=row.pk)
    corrections, undone = (count.filter_by(undone=each).scalar_subquery() for each in (False, True))
    amendments.note(conversation, row.pk, corrections=corrections, undone=undone)
    conversation.update(updated_at=former["replaced_at"])
