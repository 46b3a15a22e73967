"""Google AI Studio: one chat to a file, in which each thought, file and text is a chunk."""

from collections.abc import Iterator
from itertools import groupby

from steadychat.events import Reasoning, Source
from steadychat.model import LENGTH_LIMIT, Role
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import ExportedChat
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Item,
    Omitted,
    Result,
    talk,
)

ROLES: dict[str, Role] = {"user": "user", "model": "assistant"}
STEPS = ("executableCode", "codeExecutionResult", "functionCall", "functionResponse")
MEDIA = {
    **dict.fromkeys(["driveImage", "inlineImage"], "image"),
    **dict.fromkeys(["driveDocument", "inlineFile", "inlineData"], "file"),
    **dict.fromkeys(["driveAudio", "inlineAudio"], "audio"),
    **dict.fromkeys(["driveVideo", "youtubeVideo"], "video"),
}


def read(record: Fields, title: str) -> ExportedChat:
    # It has no id, but no two chats get the same first reply, unless one branches from the other.
    prompt = record.child("chunkedPrompt")
    replies = (c.text("text") for c in prompt.children("chunks") if c.text("role") == "model")
    parents = (c.child("branchParent").text("promptId") for c in prompt.children("chunks"))
    label = next(filter(None, replies), "") + "".join(parents)
    return ExportedChat(talk(_items(record)), label=label, title=title)


def _items(record: Fields) -> Iterator[Item]:
    if record.child("systemInstruction").raw:
        yield Omitted.SYSTEM
    chunks = record.child("chunkedPrompt").children("chunks")
    for role, group in groupby(chunks, lambda chunk: chunk.text("role").strip().lower()):
        run = list(group)
        if role not in ROLES:
            yield from [Omitted.ROLE] * len(run)
            continue
        entry = Entry(ROLES[role], [p for c in run for p in _parts(c)], run[0].time("createTime"))
        finish = run[-1].text("finishReason")
        if error := run[-1].text("errorMessage"):
            entry.status, entry.reason = "failed", error
        elif finish == "MAX_TOKENS":
            entry.status, entry.reason = "stopped", LENGTH_LIMIT
        elif finish not in ("", "STOP") and not finish.isdigit():
            entry.status, entry.reason = "failed", f"The model ended the reply: {finish}."
        yield entry


def _parts(chunk: Fields) -> Iterator[Content]:
    # `parts` repeats `text`, in the pieces in which it was streamed.
    pieces = list(chunk.children("parts"))
    thought = "".join(piece.text("text") for piece in pieces if piece.raw.get("thought"))
    said = "".join(piece.text("text") for piece in pieces if not piece.raw.get("thought"))
    if chunk.raw.get("isThought"):
        yield Reasoning(chunk.text("text") or thought + said)
    else:
        yield from (Reasoning(thought), chunk.text("text") or said)
    for name, kind in MEDIA.items():
        if name in chunk:
            file = chunk.child(name)
            data = [file.text("data")] if file.text("data") else None
            yield Attachment(kind, file.text("id"), file.text("mimeType"), data)
    yield from _steps(chunk)
    for source in chunk.child("grounding").children("groundingSources"):
        yield Source(source.text("uri"), source.text("title"))


def _steps(chunk: Fields) -> Iterator[Call | Result]:
    for holder in [chunk] if any(name in chunk for name in STEPS) else chunk.children("parts"):
        code, outcome, call, response = map(holder.child, STEPS)
        if code.raw:
            yield Call("code_execution", holder.value("executableCode"))
        if outcome.raw:
            failed = outcome.text("outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
            yield Result(outcome.text("output"), name="code_execution", failed=failed)
        if call.raw:
            yield Call(call.text("name"), call.value("args"))
        if response.raw:
            yield Result(response.value("response"), name=response.text("name"))
