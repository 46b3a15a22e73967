"""LangChain's messages: made from our context, and read from a graph's stream."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from langchain_core import messages as m
from langchain_core.documents import Document

from steadychat import File, Reasoning, Source, ToolCall, ToolResult
from steadychat.agents import outputs, turns
from steadychat.agents.outputs import Yield

MEDIA = ("image", "audio", "video", "file")
REASONS = ("finish_reason", "stop_reason", "done_reason")
"""Where each provider says why its model stopped."""


def from_entry(entry: turns.Entry) -> m.BaseMessage:
    name = uuid4().hex
    if entry.role == "system":
        return m.SystemMessage(entry.text, id=name)
    if entry.role == "tool":
        [call] = entry.calls
        return m.ToolMessage(entry.text, tool_call_id=call.id, name=call.name, id=name)
    if entry.role == "assistant":
        calls = [{"id": c.id, "name": c.name, "args": turns.keywords(c)} for c in entry.calls]
        return m.AIMessage(entry.text, tool_calls=calls, id=name)
    blocks: list[Any] = [{"type": "text", "text": entry.text}, *map(_block, entry.files)]
    return m.HumanMessage(blocks if entry.files else entry.text, id=name)


def _block(file: File) -> dict[str, Any]:
    kind = str(file.media_type).partition("/")[0]
    block = {"base64": b64encode(file.data).decode(), "mime_type": file.media_type}
    if kind in MEDIA:
        return {"type": kind, **block}
    return {"type": "file", "extras": {"filename": file.name}, **block}


class Events:
    """A message can come in pieces, then whole, then in every later state. It is shown once."""

    def __init__(self, seen: set[str], running: dict[str, Any]) -> None:
        self.seen, self.running = seen, running
        self.answered = False
        """Whether text has come since the last step."""
        self.cut_off = False
        """Whether the latest message stopped at the model's length limit."""
        self._streamed: set[str | None] = set()
        self._paragraphs = outputs.Paragraphs()

    def translate(self, event: dict[str, Any]) -> Iterator[Yield]:
        data = event["data"]
        if event["type"] == "custom":
            yield from outputs.shown(data)
        elif event["type"] == "messages":
            message, origin = data
            if isinstance(message, m.ToolMessage):  # Sooner than the state, which awaits them all.
                yield from self._whole(message, str(message.id))
            elif isinstance(message, m.AIMessageChunk) and not _inside_a_tool(
                origin["langgraph_checkpoint_ns"].split("|")
            ):
                self._streamed.add(message.id)
                yield from self._content(message)
        elif not _inside_a_tool(event["ns"]):
            state = data if isinstance(data, dict) else vars(data)
            for at, message in enumerate(m.convert_to_messages(state.get("messages", ()))):
                yield from self._whole(message, message.id or str(at))

    def _whole(self, message: m.BaseMessage, key: str) -> Iterator[Yield]:
        if key in self.seen:
            return
        self.seen.add(key)
        if isinstance(message, m.AIMessage):
            reasons = map(message.response_metadata.get, REASONS)
            self.cut_off = any(str(why).lower() in ("length", "max_tokens") for why in reasons)
            if message.id not in self._streamed:
                yield from self._content(message)
            yield from self._provider_steps(message)
            for call in message.tool_calls:
                given = outputs.plain(call["args"])
                self.running[str(call["id"])] = [call["name"], given]
                self.answered = False
                self._paragraphs.interrupt()
                yield ToolCall(str(call["id"]), call["name"], given)
        elif isinstance(message, m.ToolMessage) and self.running.pop(message.tool_call_id, None):
            yield from _result(message)

    def _content(self, message: m.AIMessage) -> Iterator[Yield]:
        blocks: list[Any] = message.content_blocks
        for block in blocks:
            if block["type"] == "text":
                self.answered |= bool(block["text"])
                yield from self._paragraphs.text(message.id or id(message), block["text"])
                for note in block.get("annotations", ()):
                    if note.get("url"):
                        yield outputs.Citation(note["url"], note.get("title") or "")
            elif block["type"] == "reasoning" and block.get("reasoning"):
                self._paragraphs.interrupt()
                yield Reasoning(block["reasoning"])
        yield from _files(blocks)

    def _provider_steps(self, message: m.AIMessage) -> Iterator[Yield]:
        """Tools that the model's provider ran, such as a web search."""
        blocks: list[Any] = message.content_blocks
        for block in blocks:
            if block["type"] == "server_tool_call":
                yield ToolCall(block["id"], block["name"], block.get("args", {}))
            elif block["type"] == "server_tool_result":
                output = block.get("output")
                error = str(output) if block.get("status") == "error" else None
                yield ToolResult(block["tool_call_id"], None if error else output, error)


def _inside_a_tool(path: list[str]) -> bool:
    """What a tool's own model or agent writes is not the answer."""
    return any(node.startswith("tools:") for node in path)


def _result(message: m.ToolMessage) -> Iterator[Yield]:
    if message.status == "error":
        yield ToolResult(message.tool_call_id, error=str(message.text))
        return
    files = list(_files(message.content_blocks))
    output = message.content if isinstance(message.content, list) and not files else message.text
    output = turns.arguments(str(output)) if isinstance(output, str) else output
    yield ToolResult(message.tool_call_id, output)
    yield from files
    yield from outputs.shown(message.artifact)
    for found in outputs.items(message.artifact):
        if isinstance(found, Document) and "://" in str(found.metadata.get("source")):
            yield Source(found.metadata["source"], found.metadata.get("title") or "")


def _files(blocks: list[Any]) -> Iterator[File]:
    for block in blocks:
        if block["type"] in MEDIA and block.get("base64"):
            name = block.get("extras", {}).get("filename")
            yield outputs.unnamed_file(b64decode(block["base64"]), block["mime_type"], name)
