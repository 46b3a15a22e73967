"""Flat lists of turns: OpenAI's role and content, and ShareGPT's from and value."""

from steadychat.model import Role
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import Chat, conversation
from steadychat.transfer.formats.entries import (
    Attachment,
    Entry,
    Item,
    Omitted,
    Part,
    Thinking,
    left_out,
    reasoning,
    text,
)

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
TOOL_DETAILS = '<details type="tool_calls"'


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
    words, thought = turn.text("content", "value", "refusal"), ""
    others: list[Part] = []
    if not words:
        parts = _parts(turn)
        words, thought, others = text(parts), reasoning(parts), [*left_out(parts)]
    if role == "assistant":
        if (
            calls := sum(1 for _ in turn.array("tool_calls"))
            or len(turn.child("function_call").raw) > 0
        ):
            if not words:
                return Omitted.TOOL
            others += [Omitted.CALL] * calls
        if "from" in turn and words.startswith(SCRAPED):
            words = markup.from_html(words)
        marked_calls = words.count(TOOL_DETAILS)
        words, inline = markup.split_reasoning(words)
        others += [Omitted.CALL] * (marked_calls - words.count(TOOL_DETAILS))
        thought = markup.paragraphs(turn.text("reasoning_content", "reasoning") or thought, inline)
    words, pictures = markup.without_images(words)
    others += [Omitted.FILE] * pictures
    if thought:
        others.append(Thinking(thought))
    return Entry(role, [words, *others], turn.time("created_at", "timestamp"))


def _parts(turn: Fields) -> list[Part]:
    if turn.child("content").raw or not any(key in turn for key in ("content", "value")):
        return [Omitted.BLOCK]
    return list(map(_part, turn.array("content")))


def _part(value: object) -> Part:
    if isinstance(value, str):
        return value
    part = Fields(value)
    kind = part.text("type")
    if kind in ("reasoning", "thinking"):
        return Thinking(part.text("text", "value", "thinking"))
    if kind in MEDIA:
        return Attachment(part.child("file").text("filename") or MEDIA[kind])
    if kind.startswith("tool"):
        return Omitted.CALL
    return part.text("text", "value", "refusal") or ("" if kind == "text" else Omitted.BLOCK)
