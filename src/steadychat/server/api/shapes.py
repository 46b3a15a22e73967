"""The JSON that the API takes and gives."""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import Query
from pydantic import BaseModel, BeforeValidator, ConfigDict

from steadychat.model import Message, Outcome, Role
from steadychat.parts_json import to_json
from steadychat.server.markup import Markup
from steadychat.server.settings import MAX_PAGE_SIZE
from steadychat.store.open_conversation import clean

T = TypeVar("T")
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
Number = Annotated[int | None, Query(ge=0, le=1_000_000_000)]
Text = Annotated[
    str, BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value)
]
View = Annotated[
    Literal["page"] | None,
    Query(include_in_schema=False, description="The page's own, leaner form; not for others."),
]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Error(Shape):
    detail: str


class Paged(Shape, Generic[T]):
    items: list[T]
    next_cursor: str | None


class InSession(Shape):
    session_id: str


class OfMessage(InSession):
    message_id: str


class Item(Shape):
    id: str
    role: Role
    content: str
    html: str
    reasoning: str
    created_at: datetime
    status: Outcome
    reason: str | None
    cursor: str
    position: int
    turn: int
    versions: list[str]
    omitted: int
    parts: list[dict[str, Any]]
    model: str | None
    cut_off: bool
    corrections: int
    undone: int
    left_out: bool
    rating: Literal["up", "down"] | None
    comment: str

    @classmethod
    def of(cls, message: Message, markup: Markup) -> "Item":
        fields = {name: getattr(message, name) for name in cls.model_fields if name != "html"}
        fields["parts"] = [to_json(part) for part in message.parts]
        return cls(html=markup.rendered.html(message.content, message.role), **fields)
