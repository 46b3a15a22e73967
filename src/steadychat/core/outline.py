"""The outline: a window on the replies' headings.

The server does not number headings, since one correction would renumber all that follow. So each
page is numbered as it arrives, to join those already here, and any change to the conversation is
met by fetching what shows again. An item's `turn` is its message's position.
"""

from steadychat.core.items import AFTER, AROUND, BEFORE, BEYOND, Change, Held, Item, Page, Request
from steadychat.core.window import Window

END = (BEYOND, 0)
"""A spot is a message's position and a heading's number in it, or -1 before its first."""


def spot_of(item: Item) -> tuple[int, int]:
    return item.turn, named(item.id)[1]


def named(item_id: str) -> tuple[str, int]:
    """A heading's message, and its number there."""
    message_id, number = item_id.rsplit("-", 1)
    return message_id, int(number)


class Outline(Window):
    def __init__(self, page_size: int, maximum: int) -> None:
        super().__init__(Page([], None, None, 0), 0, page_size, maximum, False)
        self._sought = END

    def knows(self, spot: tuple[int, int]) -> bool:
        """Whether no heading outside the window can be the one that the spot stands under."""
        items = self.items
        if not items:
            return True
        from_start = self.older_cursor is None or spot_of(items[0]) <= spot
        return from_start and (self.at_live_edge or spot <= spot_of(items[-1]))

    def over(self, spot: tuple[int, int]) -> Item | None:
        """The heading that the spot stands under, if that is known to be here."""
        return _last_up_to(spot, self.items) if self.knows(spot) else None

    def seek(self, message_id: str, spot: tuple[int, int]) -> Change:
        """Fetches the headings around a spot afresh, and goes to the one that it stands under."""
        self._sought = spot
        if spot == END:
            return self.latest(True)
        return self.jump(f"{message_id}-{max(0, spot[1])}", True)

    def loaded(self, request: Request, page: Page, held: Held) -> Change:
        first = BEYOND // 2
        if request.kind == BEFORE:
            first = self.items[0].position - len(page.items)
        elif request.kind == AFTER:
            first = self.last_position + 1
        elif request.kind == AROUND and page.items:
            request.target = (_last_up_to(self._sought, page.items) or page.items[0]).id
        for index, item in enumerate(page.items):
            item.position = first + index
        self.length = 0  # It counted in the numbers of earlier pages.
        return super().loaded(request, page, held)


def _last_up_to(spot: tuple[int, int], items: list[Item]) -> Item | None:
    for item in reversed(items):
        if spot_of(item) <= spot:
            return item
    return None
