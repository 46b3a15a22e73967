"""One reader for each kind of export, chosen by what a record holds."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from steadychat.model import ChatError
from steadychat.transfer.fields import ARRAYS, Fields
from steadychat.transfer.formats import (
    aistudio,
    chatgpt,
    claude,
    deepseek,
    grok,
    native,
    openai,
    openwebui,
    sillytavern,
)
from steadychat.transfer.formats.chat import ExportedChat


def records(values: Iterable[object]) -> Iterator[Fields]:
    """What may be conversations, whatever lists and wrappers they came in."""
    values = iter(values)
    for value in values:
        record = Fields(value)
        if isinstance(value, ARRAYS):
            yield from records(value)
        elif openai.is_turn(record):
            yield Fields({"messages": chain([value], values)})
            deque(values, maxlen=0)  # If it was skipped halfway, the rest is no new conversation.
        elif sillytavern.is_line(record):
            yield Fields({sillytavern.LINES: chain([value], values)})
            deque(values, maxlen=0)
        elif "data_files" in record:
            raise ChatError(
                "this is only the index of a Claude export. Download the conversations-000.zip"
                " (and so on) that it lists, and import those"
            )
        elif _is_wrapper(record):
            yield from records(record.array("conversations"))
        else:
            yield record


def read(record: Fields, file_title: str) -> ExportedChat | None:
    if record.text("format") == native.FORMAT:
        return native.read(record)
    if "mapping" in record:
        return deepseek.read(record) if deepseek.wrote(record) else chatgpt.read(record)
    if "responses" in record and record.child("conversation").raw:
        return grok.read(record)
    if "chunkedPrompt" in record:
        return aistudio.read(record, file_title)
    if sillytavern.LINES in record:
        return sillytavern.read(record, file_title)
    if "chat_messages" in record:
        return claude.read(record)
    if "messages" in record.child("chat") or "history" in record.child("chat"):
        return openwebui.read(record, record.child("chat"))
    if "messages" in record.child("history"):
        return openwebui.read(record, record)
    for key in ("messages", "conversations"):
        if isinstance(record.raw.get(key), ARRAYS):
            return openai.read(record, key)
    return None


def _is_wrapper(record: Fields) -> bool:
    """ShareGPT keeps its turns under the same key, so look inside."""
    first = next((item for item in record.children("conversations") if item.raw), None)
    return first is not None and not openai.is_turn(first)
