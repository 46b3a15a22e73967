"""What an agent's reply can hold, shown with no model. Each scene answers to its own name."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Any, Protocol
from uuid import uuid4

from steadychat.events import File, Reasoning, Source, ToolCall, ToolResult, Widget


class Turn(Protocol):
    """What the demo reads of a turn."""

    @property
    def messages(self) -> Sequence[Mapping[str, object]]: ...
    @property
    def files(self) -> Sequence[Any]: ...
    @property
    def reply(self) -> Sequence[object]: ...
    @property
    def approvals(self) -> Mapping[str, bool]: ...


Chunk = str | Reasoning | ToolCall | ToolResult | Source | File | Widget
Scene = Callable[[Turn], AsyncIterator[Chunk]]

PORTS = {"Candlewick Quay": 84, "Saltmarsh": 61, "Gull Haven": 47, "North Light": 23}
STEP_SECONDS = 0.6
UPLOAD = "To try an **upload**, attach a file with the + button, or paste or drop one, and send it."
ASKS = re.compile(r"(?:show (?:me )?|take |try )?(?:an? |the |some )?(\w+?)s?[.!]?", re.IGNORECASE)


async def steps(turn: Turn) -> AsyncIterator[Chunk]:
    yield Reasoning("The ship's register has the figures, so I will search it first.")
    yield "A **step** is a tool at work. Open this one to see its input and output."
    call = ToolCall(uuid4().hex, "search_register", {"query": "letters delivered", "by": "port"})
    yield call
    await asyncio.sleep(STEP_SECONDS)
    yield ToolResult(call.id, {**PORTS})
    yield f"The register lists {sum(PORTS.values())} letters for {len(PORTS)} ports. "


async def sources(turn: Turn) -> AsyncIterator[Chunk]:
    yield "Mail once went by packet boat [1], and what nobody claimed by dead letter office [2]. "
    yield "Those numbers lead to the reply's **sources**."
    yield Source("https://en.wikipedia.org/wiki/Packet_boat", "Packet boat")
    yield Source("https://en.wikipedia.org/wiki/Dead_letter_office", "Dead letter office")


async def chart(turn: Turn) -> AsyncIterator[Chunk]:
    yield "A **chart** is a file that the agent yields:"
    bars = "".join(
        f'<text x="16" y="{76 + 36 * row}">{port}</text>'
        f'<rect x="150" y="{58 + 36 * row}" width="{2 * letters}" height="24" fill="#3b6ea5"/>'
        f'<text x="{158 + 2 * letters}" y="{76 + 36 * row}">{letters}</text>'
        for row, (port, letters) in enumerate(PORTS.items())
    )
    picture = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="370" height="208" viewBox="0 0 370 208" '
        'font-family="sans-serif" font-size="15" fill="#222">'
        '<rect width="370" height="208" fill="#fff"/>'
        f'<text x="16" y="34" font-weight="bold">Letters delivered, by port</text>{bars}</svg>'
    )
    yield File("letters-by-port.svg", picture.encode())


async def widget(turn: Turn) -> AsyncIterator[Chunk]:
    yield "A **widget** is Python that runs in your browser. This one remembers its setting:"
    yield Widget("voyage", {"miles": 120})


async def upload(turn: Turn) -> AsyncIterator[Chunk]:
    if not turn.files:
        yield UPLOAD
        return
    for file in turn.files:
        call = ToolCall(uuid4().hex, "inspect_file", {"name": file.name})
        yield call
        yield ToolResult(call.id, {"type": file.media_type, "bytes": len(file.data)})
    yield "Your **upload** arrived, and a model would now read it. Here it is, back as you sent it:"
    for file in turn.files:
        yield File(file.name, file.data, file.media_type)


async def approval(turn: Turn) -> AsyncIterator[Chunk]:
    if not turn.approvals:
        yield "This step waits for your **approval**, even if you restart the server first."
        letter = {"to": "Mara, Candlewick Quay", "text": "The last sack is on its way."}
        yield ToolCall(uuid4().hex, "send_letter", letter, needs_approval=True)
    for call_id, approved in turn.approvals.items():
        if approved:
            yield ToolResult(call_id, "Sent, though only in the story.")
        yield "You approved, so the letter is sent." if approved else "You denied it: nothing went."


async def tour(turn: Turn) -> AsyncIterator[Chunk]:
    for scene in steps, sources, chart, widget, upload:
        async for chunk in scene(turn):
            yield chunk
    yield "\n\n"
    async for chunk in approval(turn):
        yield chunk


SCENES: dict[str, Scene] = {
    "tour": tour,
    "step": steps,
    "source": sources,
    "chart": chart,
    "widget": widget,
    "upload": upload,
    "approval": approval,
}


def scene_for(turn: Turn) -> Scene | None:
    if turn.approvals:
        return approval
    if turn.reply:
        return None
    if turn.files:
        return upload
    asked = ASKS.fullmatch(str(turn.messages[-1]["content"]).strip())
    return SCENES.get(asked[1].lower()) if asked else None
