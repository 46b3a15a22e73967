"""What a message is made of, and the one reducer that builds it from events."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from steadychat.events import (
    Approval,
    Json,
    Reasoning,
    Source,
    Status,
    ToolCall,
    ToolResult,
    WasReasoning,
    Widget,
    WidgetState,
)

ToolState = Literal["running", "needs_approval", "denied", "done", "failed"]
BLANK_LINE = "\n\n"
UNFINISHED = "The reply ended before this step did."
NEVER_RAN = "This call was approved but never ran: the reply ended first."


class PartError(ValueError):
    """An event or a part that a message cannot hold. Its text names the cause."""


@dataclass(frozen=True, slots=True)
class TextPart:
    type: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningPart:
    type: ClassVar[str] = "reasoning"
    text: str


@dataclass(frozen=True, slots=True)
class ToolPart:
    """A step."""

    type: ClassVar[str] = "tool"
    id: str
    name: str
    input: Json = None
    output: Json = None
    error: str | None = None
    state: ToolState = "running"
    seconds: float | None = None
    approved: bool | None = None
    """The reader's answer, if they gave one."""
    abridged: bool = False
    """Read without its large values: each is then a string, the start of its text."""
    metadata: Json = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class SourcePart:
    type: ClassVar[str] = "source"
    url: str
    title: str = ""


@dataclass(frozen=True, slots=True)
class FilePart:
    """A stored file: a question's attachment, or one that a responder yielded."""

    type: ClassVar[str] = "file"
    id: str
    name: str
    media_type: str
    size: int
    width: int | None = None
    height: int | None = None


@dataclass(frozen=True, slots=True)
class WidgetPart:
    type: ClassVar[str] = "widget"
    name: str
    props: Json = None
    state: dict[str, Json] = field(default_factory=dict)


Part = TextPart | ReasoningPart | ToolPart | SourcePart | FilePart | WidgetPart
Event = (
    (str | Reasoning | WasReasoning | Status)
    | (ToolCall | ToolResult | Approval | Source | Widget | WidgetState)
    | Part
)
"""A part is an event too, and is added as it is."""


