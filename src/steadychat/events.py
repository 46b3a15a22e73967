"""What a responder may yield, and what else can happen to a reply. `parts` folds these."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Json = Any


@dataclass(frozen=True, slots=True)
class Reasoning:
    """Thinking, folded away and kept out of later context."""

    text: str


@dataclass(frozen=True, slots=True)
class Status:
    """A line such as "Searching…", shown until the next one or until more of the reply comes."""

    text: str


class Caveat(Status):
    """A status that stays with the finished reply: the model did not read all of its prompt."""


@dataclass(frozen=True, slots=True)
class WasReasoning:
    """Says that the text just before was reasoning; the answer starts again from nothing."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """Begins a step. Yielded again with `needs_approval`, it asks about a step that has begun."""

    id: str
    name: str
    input: Json
    needs_approval: bool = False
    _: KW_ONLY
    metadata: Json = None
    """What the responder needs in order to go on. It comes back in `turn.reply`, never shown."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """Ends a step."""

    id: str
    output: Json = None
    error: str | None = None
    _: KW_ONLY
    seconds: float | None = None
    """By default, the time since its call or its approval."""
    metadata: Json = None
    """Replaces the call's, unless it is None."""


@dataclass(frozen=True, slots=True)
class Source:
    """An entry in the reply's numbered list of sources."""

    url: str
    title: str = ""


@dataclass(frozen=True, slots=True)
class File:
    """A download, or an image shown in line. The type defaults from the name."""

    name: str
    data: bytes = field(repr=False)
    media_type: str | None = None


@dataclass(frozen=True, slots=True)
class Widget:
    """A component that the page's extension draws."""

    name: str
    props: Json


@dataclass(frozen=True, slots=True)
class Approval:
    """The reader's answer to a call that needs one."""

    id: str
    approved: bool


@dataclass(frozen=True, slots=True)
class WidgetState:
    """What the widget at this index among the parts has saved."""

    part: int
    state: dict[str, Json]
