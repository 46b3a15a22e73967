"""What a reader does to one part of a reply: opens a step, answers it, or saves a widget."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.events import Approval, Json, WidgetState
from steadychat.model import ChatError, Conflict, NotFound, TooLarge
from steadychat.parts import Event, Part, PartError, Parts, ToolPart, waiting_calls
from steadychat.parts_json import StoredChunk, decode, dumps, encode
from steadychat.store import bodies, running_replies
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, Row, new_id
from steadychat.store.schema import messages, reader_events

MAX_STATE_BYTES = 100_000


def step(
    conversation: OpenConversation,
    message_id: str,
    call_id: str,
    chunks: Callable[[OpenConversation], list[StoredChunk]],
) -> ToolPart:
    """Whole, from a stored message or from the running reply's `chunks`."""
    if message_id == running_replies.running(conversation):
        return _step(Parts(map(decode, chunks(conversation))), call_id)[1]
    row = conversation.find(message_id)
    parts = _stored(conversation, row)
    index, _ = _step(parts, call_id)
    whole = bodies.whole(conversation.connection, {row.pk: tuple(parts)}, only=index)
    return _step(Parts(whole[row.pk]), call_id)[1]


def answer(
    conversation: OpenConversation, call_id: str, approved: bool, message_id: str | None = None
) -> str:
    """Records an answer, unless it has been given already. Returns the reply's id."""
    reply = running_replies.current(conversation, lock=True)
    if reply and message_id in (None, reply.id):
        reply_id: str = reply.id
        index, call = _step(_running(conversation, reply_id), call_id)
        given = _answers(conversation, reply_id).get(call_id, call.approved)
        if given is None and call.state == "needs_approval":
            _note(conversation, reply_id, index, event := Approval(call_id, approved))
            if reply.run is None:  # Otherwise its task has yet to end, and `wait` adds it.
                running_replies.extend(conversation, reply, [encode(event)])
            return reply_id
    else:
        row = conversation.find(message_id) if message_id else conversation.tail()
        if row is None:
            raise NotFound("No reply is waiting for approval.")
        reply_id, given = row.id, _step(_stored(conversation, row), call_id)[1].approved
    if given is None:
        raise Conflict("That step is not waiting for approval.")
    if given != approved:
        raise Conflict(
            "That step was already approved." if given else "That step was already denied."
        )
    return reply_id


def wait(conversation: OpenConversation, reply: Row, whole: Sequence[StoredChunk]) -> bool:
    """Leaves a locked reply waiting, if its run has ended with a call that needs approval."""
    about_steps = (
        chunk for chunk in whole if chunk[0] in ("call", "result", "approval", "tool_part")
    )
    if not waiting_calls(Parts(map(decode, about_steps))):
        return False
    early = running_replies.reader_chunks(conversation, reply.id, "approval")
    running_replies.extend(conversation, reply, [*whole[reply.saved :], *early])
    running_replies.set_columns(conversation, run=None)
    return True


class Resumed(NamedTuple):
    chunks: list[StoredChunk]
    parts: tuple[Part, ...]
    approvals: dict[str, bool]


def resume(conversation: OpenConversation, reply: Row) -> Resumed | None:
    """Gives a waiting reply a new run, once all its calls are answered."""
    if reply.run is not None:
        return None
    chunks = running_replies.chunks(conversation, reply.id)
    if waiting_calls(parts := running_replies.parts(conversation, chunks)):
        return None
    resumed = Resumed(chunks, tuple(parts), _answers(conversation, reply.id))
    spent = (reader_events.c.reply == reply.id) & (reader_events.c.kind == "approval")
    conversation.connection.execute(sa.delete(reader_events).where(spent))
    running_replies.set_columns(conversation, run=new_id(), heartbeat=reply.heartbeat + 1)
    return resumed


def save_widget(
    conversation: OpenConversation, message_id: str, index: int, state: dict[str, Json]
) -> None:
    running = message_id == running_replies.running(conversation)
    row = None if running else conversation.find(message_id)
    parts = _stored(conversation, row) if row else _running(conversation, message_id)
    try:
        encode(event := WidgetState(index, state))
        if len(dumps(state).encode()) > MAX_STATE_BYTES:
            raise TooLarge(f"A widget's state may have {MAX_STATE_BYTES:,} bytes at most.")
        parts.apply(event)
    except PartError as error:
        raise ChatError(str(error)) from error
    if row is None:
        _note(conversation, message_id, index, event)
    else:
        bodies.replace_part(conversation.connection, row.pk, index, parts[index])


def _note(conversation: OpenConversation, reply_id: str, index: int, event: Event) -> None:
    earlier = (reader_events.c.reply == reply_id) & (reader_events.c.part == index)
    conversation.connection.execute(sa.delete(reader_events).where(earlier))
    kind, text = encode(event)
    row = {"reply": reply_id, "part": index, "kind": kind, "event": text}
    conversation.connection.execute(sa.insert(reader_events), row)


def _answers(conversation: OpenConversation, reply_id: str) -> dict[str, bool]:
    """Those that the responder has not been given yet."""
    found = map(decode, running_replies.reader_chunks(conversation, reply_id, "approval"))
    return {event.id: event.approved for event in found if isinstance(event, Approval)}


def _running(conversation: OpenConversation, reply_id: str) -> Parts:
    return running_replies.parts(conversation, running_replies.chunks(conversation, reply_id))


def _stored(conversation: OpenConversation, row: Row) -> Parts:
    query = with_text(*bodies.COLUMNS).where(messages.c.pk == row.pk)
    return Parts(bodies.parts_of(conversation.connection.execute(query).one()))


def _step(parts: Parts, call_id: str) -> tuple[int, ToolPart]:
    for index, part in enumerate(parts):
        if isinstance(part, ToolPart) and part.id == call_id:
            return index, part
    raise NotFound("There is no such step in this reply.")
