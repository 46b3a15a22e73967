"""Flat lists of turns: OpenAI's role and content, and ShareGPT's from and value."""

from steadychat.model import NewMessage, Role
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import Chat, Item, Omitted, conversation

ROLES: dict[str, Role | Omitted] = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "bing", "bard", "model", "ai"], "assistant"),
    **dict.fromkeys(["system", "developer"], Omitted.SYSTEM),
    **dict.fromkeys(["tool", "tool_call", "tool_response", "observation"], Omitted.TOOL),
    **dict.fromkeys(["function", "function_call"], Omitted.TOOL),
}
MEDIA = {
    **dict.fromkeys(["image", "image_url", "input_image"], "image"),
    **dict.fromkeys(["file", "input_file", "document"], "file"),
    "input_audio": "audio",
}
SCRAPED = ('<div class="markdown', "<div><p>")


def is_turn(record: Fields) -> bool:
    if "messages" in record or "conversations" in record:
        return False
    return "role" in record or ("from" in record and "value" in record)


def read(record: Fields, key: str) -> Chat:
    return Chat(
        conversation(record.children(key), message),
        label=record.text("id"),
        title=record.text("title"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
    )


def message(turn: Fields) -> Item:
    role = ROLES.get(turn.text("role", "from").strip().lower(), Omitted.ROLE)
    if isinstance(role, Omitted):
        return role
    text, thought = turn.text("content", "value", "refusal"), ""
    if not text:
        text, thought = _parts(turn)
    if role == "assistant":
        if not text and (turn.raw.get("tool_calls") or turn.raw.get("function_call")):
            return Omitted.TOOL
        if "from" in turn and text.startswith(SCRAPED):
            text = markup.from_html(text)
        text, inline = markup.split_reasoning(text)
        thought = markup.paragraphs(turn.text("reasoning_content", "reasoning") or thought, inline)
    time = turn.time("created_at", "timestamp")
    return NewMessage(role, markup.without_images(text), thought, created_at=time)


def _parts(turn: Fields) -> tuple[str, str]:
    texts, thoughts = [], []
    for value in turn.array("content"):
        part = Fields(value)
        kind = part.text("type")
        if isinstance(value, str):
            texts.append(value)
        elif kind in ("reasoning", "thinking"):
            thoughts.append(part.text("text", "value", "thinking"))
        elif kind in MEDIA:
            texts.append(markup.missing(part.child("file").text("filename") or MEDIA[kind]))
        elif not kind.startswith("tool"):
            texts.append(part.text("text", "value", "refusal"))
    return markup.paragraphs(*texts), markup.paragraphs(*thoughts)
