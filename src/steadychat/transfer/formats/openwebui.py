"""Open WebUI: OpenAI's turns, in a tree."""

from collections.abc import Iterator

from steadychat.events import Reasoning, Source
from steadychat.model import shorten
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats import openai
from steadychat.transfer.formats.chat import ExportedChat, branch, conversation, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Item,
    Omitted,
    Result,
    has,
    messages,
    text,
)


def read(record: Fields, chat: Fields) -> ExportedChat:
    history = chat.child("history")
    tree = history.child("messages").raw
    nodes = branch(tree, "parentId", history.text("currentId"), lambda node: node.time("timestamp"))
    return ExportedChat(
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
    if item.role == "assistant":
        item.contents = _with_output(item.contents, list(_output(node)))
        if error := node.child("error").text("content", "message") or node.text("error"):
            item.status, item.reason = "failed", shorten(error, 500)
        elif node.raw.get("done") is False:
            item.status = "stopped"
    item.former = messages(text(item.contents)) if item.former is None else item.former
    item.contents += [*map(_file, node.children("files")), *_links(node)]
    return item


def _with_output(contents: list[Content], output: list[Content]) -> list[Content]:
    """`output` repeats what `content` holds, but more fully, and at times is all there is."""
    if has(output, str) and text(contents) in ("", text(output)):
        kinds: list[tuple[type, ...]] = [(Reasoning,), (Call, Result)]
        lacking = tuple(kind for pair in kinds if not has(output, *pair) for kind in pair)
        return [*(each for each in contents if isinstance(each, lacking)), *output]
    for replaced in (Call, Result), (Reasoning,):
        if fuller := [each for each in output if isinstance(each, replaced)]:
            contents = [*fuller, *(each for each in contents if not isinstance(each, replaced))]
    return contents


def _output(node: Fields) -> Iterator[Content]:
    for step in node.children("output"):
        words = filter(None, (part.text("text") for part in step.children("content")))
        match step.text("type"):
            case "message":
                yield from words
            case "reasoning":
                yield from map(Reasoning, words)
            case "function_call":
                yield openai.call(step)
            case "function_call_output":
                yield openai.result(step)


def _file(file: Fields) -> Attachment:
    name = file.text("name") or file.child("file").text("filename")
    return Attachment(name or file.text("type") or "file", file.text("url"))


def _links(node: Fields) -> Iterator[Source]:
    for source in node.children("sources"):
        for page in source.children("metadata"):
            yield Source(page.text("source"), page.text("title"))
