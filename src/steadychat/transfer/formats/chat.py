"""The shape that every reader gives, and the steps that readers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from steadychat.store.additions import Memory
from steadychat.store.matching import Origin, Strand
from steadychat.transfer.fields import Fields
from steadychat.transfer.formats.entries import Item, Omitted, talk

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class ExportedChat:
    items: Iterable[Item | Strand]
    key: str = ""
    """The source's id for it, if that is unique beyond the file."""
    label: str = ""
    """An id that other files may use for other conversations, such as a row number."""
    title: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None
    origin: Origin | None = None
    memory: Memory | None = None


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
    nodes: Iterable[Fields | Omitted], read: Callable[[Fields], Item]
) -> Iterator[Item]:
    return talk(node if isinstance(node, Omitted) else read(node) for node in nodes)
