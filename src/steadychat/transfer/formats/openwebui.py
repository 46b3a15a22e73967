"""Open WebUI: OpenAI's turns, in a tree."""

from collections.abc import Iterator

from steadychat.model import shorten
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats import openai
from steadychat.transfer.formats.chat import Chat, branch, conversation, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Item,
    Link,
    Omitted,
    Part,
    Thinking,
    text,
)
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
    if isinstance(item, Omitted):
        return item
    parts: list[Part] = [*item.parts]
    if item.role == "assistant":
        # `output` repeats what `content` holds, without the markup, and at times is all there is.
        if not text(parts):
            parts.append(_output(node, "message"))
        if thought := _output(node, "reasoning"):
            parts = [Thinking(thought), *(p for p in parts if not isinstance(p, Thinking))]
        if Omitted.CALL not in parts:
            steps = node.children("output")
            parts += (Omitted.CALL for step in steps if step.text("type") == "function_call")
        if error := node.child("error").text("content", "message") or node.text("error"):
            item.status, item.reason = "failed", shorten(error, 500)
        elif node.raw.get("done") is False:
            item.status = "stopped"
    item.former = [words] if (words := text(parts)).strip() else []
    item.parts = [*parts, *map(_file, node.children("files")), *_links(node)]
    return item


def _file(file: Fields) -> Attachment:
    name = file.text("name") or file.child("file").text("filename")
    return Attachment(name or file.text("type") or "file")


def _links(node: Fields) -> Iterator[Link]:
    for source in node.children("sources"):
        for page in source.children("metadata"):
            if page.text("source").startswith(("http://", "https://")):
                yield Link(page.text("source"), page.text("title"))


def _output(node: Fields, kind: str) -> str:
    steps = (step for step in node.children("output") if step.text("type") == kind)
    return paragraphs(*(part.text("text") for step in steps for part in step.children("content")))
