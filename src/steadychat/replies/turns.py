"""Makes the `Turn` that a responder is given."""

from collections.abc import Mapping

from steadychat.memory import context
from steadychat.memory.budget import Budget
from steadychat.parts import FilePart, Part
from steadychat.replies.attachment import Attachment
from steadychat.replies.responder import Turn
from steadychat.store import OpenConversation, Store, files, history, passages


def prepare(
    store: Store,
    conversation: OpenConversation,
    budget: Budget,
    question_id: str | None,
    model: str | None,
    reply: tuple[Part, ...],
    approvals: Mapping[str, bool],
) -> Turn:
    """With no question, the context ends with the latest message."""
    sent = context.build(conversation, budget, question_id)
    if question_id and (question := sent.recent[-1]).omitted:
        passages.note_omitted(conversation, question.passage, question.omitted)
    asked = history.one(conversation, question_id).parts if question_id else ()
    attached = [files.get(conversation.connection, p.id) for p in asked if isinstance(p, FilePart)]
    return Turn(
        sent.messages,
        conversation.row.owner,
        conversation.row.id,
        history=getattr(sent, "history", []),
        files=[Attachment(store, file) for file in attached],
        model=model,
        reply=reply,
        approvals=approvals,
    )
