"""Claude: a flat list of messages made of blocks, which newer exports link into a tree."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from steadychat.model import NewMessage
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import Chat, Item, Omitted, branch, conversation, key

PARENT = "parent_message_uuid"
TOOL_STAND_IN = "```\nThis block is not supported on your current device yet.\n```"


def read(record: Fields) -> Chat:
    return Chat(
        conversation(_thread(record), _message),
        key=key("claude", record.text("uuid")),
        title=record.text("name"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
    )


def _thread(record: Fields) -> Iterator[Fields | Omitted]:
    nodes = record.by_name("chat_messages", "uuid")
    if any(node.text(PARENT) in nodes for node in record.children("chat_messages")):
        leaf = record.text("current_leaf_message_uuid")
        return branch(nodes, PARENT, leaf, lambda node: node.time("created_at"))
    return (Fields(nodes[name]) for name in _by_time(nodes))


def _by_time(nodes: Mapping[str, object]) -> list[str]:
    """A question and its reply can share a time: the nth of each at that time belong together."""
    order, counts = {}, Counter[tuple[datetime, bool]]()
    for name, node in zip(nodes, map(Fields, nodes.values()), strict=True):
        time, is_reply = node.time("created_at"), node.text("sender") != "human"
        if time is None:
            return list(nodes)
        counts[time, is_reply] += 1
        order[name] = time, counts[time, is_reply], is_reply
    return sorted(order, key=order.__getitem__)


def _message(node: Fields) -> Item:
    texts, thoughts = [], []
    for block in node.children("content"):
        if block.text("type") in ("text", "voice_note"):
            texts.append(block.text("text"))
        elif block.text("type") == "thinking":
            thoughts.append(block.text("thinking"))
        elif block.text("type") == "tool_use":
            texts.append(_artifact(block))
    text = markup.paragraphs(*texts)
    if not text and not thoughts:  # `text` repeats the blocks, thinking included.
        text = node.text("text").replace(TOOL_STAND_IN, "")
    time = node.time("created_at")
    if node.text("sender") == "human":
        return NewMessage("user", markup.paragraphs(text, *_files(node)), created_at=time)
    if node.text("sender") == "assistant":
        text, inline = markup.split_reasoning(text.strip())
        return NewMessage("assistant", text, markup.paragraphs(*thoughts, inline), created_at=time)
    return Omitted.ROLE


def _artifact(call: Fields) -> str:
    given = call.child("input")
    if call.text("name") == "create_file":
        return markup.document(given.text("path"), given.text("file_text"))
    if call.text("name") != "artifacts":
        return ""
    if given.text("command") == "update":
        old, new = given.text("old_str").splitlines(), given.text("new_str").splitlines()
        change = "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
        return markup.document(given.text("title", "id"), change, "diff")
    language = given.text("language") or markup.LANGUAGES.get(given.text("type"), "")
    return markup.document(given.text("title", "id"), given.text("content"), language)


def _files(node: Fields) -> Iterator[str]:
    names = set()
    for file in (*node.children("attachments"), *node.children("files")):
        name = file.text("file_name")
        if text := markup.document(name, file.text("extracted_content")):
            yield text
        elif name not in names:
            yield markup.missing(name or "file")
        names.add(name)
