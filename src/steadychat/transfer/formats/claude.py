"""Claude: a flat list of messages made of blocks, which newer exports link into a tree."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import chain

from steadychat.events import Reasoning, Source
from steadychat.model import LENGTH_LIMIT, Outcome
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats import openai, tags
from steadychat.transfer.formats.chat import ExportedChat, branch, conversation, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Content,
    Entry,
    Item,
    Omitted,
    has,
    messages,
    text,
)

PARENT = "parent_message_uuid"
TOOL_STAND_IN = "```\nThis block is not supported on your current device yet.\n```"
ENDINGS: dict[str, tuple[Outcome, str | None]] = {
    "user_canceled": ("stopped", None),
    "max_tokens": ("stopped", LENGTH_LIMIT),
}


def read(record: Fields) -> ExportedChat:
    return ExportedChat(
        conversation(_thread(record), _message),
        key=key("claude", record.text("uuid")),
        title=record.text("name"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
    )


def _thread(record: Fields) -> Iterator[Fields | Omitted]:
    nodes = record.by_name("chat_messages", lambda node: node.text("uuid"))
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
    sender, time = node.text("sender"), node.time("created_at")
    if sender not in ("human", "assistant"):
        return Omitted.ROLE
    contents, former, written = list[Content](), list[str](), False
    for block in node.children("content"):
        kind = block.text("type")
        if kind in ("text", "voice_note"):
            former.append(block.text("text"))
            contents += [former[-1], *map(_link, block.children("citations"))]
        elif kind == "thinking":
            contents.append(Reasoning(block.text("thinking")))
        elif kind == "tool_use":
            former.append(_artifact(block))
            document = former[-1] or _edit_or_draft(block)
            contents.append(document or openai.call(block))
            written = bool(document)
        elif kind == "tool_result":
            contents += [] if written else [openai.result(block)]  # That one says only "OK".
        elif kind != "token_budget":
            contents.append(Omitted.BLOCK)
    if not text(former).strip() and not has(contents, Reasoning):
        former = [node.text("text").replace(TOOL_STAND_IN, "")]  # It repeats the blocks.
        contents.insert(0, former[0].strip() if sender == "assistant" else former[0])
    if sender == "human":
        return Entry("user", [*contents, *_files(node)], time)
    split = (tags.split(each.strip()) if isinstance(each, str) else [each] for each in contents)
    status, reason = ENDINGS.get(node.text("stop_reason"), ("complete", None))
    earlier = messages(text(tags.split(text(former).strip())))
    return Entry("assistant", list(chain.from_iterable(split)), time, status, reason, earlier)


def _link(citation: Fields) -> Source:
    details = citation.child("details")
    return Source(citation.text("url") or details.text("url"), citation.text("title"))


def _edit_or_draft(call: Fields) -> str:
    given = call.child("input")
    if call.text("name") == "str_replace":
        return _diff(given.text("path"), given)
    if not call.text("name").startswith("message_compose"):
        return ""
    drafts = []
    for draft in list(given.children("variants")) or [given]:
        subject = draft.text("subject")
        heading = markup.bold(draft.text("label") or given.text("summary_title"))
        drafts += [heading, subject and f"Subject: {subject}", draft.text("body")]
    return markup.paragraphs(*drafts)


def _diff(title: str, edit: Fields) -> str:
    old, new = edit.text("old_str").splitlines(), edit.text("new_str").splitlines()
    change = "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
    return markup.document(title, change, "diff")


def _artifact(call: Fields) -> str:
    given = call.child("input")
    if call.text("name") == "create_file":
        return markup.document(given.text("path"), given.text("file_text"))
    if call.text("name") != "artifacts":
        return ""
    if given.text("command") == "update":
        return _diff(given.text("title", "id"), given)
    language = given.text("language") or markup.LANGUAGES.get(given.text("type"), "")
    return markup.document(given.text("title", "id"), given.text("content"), language)


def _files(node: Fields) -> Iterator[Content]:
    names = set()
    for file in (*node.children("attachments"), *node.children("files")):
        name = file.text("file_name")
        if document := markup.document(name, file.text("extracted_content")):
            yield document
        elif name not in names:
            yield Attachment(name or "file", file.text("file_uuid"))
        names.add(name)
