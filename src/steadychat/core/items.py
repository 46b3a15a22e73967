"""What the window is told and what it answers."""

from collections.abc import Sequence

from steadychat.core.protocol import PageData

# The kinds of request. The first two extend the window at an edge; the others replace it.
BEFORE, AFTER, LATEST, AROUND, QUESTION = "before", "after", "latest", "around", "question"
# Where a request's progress and failure show.
OLDER, NEWER, ELSEWHERE = "older", "newer", "elsewhere"
BOTTOM = "bottom"
BEYOND = 2**29  # A position after every item, which is where the running reply is.


class Item:
    """A message, or a question in the navigator, without its text. Positions count from 1."""

    def __init__(self, id: str, position: int, cursor: str, turn: int = 0) -> None:
        self.id = id
        self.position = position
        self.cursor = cursor
        self.turn = turn


class Page:
    def __init__(
        self,
        items: list[Item],
        older_cursor: str | None,
        newer_cursor: str | None,
        revision: int,
    ) -> None:
        self.items = items
        self.older_cursor = older_cursor
        self.newer_cursor = newer_cursor
        self.revision = revision


def read_page(data: PageData) -> Page:
    items = [Item(*fields) for fields in data["items"]]
    return Page(items, data["older_cursor"], data["newer_cursor"], data["revision"])


class Request:
    """`target` is a cursor, a message's id, or a question's number (0 is the very start)."""

    def __init__(self, kind: str, target: str = "") -> None:
        self.kind = kind
        self.target = target
        self.edge = OLDER if kind == BEFORE else NEWER if kind == AFTER else ELSEWHERE


class Held:
    """What must not be recycled, as (first, last) positions: near the viewport, and selected."""

    def __init__(
        self, near: tuple[int, int] | None = None, selected: tuple[int, int] | None = None
    ) -> None:
        self.near = near
        self.selected = selected


class Change:
    """What the page must do to match the window again, all within one frame.

    `view` is None to hold still, BOTTOM, or the id of the item to show at the top.
    """

    def __init__(
        self,
        added: Sequence[Item] = (),
        dropped: Sequence[Item] = (),
        edge: str = NEWER,
        view: str | None = None,
    ) -> None:
        self.added = added
        self.dropped = dropped
        self.edge = edge
        self.view = view
