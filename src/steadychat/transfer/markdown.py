"""The conversation as it stands, as Markdown to read."""

import json
from collections.abc import Iterator, Sequence

from steadychat.events import Json
from steadychat.parts import (
    FilePart,
    Part,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
    WidgetPart,
)
from steadychat.store import OpenConversation, archive
from steadychat.transfer.markup import fenced, link, paragraphs, plain, with_fences_closed


def write(conversation: OpenConversation) -> Iterator[str]:
    yield f"# {plain(conversation.row.title) or 'Untitled'}\n"
    for row, parts in archive.read(conversation, conversation.live):
        heading = [row.role.title(), plain(row.model or ""), f"{row.created_at:%Y-%m-%d %H:%M} UTC"]
        outcome = ": ".join(filter(None, [row.status.title(), row.reason]))
        text = paragraphs(
            f"## {' · '.join(filter(None, heading))}",
            *map(_part, parts),
            (listed := sources(parts)) and f"**Sources**\n\n{listed}",
            "" if row.status == "complete" else f"*({plain(outcome)})*",
        )
        yield f"\n{text}\n"


def sources(parts: Sequence[Part]) -> str:
    """Numbered as the text cites them."""
    cited = (part for part in parts if isinstance(part, SourcePart))
    return "\n".join(f"{n}. {link(each.url, each.title)}" for n, each in enumerate(cited, 1))


def _part(part: Part) -> str:
    match part:
        case TextPart(text):
            return with_fences_closed(text)
        case ReasoningPart(text):
            return _quoted("**Reasoning**", text)
        case ToolPart():
            values = {"Input": part.input, "Output": part.output, "Error": part.error}
            shown = (f"{name}:\n\n{_value(v)}" for name, v in values.items() if v not in (None, {}))
            return _quoted(f"**Step: {plain(part.name)}** ({part.state})", *shown)
        case FilePart():
            return f"*(File: {plain(part.name)}, {part.size:,} bytes)*"
        case WidgetPart():
            return _quoted(f"**Widget: {plain(part.name)}**", _value(part.props))
    return ""


def _value(value: Json) -> str:
    if isinstance(value, str):
        return fenced(value)
    return fenced(json.dumps(value, ensure_ascii=False, indent=2), "json")


def _quoted(*texts: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in paragraphs(*texts).splitlines())
