"""Open WebUI: OpenAI's turns, in a tree."""

from dataclasses import replace

from steadychat.model import NewMessage
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats import openai
from steadychat.transfer.formats.chat import Chat, Item, branch, conversation, key
from steadychat.transfer.markup import paragraphs


def read(record: Fields, chat: Fields) -> Chat:
    history = chat.child("history")
    tree = history.child("messages").raw
    nodes = branch(tree, "parentId", history.text("currentId"), lambda node: node.time("timestamp"))
    return Chat(
        conversation(nodes if tree else chat.children("messages"), _message),
        key=key("openwebui", record.text("id")),
        title=record.text("title") or chat.text("title"),
        created_at=record.time("created_at") or chat.time("timestamp"),
        updated_at=record.time("updated_at"),
    )


def _message(node: Fields) -> Item:
    item = openai.message(node)
    if not isinstance(item, NewMessage) or item.role == "user":
        return item
    # `output` repeats what `content` holds, without the markup, and at times is all there is.
    return replace(
        item,
        content=item.content or _output(node, "message"),
        reasoning=_output(node, "reasoning") or item.reasoning,
    )


def _output(node: Fields, kind: str) -> str:
    steps = (step for step in node.children("output") if step.text("type") == kind)
    return paragraphs(*(part.text("text") for step in steps for part in step.children("content")))