class Parts:
    """A message's parts while it grows. Reading a text part costs its length; `apply` does not."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._parts: list[Part] = []
        self._unjoined: list[str] = []  # What the last part has gained since it was last read.
        self._steps: dict[str, int] = {}
        self._given: tuple[int, Part] | None = None  # The last part that was added as it is.
        for event in events:
            self.apply(event)

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, index: int) -> Part:
        if index in (-1, len(self) - 1):
            self._join()
        return self._parts[index]

    def __iter__(self) -> Iterator[Part]:
        self._join()
        return iter(self._parts)

    def step(self, call_id: str) -> ToolPart | None:
        part = self._parts[self._steps[call_id]] if call_id in self._steps else None
        return part if isinstance(part, ToolPart) else None

    def apply(self, event: Event) -> int | None:
        """Returns the index of the part that was added or changed, if any."""
        match event:
            case str():
                return self._write(TextPart, event)
            case Reasoning(text):
                return self._write(ReasoningPart, text)
            case Status():
                return None
            case WasReasoning():
                return self._rethink()
            case ToolCall():
                return self._call(event)
            case ToolResult():
                return self._result(event)
            case Approval(call_id, approved):
                step = self._expect(call_id, "needs_approval")
                state: ToolState = "running" if approved else "denied"
                return self._change(replace(step, state=state, approved=approved))
            case Source(url, title):
                return self._add(SourcePart(url, title))
            case Widget(name, props):
                return self._add(WidgetPart(name, props))
            case WidgetState(index, saved):
                if not (0 <= index < len(self) and isinstance(widget := self[index], WidgetPart)):
                    raise PartError("There is no such widget in this message.")
                self._parts[index] = replace(widget, state=saved)
                return index
        self._given = len(self), event
        return self._add(event)

    def ended(self, unheard: Iterable[Event] = ()) -> tuple[Part, ...]:
        """The parts of a reply that is over, in which no step runs or waits.

        `unheard` has the reader's answers that the responder was never given.
        """
        never_ran = {each.id for each in unheard if isinstance(each, Approval) and each.approved}
        return tuple(
            replace(part, state="failed", approved=True, error=NEVER_RAN)
            if isinstance(part, ToolPart) and part.id in never_ran
            else ended(part)
            for part in self
        )

    def _add(self, part: Part) -> int:
        self._join()
        if isinstance(part, ToolPart):
            self._steps[part.id] = len(self)
        self._parts.append(part)
        return len(self) - 1

    def _write(self, kind: type[TextPart | ReasoningPart], text: str) -> int | None:
        if not text:
            return None
        if not (self._parts and isinstance(self._parts[-1], kind)):
            return self._add(kind(text))
        self._unjoined.append(text)
        return len(self._parts) - 1

    def _join(self) -> None:
        if self._unjoined and isinstance(last := self._parts[-1], TextPart | ReasoningPart):
            self._parts[-1] = type(last)("".join([last.text, *self._unjoined]))
            self._unjoined.clear()

    def _rethink(self) -> int | None:
        """What a continued reply began with stays as it was."""
        texts, (index, given) = [], self._given or (-1, None)
        while len(self) > index + 1 and isinstance(last := self[-1], TextPart | ReasoningPart):
            texts.append(last.text)
            self._parts.pop()
        if isinstance(given, TextPart) and len(self) == index + 1:
            texts.append(content_of([self[index]]).removeprefix(given.text))
            self._parts[index] = given
        return self._write(ReasoningPart, "".join(reversed(texts)))

    def _call(self, call: ToolCall) -> int:
        state: ToolState = "needs_approval" if call.needs_approval else "running"
        step = ToolPart(call.id, call.name, call.input, state=state, metadata=call.metadata)
        if (begun := self.step(call.id)) is None:
            return self._add(step)
        if call.needs_approval and begun.state == "running" and begun.approved is None:
            return self._change(step)
        raise PartError(f"The call id {call.id!r} is used twice in one reply.")

    def _result(self, result: ToolResult) -> int:
        step = self._expect(result.id, "running", "denied")
        if step.state == "running":
            state: ToolState = "done" if result.error is None else "failed"
            step = replace(step, state=state, seconds=result.seconds)
        metadata = step.metadata if result.metadata is None else result.metadata
        return self._change(
            replace(step, output=result.output, error=result.error, metadata=metadata)
        )

    def _expect(self, call_id: str, *states: ToolState) -> ToolPart:
        if (step := self.step(call_id)) is None:
            raise PartError(f"No call in this reply has the id {call_id!r}.")
        if step.state not in states:
            raise PartError(f"The call {call_id!r} is not {states[0]!r} but {step.state!r}.")
        return step

    def _change(self, step: ToolPart) -> int:
        self._parts[self._steps[step.id]] = step
        return self._steps[step.id]


def ended(part: Part) -> Part:
    match part:
        case ToolPart(state="running"):
            return replace(part, state="failed", error=UNFINISHED)
        case ToolPart(state="needs_approval"):
            return replace(part, state="denied", approved=False)
    return part


def content_of(parts: Iterable[Part]) -> str:
    return BLANK_LINE.join([part.text for part in parts if isinstance(part, TextPart)])


def reasoning_of(parts: Iterable[Part]) -> str:
    return BLANK_LINE.join([part.text for part in parts if isinstance(part, ReasoningPart)])


def plain(content: str, reasoning: str = "") -> tuple[Part, ...]:
    """The parts of a message that is only text."""
    text = (TextPart(content),) if content else ()
    return (ReasoningPart(reasoning), *text) if reasoning else text


def waiting_calls(parts: Sequence[Part] | Parts) -> list[ToolPart]:
    return [part for part in parts if isinstance(part, ToolPart) and part.state == "needs_approval"]
