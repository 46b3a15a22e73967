"""A message as a reader gives it, in parts, and the one place where parts become stored text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from steadychat.model import Outcome, Role
from steadychat.transfer import markup

LENGTH_LIMIT = "The reply reached the length limit."


class Omitted(Enum):
    """Stands for something that is not imported: what it is counted as, and why."""

    SYSTEM = "message", "system prompts and hidden context are not imported"
    TOOL = "message", "tool calls and their results are not imported"
    EMPTY = "message", "there is no text"
    ROLE = "message", "the role is missing or unknown"
    UNKNOWN = "message", "the content is in a form that steadychat does not know"
    BRANCH = "message", "only the branch that was on screen is imported"
    CALL = "tool call", "the reply is imported without its tool calls"
    FILE = "attachment", "a note marks the place of each picture or file"
    BLOCK = "piece", "part of a message is in a form that steadychat does not know"


@dataclass(frozen=True, slots=True)
class Thinking:
    text: str


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str


@dataclass(frozen=True, slots=True)
class Link:
    """A source that a reply cites."""

    url: str
    title: str = ""


Part = str | Thinking | Attachment | Link | Omitted


@dataclass(slots=True)
class Entry:
    role: Role
    parts: Sequence[Part]
    created_at: datetime | None = None
    status: Outcome = "complete"
    reason: str | None = None
    former: Sequence[str] | None = None
    """The messages that the first release stored for it, where they differ from `text`: none,
    one or several. Importing again must recognise those, or it would add them a second time."""


Item = Entry | Omitted


def text(parts: Sequence[Part]) -> str:
    texts, links = [], dict[str, str]()
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, Attachment):
            texts.append(markup.missing(part.name))
        elif isinstance(part, Link) and part.url:
            links.setdefault(part.url, f"- {markup.link(part.url, part.title)}")
    if links:
        texts.append("\n".join(["**Sources**\n", *links.values()]))
    return texts[0] if len(texts) == 1 else markup.paragraphs(*texts)


def reasoning(parts: Sequence[Part]) -> str:
    thoughts = [part.text for part in parts if isinstance(part, Thinking)]
    return thoughts[0] if len(thoughts) == 1 else markup.paragraphs(*thoughts)


def left_out(parts: Sequence[Part]) -> Iterator[Omitted]:
    for part in parts:
        if isinstance(part, Omitted | Attachment):
            yield part if isinstance(part, Omitted) else Omitted.FILE


def talk(items: Iterable[Item]) -> Iterator[Item]:
    """Drops what has no text. A step that only thinks gives its parts to the reply that follows."""
    steps: list[Part] = []
    for item in items:
        if isinstance(item, Omitted):
            yield item
        elif text(item.parts).strip() or item.status == "failed":
            if steps and item.role == "assistant":
                item.parts = [*steps, *item.parts]
            elif steps:
                yield Omitted.EMPTY
            steps.clear()
            yield item
        elif reasoning(item.parts):
            steps += item.parts
        elif Omitted.CALL in item.parts:
            yield Omitted.TOOL
        else:
            yield Omitted.UNKNOWN if Omitted.BLOCK in item.parts else Omitted.EMPTY
    if steps:
        yield Omitted.EMPTY
