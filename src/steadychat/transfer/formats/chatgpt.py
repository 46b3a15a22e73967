"""ChatGPT: a tree in which much is not talk, and text strewn with citation markers."""

import json
import re

from steadychat.model import NewMessage
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import Chat, Item, Omitted, branch, conversation, key

SIGNS = "†\ue200\ue201\ue202\ue203\ue204\ue205\ue206"  # Far quicker to look for than MARKER.
MARKER = re.compile(
    "(?P<space> ?)(?:\ue200(?P<span>[^\ue200\ue201]*+)\ue201|【[0-9:]++†[^【】\n]*+】)"
    "|\ue200[\\w\ue202]*+|[\ue201-\ue206]",
    re.ASCII,
)


def read(record: Fields) -> Chat:
    nodes = branch(
        record.child("mapping").raw,
        "parent",
        record.text("current_node"),
        lambda node: node.child("message").time("create_time"),
    )
    return Chat(
        conversation(nodes, _message),
        key=key("chatgpt", record.text("conversation_id", "id")),
        title=record.text("title"),
        created_at=record.time("create_time"),
        updated_at=record.time("update_time"),
    )


def _message(node: Fields) -> Item | None:
    message = node.child("message")
    role, content = message.child("author").text("role"), message.child("content")
    kind, metadata = content.text("content_type"), message.child("metadata")
    time = message.time("create_time")
    if not message.raw or kind == "reasoning_recap":  # The root; the label "Thought for 5s".
        return None
    hidden = metadata.raw.get("is_visually_hidden_from_conversation")
    if role == "system" or hidden or kind.endswith("_context"):
        return Omitted.SYSTEM
    if kind == "thoughts":
        thoughts = (step.text("content", "summary") for step in content.children("thoughts"))
        reasoning = markup.paragraphs(*thoughts, _text(content))
        return NewMessage("assistant", "", reasoning)
    recipient = message.text("recipient")
    if role == "assistant" and recipient.startswith("canmore.") and (canvas := _canvas(content)):
        return NewMessage("assistant", canvas, created_at=time)
    if role == "tool" or recipient not in ("", "all") or kind not in ("text", "multimodal_text"):
        return Omitted.TOOL
    if role == "assistant":
        return NewMessage("assistant", _cite(_text(content), metadata), created_at=time)
    if role == "user":
        files = metadata.children("attachments")
        others = (file for file in files if not file.text("mime_type").startswith("image/"))
        notes = (markup.missing(file.text("name") or "file") for file in others)
        return NewMessage("user", markup.paragraphs(_text(content), *notes), created_at=time)
    return Omitted.ROLE


def _text(content: Fields) -> str:
    def words(part: object) -> str:
        if Fields(part).text("content_type") == "image_asset_pointer":
            return markup.missing("image")
        return part if isinstance(part, str) else Fields(part).text("text")  # A voice transcript.

    return markup.paragraphs(*map(words, content.array("parts")))


def _canvas(content: Fields) -> str:
    call = Fields(_parse(content.text("text") or _text(content)))
    updates = (update.text("replacement") for update in call.children("updates"))
    body = markup.paragraphs(call.text("content"), *updates)
    return markup.document(call.text("name"), body, call.text("type").partition("/")[2])


def _cite(text: str, metadata: Fields) -> str:
    """Puts a link or a name where the export has one for a marker, and removes the rest."""
    references = metadata.children("content_references")
    readable = {note.text("matched_text"): note.text("alt") for note in references}
    for citation in metadata.children("citations"):  # Before 2025, sources were listed by offset.
        start, end, source = (
            citation.raw.get("start_ix"),
            citation.raw.get("end_ix"),
            citation.child("metadata"),
        )
        if isinstance(start, int) and isinstance(end, int) and source.text("url"):
            readable[text[start:end]] = f" (<{source.text('url')}>)"

    def substitute(marker: re.Match[str]) -> str:
        kind, _, rest = (marker["span"] or "").partition("\ue202")
        words = readable.get(marker[0].lstrip(" "), "") if marker["space"] is not None else ""
        if not words and kind.endswith("entity"):
            entity = _parse(rest)
            words = str(entity[1]) if isinstance(entity, list) and len(entity) > 1 else ""
        return words if words.startswith(" ") else words and marker["space"] + words

    return MARKER.sub(substitute, text) if any(sign in text for sign in SIGNS) else text


def _parse(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return None
