"""Storing a message that someone sends."""

from collections.abc import Sequence

from steadychat.model import ChatError, Message, NewMessage, Role
from steadychat.parts import FilePart, Part, TextPart, plain
from steadychat.store import OpenConversation, cuts, files, history, running_replies
from steadychat.store.open_conversation import clean


def post(
    conversation: OpenConversation,
    role: Role,
    content: str | Sequence[Part],
    client_id: str | None,
    replaces: str | None = None,
    file_ids: Sequence[str] | None = None,
) -> tuple[Message, bool]:
    """Stores a message, unless its `client_id` has been stored. Also says whether it is new.

    With `file_ids` None, it keeps the attachments of a question that it replaces.
    """
    client_id = client_id and clean(client_id)
    if client_id and (earlier := history.sent_as(conversation, client_id)):
        return earlier, False
    attached = [file.part for file in files.claim(conversation, file_ids or ())]
    if replaces is not None:
        cuts.truncate(conversation, replaces)
        former = history.one(conversation, clean(replaces)) if file_ids is None else None
        if former and former.role == "user":
            attached = [part for part in former.parts if isinstance(part, FilePart)]
    parts = (*(plain(content) if isinstance(content, str) else content), *attached)
    if all(isinstance(part, TextPart) and not part.text.strip() for part in parts):
        raise ChatError("The message is empty.")
    if role == "user":
        running_replies.require_none(conversation)
    message = NewMessage(role, parts=parts)
    [message_id] = conversation.append([message], client_id=client_id)
    return history.one(conversation, message_id), True
