"""The shape that every reader gives, and the steps that readers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum

from steadychat.model import NewMessage
from steadychat.store.archive import Strand
from steadychat.transfer.fields import Fields
from steadychat.transfer.markup import paragraphs

NEVER = datetime.min.replace(tzinfo=UTC)


class BadConversation(Exception):
    """Says why one conversation is skipped. The rest of its file is still read."""


class Omitted(Enum):
    """Stands for a message that is not imported, and says why."""

    SYSTEM = "system prompts and hidden context are not imported"
    TOOL = "tool calls and their results are not imported"
    EMPTY = "there is no text"
    ROLE = "the role is missing or unknown"
    BRANCH = "only the branch that was on screen is imported"


Item = NewMessage | Omitted


@dataclass(frozen=True, slots=True)
class Chat:
    items: Iterable[Item | Strand]
    key: str = ""
    """The source's id for it, if that is unique beyond the file."""
    label: str = ""
    """An id that other files may use for other conversations, such as a row number."""
    title: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None
    session_id: str | None = None


def key(product: str, source_id: str) -> str:
    return source_id and f"{product}:{source_id}"


def branch(
    nodes: Mapping[str, object],
    parent_key: str,
    leaf: str,
    time: Callable[[Fields], datetime | None],
) -> Iterator[Fields | Omitted]:
    """From the root down to `leaf`, or else to the newest leaf. Only parent links are trusted."""
    if leaf not in nodes:
        parents = {Fields(node).text(parent_key) for node in nodes.values()}
        leaves = [name for name in nodes if name not in parents] or list(nodes)
        leaf = max(
            reversed(leaves), key=lambda name: time(Fields(nodes[name])) or NEVER, default=""
        )
    path: dict[str, None] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = None
        leaf = Fields(nodes[leaf]).text(parent_key)
    yield from (Fields(nodes[name]) for name in reversed(path))
    yield from [Omitted.BRANCH] * (len(nodes) - len(path))


def conversation(
    nodes: Iterable[Fields | Omitted], read: Callable[[Fields], Item | None]
) -> Iterator[Item]:
    """Reads each node. A step that only thinks gives its reasoning to the reply that follows."""
    thoughts: list[str] = []
    for node in nodes:
        item = node if isinstance(node, Omitted) else read(node)
        if not isinstance(item, NewMessage):
            yield from [item] if item else []
        elif item.content and not item.content.isspace():
            if thoughts and item.role == "assistant":
                item = replace(item, reasoning=paragraphs(*thoughts, item.reasoning))
            elif thoughts:
                yield Omitted.EMPTY
            thoughts.clear()
            yield item
        elif item.reasoning:
            thoughts.append(item.reasoning)
        else:
            yield Omitted.EMPTY
    if thoughts:
        yield Omitted.EMPTY
