"""What the server sends the page. Both are type-checked against this; the page never loads it.

HTML travels beside each of these under the key `markup`. The bridge takes that straight to the
DOM and hands Python the rest, so no message text is copied into the interpreter.
"""

from typing import Literal, NotRequired, TypedDict

ItemFields = tuple[str, int, str, int]
"""An item's id, position, cursor and turn."""


class PageData(TypedDict):
    """A page of messages or of questions. Its markup has a row under each item's id."""

    items: list[ItemFields]
    older_cursor: str | None
    newer_cursor: str | None
    revision: int


class StateFrame(TypedDict):
    """The conversation as it stands. It comes first, and after each change."""

    type: Literal["state"]
    title: str
    length: int
    questions: int
    revision: int
    """How many cuts and restores there have been."""
    kept: int
    """How many messages the latest of those left alone."""
    amended: int
    """How many times a stored message has changed in place."""
    cut: str | None
    """A cut at the very end, which nothing has replaced."""
    reply: str | None
    """The running reply's id."""
    client_ids: list[str]
    """Those of the latest questions, by which a page knows that its own has arrived."""


class MessageFrame(TypedDict):
    """A message was stored. Markup: its bubble under its id, and a `question`'s navigator row."""

    type: Literal["message"]
    item: ItemFields
    revision: int
    role: str
    status: str


class ReplyFrame(TypedDict):
    """The running reply from its first word. Markup: its `bubble`."""

    type: Literal["reply"]
    id: str
    kept: int
    """So many blocks at the bubble's start are as the page has them, and are left out."""


class PatchFrame(TypedDict):
    """What that reply has gained. Markup: under each part's number, splices of its DOM."""

    type: Literal["patch"]
    status: NotRequired[str]


class ListFrame(TypedDict):
    """The version of the user's list of conversations, which grows with each change."""

    type: Literal["list"]
    version: int


Frame = StateFrame | MessageFrame | ReplyFrame | PatchFrame | ListFrame


class Opening(TypedDict):
    """The place at which a page opens. See `core.place`."""

    message_id: str
    part: int
    offset: int
    y: int


class Boot(TypedDict):
    """What the first HTML tells the bridge and Python."""

    session_id: str
    user: str
    """An opaque key for whoever is signed in, and empty where there is no sign-in."""
    site_title: str
    embedded: bool
    opening: Opening | None
    opens_at_hit: bool
    """The opening is a search hit, so its first match goes to the middle of the screen."""
    missed: bool
    """The address names a message that is not there."""
    conversation: StateFrame
    messages: PageData
    questions: PageData
    list_version: int
    list_y: int | None
    """Where this conversation's row was on screen when the reader pressed it."""
    zone: str
    """The time zone that the server took the reader to be in."""
    page_size: int
    window_max: int
    turn_page_size: int
    turn_max: int
    runtime: str
    extension: bool
    wheels: list[str]
    python: str
    """The folder that our Python is fetched from."""
    pyscript: str
    early_keys: dict[str, str]
