"""What a reader does to a reply: opens or answers a step, continues it, or saves a widget."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.events import Approval, Json, WidgetState
from steadychat.model import ChatError, Conflict, NotFound, TooLarge
from steadychat.parts import Event, Part, PartError, Parts, ToolPart, waiting_calls
from steadychat.parts_json import StoredChunk, decode, dumps, encode
from steadychat.store import bodies, continuing, history, running_replies
from steadychat.store.open_conversation import OpenConversation, Row, new_id
from steadychat.store.schema import messages, reader_events

MAX_STATE_BYTES = 100_000


class Start(NamedTuple):
    """What a run begins with."""

    question_id: str | None
    chunks: Sequence[StoredChunk] = ()
    parts: tuple[Part, ...] = ()
    approvals: Mapping[str, bool] = {}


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
) -> tuple[str, Start | None]:
    """Records an answer, unless it has been given already.

    Returns the reply's id, and its new run if this was the last answer that it waited for.
    """
    reply = running_replies.current(conversation, lock=True)
    if reply and message_id in (None, reply.id):
        reply_id, chunks = reply.id, running_replies.chunks(conversation, reply.id)
        index, call = _step(Parts(map(decode, chunks)), call_id)
        given = _answers(conversation, reply_id).get(call_id, call.approved)
        if given is None and call.state == "needs_approval":
            _note(conversation, reply_id, index, event := Approval(call_id, approved))
            if reply.run is not None:  # Its task has yet to end, and `wait` will add the answer.
                return reply_id, None
            return reply_id, _wait_or_resume(conversation, reply, [*chunks, encode(event)])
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
    return reply_id, None


def unanswered(conversation: OpenConversation, chunks: Iterable[StoredChunk]) -> list[ToolPart]:
    """The calls among the running reply's `chunks` that wait for the reader."""
    given = _answers(conversation, running_replies.running(conversation) or "")
    return [call for call in waiting_calls(Parts(map(decode, chunks))) if call.id not in given]


def needs_approval(chunks: Iterable[StoredChunk]) -> bool:
    steps = (chunk for chunk in chunks if chunk[0] in ("call", "result", "approval", "tool_part"))
    return bool(waiting_calls(Parts(map(decode, steps))))


def wait(conversation: OpenConversation, reply: Row, chunks: Sequence[StoredChunk]) -> Start | None:
    """Ends the run of a locked reply. It gets a new one if the reader has answered already."""
    early = running_replies.reader_chunks(conversation, reply.id, "approval")
    return _wait_or_resume(conversation, reply, [*chunks, *early])


def _wait_or_resume(
    conversation: OpenConversation, reply: Row, chunks: list[StoredChunk]
) -> Start | None:
    if needs_approval(chunks):
        running_replies.hand_over(conversation, reply, chunks, run=None)
        return None
    running_replies.hand_over(conversation, reply, chunks, run=new_id())
    approvals = _answers(conversation, reply.id)
    spent = (reader_events.c.reply == reply.id) & (reader_events.c.kind == "approval")
    conversation.connection.execute(sa.delete(reader_events).where(spent))
    parts = tuple(running_replies.parts(conversation, chunks))
    return Start(history.latest_question(conversation), chunks, parts, approvals)


def go_on(
    conversation: OpenConversation, message_id: str | None, model: str | None
) -> tuple[str, Start]:
    """Makes the last reply run again. Returns its id too."""
    running_replies.require_none(conversation)
    last = conversation.tail()
    if message_id is not None:
        conversation.find(message_id)
    if last is None or last.role != "assistant" or message_id not in (None, last.id):
        raise Conflict("Only a reply that ends the conversation can be continued.")
    parts = history.one(conversation, last.id, whole=True).parts
    chunks = [encode(part) for part in parts]
    continuing.set_aside(conversation, last)
    run = running_replies.begin(conversation, model, again=last.id)
    running_replies.save(conversation.connection, {run: chunks})
    before = conversation.tail()
    return last.id, Start(before.id if before and before.role == "user" else None, chunks, parts)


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
    query = history.with_text(*bodies.COLUMNS).where(messages.c.pk == row.pk)
    return Parts(bodies.parts_of(conversation.connection.execute(query).one()))


def _step(parts: Parts, call_id: str) -> tuple[int, ToolPart]:
    for index, part in enumerate(parts):
        if isinstance(part, ToolPart) and part.id == call_id:
            return index, part
    raise NotFound("There is no such step in this reply.")
