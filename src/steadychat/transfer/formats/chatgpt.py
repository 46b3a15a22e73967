"""ChatGPT: a tree in which much is not talk, and in which one reply may be several nodes."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from steadychat.events import Reasoning, Source
from steadychat.fences import missing_closer
from steadychat.model import LENGTH_LIMIT, Outcome
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields, decoded, parse
from steadychat.transfer.formats.chat import ExportedChat, branch, key
from steadychat.transfer.formats.chatgpt_markers import with_citations, without_writing_fences
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Item,
    Omitted,
    Result,
    has,
    talk,
    text,
)

TO_ALL = ("", "all")
REOPENED_FENCE = re.compile(r"\A\s*+`{3,}+[\w+#-]++\n")
WIDGET_STATE = "The latest state of the widget is:"
THINKING_LABELS = ("Thought", "Thinking", "Reason")
OLD_THINKER = "a8km123"  # The tool as which o1 and o3-mini thought.
TOOL_KINDS = ("code", "execution_output", "tether_", "sonic_", "system_error", "computer_")


def read(record: Fields) -> ExportedChat:
    nodes = branch(
        record.child("mapping").raw,
        "parent",
        record.text("current_node"),
        lambda node: node.child("message").time("create_time"),
    )
    return ExportedChat(
        talk(_joined(_items(nodes))),
        key=key("chatgpt", record.text("conversation_id", "id")),
        title=record.text("title"),
        created_at=record.time("create_time"),
        updated_at=record.time("update_time"),
    )


def _items(nodes: Iterable[Fields | Omitted]) -> Iterator[Item]:
    reports = {""}  # Several steps can carry the same one.
    call_id = ""  # A result does not name its call: it is the latest.
    for node in nodes:
        if isinstance(node, Omitted):
            yield node
            continue
        message = node.child("message")
        if (
            message.child("author").text("role") != "tool"
            and message.text("recipient") not in TO_ALL
        ):
            call_id = message.text("id") or node.text("id", "parent")
        item, report = _message(message, call_id), _report(message)
        if report and isinstance(item, Entry) and text(item.contents) == report:
            reports.add(report)
        if item and (report in reports or (isinstance(item, Entry) and not _is_step(item))):
            yield item
        if report not in reports:
            reports.add(report)
            yield Entry("assistant", [report], message.time("create_time"), former=())


def _message(message: Fields, call_id: str) -> Item | None:
    author, content = message.child("author"), message.child("content")
    role, kind = author.text("role"), content.text("content_type")
    metadata, time = message.child("metadata"), message.time("create_time")
    if not message.raw or kind == "reasoning_recap":  # The root; the label "Thought for 5s".
        return None
    hidden = metadata.raw.get("is_visually_hidden_from_conversation")
    if role == "system" or hidden or kind.endswith("_context"):
        return Omitted.SYSTEM
    thought = metadata.text("finished_text", "initial_text").startswith(THINKING_LABELS)
    if kind == "thoughts" or (role == "tool" and (thought or author.text("name") == OLD_THINKER)):
        steps = [step.text("content", "summary") for step in content.children("thoughts")]
        return Entry("assistant", [Reasoning(markup.paragraphs(*steps, text(_parts(content))))])
    recipient = message.text("recipient")
    if role == "assistant" and recipient.startswith("canmore.") and (canvas := _canvas(content)):
        return Entry("assistant", [canvas], time, former=[canvas])
    if role == "tool" or recipient not in TO_ALL or kind.startswith(TOOL_KINDS):
        return _step(message, call_id)
    if role not in ("user", "assistant"):
        return Omitted.ROLE
    if kind not in ("text", "multimodal_text") or "parts" not in content:
        return Omitted.UNKNOWN
    if role == "assistant":
        contents = [*_cited(_parts(content), metadata), *_links(metadata)]
        return Entry("assistant", contents, time, *_ending(message))
    files = metadata.children("attachments")
    others = (file for file in files if not file.text("mime_type").startswith("image/"))
    attached = (
        Attachment(file.text("name") or "file", file.text("file_id", "id"), file.text("mime_type"))
        for file in others
    )
    return Entry("user", [*_parts(content), *attached], time)


def _step(message: Fields, call_id: str) -> Entry | None:
    content, name = message.child("content"), message.child("author").text("name")
    if name.startswith("canmore."):  # It only confirms a canvas, which is kept as text.
        return None
    parts, time = _parts(content), message.time("create_time")
    words = content.text("text", "result") or text(p for p in parts if isinstance(p, str))
    if message.child("author").text("role") != "tool":
        is_addressed = message.text("recipient") not in TO_ALL
        call = Call(message.text("recipient"), decoded(words), call_id)
        return Entry("assistant", [call if is_addressed else Call("", words)], time, former=())
    result = Result(words, call_id, name, content.text("content_type") == "system_error")
    charts = message.child("metadata").child("aggregate_result").children("messages")
    pictures = [each for each in parts if isinstance(each, Attachment)]
    pictures += (Attachment("image", c.text("image_url")) for c in charts if c.text("image_url"))
    return Entry("assistant", [result, *pictures], time, former=())


def _is_step(item: Item) -> bool:
    return isinstance(item, Entry) and has(item.contents, Call, Result)


def _parts(content: Fields) -> list[Content]:
    def read(part: object) -> Content:
        if Fields(part).text("content_type") == "image_asset_pointer":
            return Attachment("image", Fields(part).text("asset_pointer"))
        return part if isinstance(part, str) else Fields(part).text("text")  # A voice transcript.

    return list(map(read, content.array("parts")))


def _cited(contents: list[Content], metadata: Fields) -> Iterator[Content]:
    for is_text, group in groupby(contents, lambda each: isinstance(each, str)):
        run = list(group)
        yield from [with_citations(text(run), metadata)] if is_text else run


def _links(metadata: Fields) -> Iterator[Source]:
    pages = [citation.child("metadata") for citation in metadata.children("citations")]
    for note in metadata.children("content_references"):
        pages += [note, *note.children("items"), *note.children("sources")]
    return (Source(page.text("url"), page.text("title")) for page in pages)


def _ending(message: Fields) -> tuple[Outcome, str | None]:
    finish = message.child("metadata").child("finish_details").text("type")
    if finish == "max_tokens":
        return "stopped", LENGTH_LIMIT
    unfinished = message.text("status") in ("in_progress", "finished_partial_completion")
    if finish == "interrupted" or (unfinished and not finish and not message.raw.get("end_turn")):
        return "stopped", None
    return "complete", None


def _report(message: Fields) -> str:
    """Deep Research keeps its report in the state of a widget, on a step that is not shown."""
    state = message.child("metadata").child("chatgpt_sdk").embedded("widget_state")
    if not state.raw and message.child("author").text("role") == "tool":
        opening = next(message.child("content").array("parts"), None)
        if isinstance(opening, str) and opening.startswith(WIDGET_STATE):
            state = Fields(parse(opening.removeprefix(WIDGET_STATE)))
    if not state.raw:
        return ""
    report = state.child("report_message")
    words = text(_parts(report.child("content"))) or state.text("report_message")
    return with_citations(words, report.child("metadata"))


def _joined(items: Iterable[Item]) -> Iterator[Item]:
    """Makes one reply of a reply that was cut off and what "Continue generating" added to it."""
    run: list[Entry] = []
    for item in items:
        is_piece = isinstance(item, Entry) and item.role == "assistant" and item.former is None
        has_text = isinstance(item, Entry) and text(item.contents).strip()
        # Hidden steps and thinking may lie between the pieces, but no tool call.
        may_continue = is_piece or (not has_text and not _is_step(item))
        if run and not (may_continue and _is_cut_off(run[-1])):
            yield _reply(run)
            run = []
        if isinstance(item, Entry) and is_piece and has_text:
            run.append(item)
        else:
            yield item
    if run:
        yield _reply(run)


def _is_cut_off(reply: Entry) -> bool:
    return reply.status == "stopped" or bool(missing_closer(text(reply.contents)))


def _reply(run: list[Entry]) -> Entry:
    former = [text(entry.contents) for entry in run]
    if len(run) == 1 and ":::writing" not in former[0]:
        return run[0]
    kept, fence = [], ""
    for entry in run:  # A continuation may open again the code block that it is already in.
        piece = text(each for each in entry.contents if isinstance(each, str))
        kept.append(REOPENED_FENCE.sub("", piece) if fence else piece)
        fence = missing_closer(f"{fence}\n{kept[-1]}")
    contents: list[Content] = [without_writing_fences("".join(kept))]
    contents += (each for entry in run for each in entry.contents if not isinstance(each, str))
    return Entry("assistant", contents, run[0].created_at, run[-1].status, run[-1].reason, former)


def _canvas(content: Fields) -> str:
    call = Fields(parse(content.text("text") or text(_parts(content))))
    updates = (update.text("replacement") for update in call.children("updates"))
    body = markup.paragraphs(call.text("content"), *updates)
    return markup.document(call.text("name"), body, call.text("type").partition("/")[2])
