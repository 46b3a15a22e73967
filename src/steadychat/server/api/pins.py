"""Pins, and the passages that a reply was given."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import Field

from steadychat.render.plain import plain_text
from steadychat.server.api.shapes import InSession, Shape, View
from steadychat.server.visit import Visit
from steadychat.store import pins, workers
from steadychat.store.recall import links
from steadychat.store.search.query import QUOTES

PHRASE_CHARACTERS = 160

router = APIRouter()


class NewPin(InSession):
    message_id: str
    text: str
    at: Annotated[str, Field(max_length=40, description="Its place, as in a page's address.")] = ""


class Pin(Shape):
    id: str
    message_id: str
    position: int
    text: str
    link: str
    """The query that opens the conversation's page at the passage."""

    @classmethod
    def of(cls, pin: pins.Pin) -> "Pin":
        fields = {name: getattr(pin, name) for name in cls.model_fields if name != "link"}
        return cls(**fields, link=_link(pin.message_id, pin.text, pin.at))


class Pins(Shape):
    items: list[Pin]


class Passage(Shape):
    message_id: str | None
    position: int | None
    file: str | None
    text: str
    link: str | None
    """None if it is not from this conversation, or has been cut since."""


class Passages(Shape):
    items: list[Passage]


@router.get("/pins")
def listing(visit: Visit, session_id: str) -> Pins:
    """In the conversation's order."""
    with visit.reading(session_id) as conversation:
        return Pins(items=[Pin.of(pin) for pin in pins.every(conversation)])


@router.post("/pins")
async def add(visit: Visit, body: NewPin) -> Pin:
    """Pins a passage of a message: a bookmark that the model is always sent."""

    def write() -> pins.Pin:
        with visit.writing(body.session_id) as conversation:
            return pins.add(conversation, body.message_id, body.text, body.at)

    return Pin.of(await workers.write(write))


@router.delete("/pins/{pin_id}", status_code=204)
async def remove(visit: Visit, pin_id: str, session_id: str) -> None:
    def write() -> None:
        with visit.writing(session_id) as conversation:
            pins.remove(conversation, pin_id)

    await workers.write(write)


@router.get("/recalled", response_model=Passages)
def recalled(visit: Visit, session_id: str, message_id: str, view: View = None) -> object:
    """The passages that were recalled for this reply."""
    with visit.reading(session_id) as conversation:
        given = links.read(conversation, conversation.find(message_id).id)
        positions = links.positions(conversation, [link.message_id for link in given])
    items = []
    for source, markdown, file in given:
        text, position = markdown if file else plain_text(markdown), positions.get(source or "")
        link = _link(source, "" if file else text) if source and position else None
        items.append(Passage(message_id=source, position=position, file=file, text=text, link=link))
    if view:
        return JSONResponse({"markup": {"passages": visit.markup.fragments.passages(items)}})
    return Passages(items=items)


def _link(message_id: str, text: str, at: str = "") -> str:
    """It finds the passage by a phrase from it, which the page then marks."""
    line = max(text.splitlines() or [""], key=len)
    if len(line) > PHRASE_CHARACTERS:
        line = line[:PHRASE_CHARACTERS].rsplit(" ", 1)[0]
    phrase = line.translate(dict.fromkeys(map(ord, QUOTES), " ")).strip()
    query = {"m": message_id, "at": at, "q": phrase and f'"{phrase}"'}
    return "?" + urlencode({name: value for name, value in query.items() if value})
