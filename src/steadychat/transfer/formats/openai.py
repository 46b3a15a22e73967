"""Flat lists of turns: OpenAI's role and content, and ShareGPT's from and value."""

from collections.abc import Iterator

from steadychat.events import Reasoning
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields, decoded
from steadychat.transfer.formats import tags
from steadychat.transfer.formats.chat import ExportedChat, conversation
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Item,
    Omitted,
    Result,
    has,
    messages,
    text,
)

ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "bing", "bard", "model", "ai"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["tool_call", "function_call"], "call"),
    **dict.fromkeys(["tool", "tool_response", "observation", "function"], "result"),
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


def read(record: Fields, key: str) -> ExportedChat:
    return ExportedChat(
        conversation(record.children(key), message),
        label=record.text("id"),
        title=record.text("title"),
        created_at=record.time("created_at"),
        updated_at=record.time("updated_at"),
    )


def message(turn: Fields) -> Item:
    time = turn.time("created_at", "timestamp")
    match ROLES.get(turn.text("role", "from").strip().lower()):
        case "user":
            return _with_pictures(Entry("user", _contents(turn), time))
        case "assistant":
            return _with_pictures(Entry("assistant", list(_reply(turn)), time))
        case "call":
            given = decoded(turn.value("content", "value"))
            calls = given if isinstance(given, list) else [given]
            steps = [call(Fields(c)) if isinstance(c, dict) else Call("", c) for c in calls]
            return Entry("assistant", [*steps], time)
        case "result":
            return Entry("assistant", [result(turn)], time)
        case "system":
            return Omitted.SYSTEM
    return Omitted.ROLE


def call(fields: Fields) -> Call:
    function = fields.child("function") if "function" in fields else fields
    given = decoded(function.value("arguments", "input", "args", "parameters"))
    return Call(function.text("name"), given, fields.text("call_id", "id"))


def result(fields: Fields) -> Result:
    output = fields.value("content", "output", "value")
    if isinstance(output, list) and all(
        Fields(each).text("type").endswith("text") for each in output
    ):
        output = markup.paragraphs(*(Fields(each).text("text", "value") for each in output))
    call_id = fields.text("tool_call_id", "tool_use_id", "call_id")
    return Result(output, call_id, fields.text("name"), fields.raw.get("is_error") is True)


def _reply(turn: Fields) -> Iterator[Content]:
    contents = _contents(turn)
    if not has(contents, Reasoning):
        yield Reasoning(turn.text("reasoning_content", "reasoning"))
    for each in contents:
        if isinstance(each, str):
            is_html = "from" in turn and each.startswith(SCRAPED)
            yield from tags.split(markup.from_html(each) if is_html else each)
        else:
            yield each
    calls = (*turn.children("tool_calls"), turn.child("function_call"))
    yield from (call(each) for each in calls if each.raw)


def _with_pictures(entry: Entry) -> Entry:
    if "](data:image/" in (whole := text(entry.contents)):
        entry.former = messages(tags.with_notes_for_pictures(whole))
        split = (tags.split_pictures(c) if isinstance(c, str) else [c] for c in entry.contents)
        entry.contents = [each for contents in split for each in contents]
    return entry


def _contents(turn: Fields) -> list[Content]:
    if words := turn.text("content", "value", "refusal"):
        return [words]
    if turn.child("content").raw or not any(
        key in turn for key in ("content", "value", "tool_calls", "function_call")
    ):
        return [Omitted.BLOCK]
    return list(map(_content, turn.array("content")))


def _content(value: object) -> Content:
    if isinstance(value, str):
        return value
    part = Fields(value)
    kind = part.text("type")
    if kind in ("reasoning", "thinking"):
        return Reasoning(part.text("text", "value", "thinking"))
    if kind in MEDIA:
        return _attachment(part, MEDIA[kind])
    if kind.startswith("tool"):
        return result(part) if kind.endswith(("result", "response")) else call(part)
    return part.text("text", "value", "refusal") or ("" if kind == "text" else Omitted.BLOCK)


def _attachment(part: Fields, kind: str) -> Attachment:
    file, source, audio = part.child("file"), part.child("source"), part.child("input_audio")
    name = file.text("filename") or kind
    if source.text("type") == "base64":
        return Attachment(name, "", source.text("media_type"), [source.text("data")])
    if audio.text("data"):
        return Attachment(name, "", f"audio/{audio.text('format')}", [audio.text("data")])
    address = part.child("image_url").text("url") or part.text("image_url", "image", "file_data")
    return Attachment(name, address or file.text("file_data", "file_id"))
