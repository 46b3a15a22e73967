"""DeepSeek: a tree like ChatGPT's, but of fragments, whose types tell who is speaking."""

import re
from itertools import islice

from steadychat.events import Reasoning, Source
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.chat import ExportedChat, branch, conversation, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Omitted,
    Result,
)

NOT_INPUT = ("id", "type", "status", "content", "result", "results")
CODE_OR_CITATION = re.compile(
    markup.CODE + r"|\[citation:(?P<number>\d++)\]", re.DOTALL | re.MULTILINE
)


def wrote(record: Fields) -> bool:
    opening = islice(record.child("mapping").raw.values(), 3)
    return any("fragments" in Fields(node).child("message") for node in opening)


def read(record: Fields) -> ExportedChat:
    tree = record.child("mapping").raw
    nodes = branch(tree, "parent", "", lambda node: node.child("message").time("inserted_at"))
    written = (node for node in nodes if isinstance(node, Omitted) or node.child("message").raw)
    return ExportedChat(
        conversation(written, lambda node: _message(node.child("message"))),
        key=key("deepseek", record.text("id")),
        title=record.text("title"),
        created_at=record.time("inserted_at"),
        updated_at=record.time("updated_at"),
    )


def _message(message: Fields) -> Entry:
    fragments = list(message.children("fragments"))
    results = [result for fragment in fragments for result in fragment.children("results")]
    urls = {str(result.integer("cite_index")): result.text("url") for result in results}

    def cite(match: re.Match[str]) -> str:
        url = urls.get(match["number"])
        return markup.link(url, f"[{match['number']}]") if url else match[0]

    parts: list[Content] = []
    for fragment in fragments:
        kind, content = fragment.text("type"), fragment.text("content")
        if kind == "REQUEST":
            parts.append(content)
        elif kind.endswith("RESPONSE"):
            parts.append(CODE_OR_CITATION.sub(cite, content) if urls else content)
        elif kind == "THINK":
            parts.append(Reasoning(content))
        elif kind.startswith("TOOL_") or kind == "READ_LINK":
            asked = {name: fragment.value(name) for name in fragment.raw if name not in NOT_INPUT}
            output = fragment.value("results", "result", "content")
            parts += Call(kind.removeprefix("TOOL_").lower(), asked), Result(output)
        elif kind not in ("FILE", "SEARCH"):
            parts.append(Omitted.BLOCK)
    files = [file for holder in (message, *fragments) for file in holder.children("files")]
    parts += (Attachment(file.text("file_name") or "file") for file in files)
    parts += (Source(result.text("url"), result.text("title")) for result in results)
    kinds = {fragment.text("type") for fragment in fragments}
    asks = "REQUEST" in kinds or (files and kinds <= {"FILE"})
    return Entry("user" if asks else "assistant", parts, message.time("inserted_at"))
