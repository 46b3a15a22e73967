"""The window: one contiguous, bounded slice of a conversation.

Each public method is an event. It updates the state and returns the `Change` that the page must
make. Afterwards the page calls `next_request` and fetches what that returns.

    event          request       window afterwards                       view
    latest         latest page   replaced, at the live edge              bottom, following
    approach       before/after  extended, the other side recycled       still
    jump           none/around   unchanged, or replaced once it is here  the item at the top
    arrived        none          appended, or counted as unseen          still, unless following
    heard          what's missed contiguous again, also after a cut      still, unless following
    failed         none          unchanged, with a retry at that edge    still

One request is in flight at a time. A response to any other has been overtaken, and is dropped.

`at_live_edge` says that the window ends where the conversation ends. `following` says that the
reader wants the bottom kept in view, which is possible only at the live edge.
"""

from steadychat.core.follow import Follow
from steadychat.core.items import (
    AFTER,
    AROUND,
    BEFORE,
    BOTTOM,
    ELSEWHERE,
    LATEST,
    NEWER,
    OLDER,
    QUESTION,
    Change,
    Held,
    Item,
    Page,
    Request,
)
from steadychat.core.recycle import excess


class Window:
    def __init__(self, page: Page, page_size: int, maximum: int, following: bool) -> None:
        self.page_size = page_size
        self.maximum = maximum
        self.follow = Follow(following)
        self.in_flight: Request | None = None
        self.failures: dict[str, Request] = {}
        self.awaiting_cut = False
        """Set while this page makes a cut itself; it will say where to go afterwards."""
        self._wanted: Request | None = None
        self._approached: set[str] = set()
        self.items = page.items
        self.older_cursor = page.older_cursor
        self.newer_cursor = page.newer_cursor
        self.revision = page.revision
        self.length = self.last_position
        """How many items the conversation is known to have."""
        self.stale = False
        """A cut has gone through the items: they stay on show until mended or replaced."""
        self._mending = False

    @property
    def at_live_edge(self) -> bool:
        return self.newer_cursor is None

    @property
    def following(self) -> bool:
        return self.follow.following

    @property
    def last_position(self) -> int:
        return self.items[-1].position if self.items else 0

    @property
    def behind(self) -> bool:
        """At what was the live edge, with messages beyond it still to fetch."""
        return self.at_live_edge and self.length > self.last_position

    def find(self, item_id: str) -> "Item | None":
        for item in self.items:
            if item.id == item_id:
                return item
        return None

    # The reader's events

    def approach(self, edge: str, near: bool = True) -> None:
        (self._approached.add if near else self._approached.discard)(edge)

    def latest(self, refresh: bool = False) -> Change:
        if refresh or self.stale or NEWER in self.failures or not self.at_live_edge:
            return self._overtake(Request(LATEST))
        self._overtake(None)
        return self._go(Change(), BOTTOM)

    def jump(self, item_id: str, refresh: bool = False) -> Change:
        if refresh or self.stale or self.find(item_id) is None:
            return self._overtake(Request(AROUND, item_id))
        self._overtake(None)
        return self._go(Change(), item_id)

    def jump_to_question(self, number: int) -> Change:
        item = self._question(number)
        return self.jump(item.id) if item else self._overtake(Request(QUESTION, str(number)))

    def retry(self, edge: str) -> None:
        request = self.failures.pop(edge, None)
        if request and edge == ELSEWHERE:
            self._overtake(request)
        elif request:
            self.approach(edge)

    def stop_following(self) -> None:
        self.follow.set(False)

    def rest(self, held: Held) -> Change:
        """Recycles what a selection, or bubbles of unknown height, kept beyond the maximum."""
        return self._recycle([], NEWER, held)

    # The network's events

    def next_request(self) -> "Request | None":
        """What to fetch now, if anything. It is in flight from here on."""
        if self.in_flight:
            return None
        self.in_flight, self._wanted = self._wanted or self._needed(), None
        return self.in_flight

    def loaded(self, request: Request, page: Page, held: Held) -> Change:
        if request is not self.in_flight:
            return Change()
        self.in_flight = None
        if request.edge == ELSEWHERE:
            return self._replace(request, page)
        # A message that arrived meanwhile may have recycled the item that the cursor belongs to.
        if request.kind == BEFORE:
            if request.target != self.older_cursor:
                return Change()
            self.items = page.items + self.items
            self.older_cursor = page.older_cursor
            return self._recycle(page.items, OLDER, held)
        if request.target != self.items[-1].cursor:
            return Change()
        self.items, self.stale = self.items + page.items, False
        self._learn(page, catching_up=self.at_live_edge)
        return self._recycle(page.items, NEWER, held)

    def failed(self, request: Request, gone: bool = False) -> None:
        """`gone` means that the target has been cut away, so asking again cannot help."""
        if request is not self.in_flight:
            return
        self.in_flight = None
        if gone and request.kind != LATEST:
            if request.edge != ELSEWHERE:
                self.stale, self._mending = True, False
            return
        self.failures[request.edge] = request

    def arrived(self, item: Item, revision: int, held: Held, watched: bool = False) -> Change:
        """`watched` marks a reply that has been on the page while it streamed."""
        if revision != self.revision:
            return Change()
        if self.stale or not self.at_live_edge or item.position != self.last_position + 1:
            self.grew(item.position)
            return Change()
        if watched:
            self.length = max(self.length, item.position)
        self.grew(item.position)
        self.items = self.items + [item]
        return self._recycle([item], NEWER, held)

    def grew(self, length: int) -> None:
        """The conversation is at least this long."""
        if length > self.length:
            if not self.following:
                self.follow.unseen += length - self.length
            self.length = length

    def heard(
        self, revision: int, length: int, kept: int = 0, visible: "tuple[int, int] | None" = None
    ) -> Change:
        """The live channel's word on the conversation. Its latest cut left `kept` items alone."""
        if revision == self.revision:
            self.grew(length)
        if revision <= self.revision:
            return Change()
        one_cut = revision == self.revision + 1
        self.revision, self.length, self.follow.unseen = revision, length, 0
        if self.in_flight:  # Its answer may have been read before the cut.
            request, self.in_flight = self.in_flight, None
            if request.edge == ELSEWHERE:
                self._wanted = Request(request.kind, request.target)
        if one_cut and self.last_position <= kept and not self.stale:
            if length == self.last_position:
                self.newer_cursor = None
            return Change()
        self.stale, self._mending = True, False
        if not visible or self.following or self.awaiting_cut:
            return Change()
        # What is being read may have survived. Keep that much, and ask what follows it now.
        end = kept if one_cut else visible[1]
        survivors = [item for item in self.items if item.position <= end]
        if not survivors or survivors[-1].position < visible[0]:
            return Change()
        dropped, self.items, self._mending = self.items[len(survivors) :], survivors, True
        self.failures.pop(NEWER, None)
        return Change(dropped=dropped)

    # Transitions

    def _needed(self) -> "Request | None":
        if self.awaiting_cut:
            return None
        if self.stale and self._mending:
            return None if NEWER in self.failures else Request(AFTER, self.items[-1].cursor)
        far_behind = self.following and self.length - self.last_position > self.page_size
        if self.stale or (self.behind and (far_behind or not self.items)):
            return None if ELSEWHERE in self.failures else Request(LATEST)
        if self.behind and NEWER not in self.failures:
            return Request(AFTER, self.items[-1].cursor)
        for edge, kind, cursor in (
            (OLDER, BEFORE, self.older_cursor),
            (NEWER, AFTER, self.newer_cursor),
        ):
            if cursor and edge in self._approached and edge not in self.failures:
                return Request(kind, cursor)
        return None

    def _overtake(self, request: "Request | None") -> Change:
        self.in_flight, self._wanted = None, request
        self.failures.pop(ELSEWHERE, None)
        return Change()

    def _go(self, change: Change, view: str) -> Change:
        self.follow.set(view == BOTTOM)
        self._approached.clear()
        change.view = view
        return change

    def _replace(self, request: Request, page: Page) -> Change:
        change = Change(page.items, self.items)
        self.items, self.older_cursor, self.stale = page.items, page.older_cursor, False
        self._learn(page)
        self.failures.clear()
        target = None
        if request.kind == AROUND:
            target = self.find(request.target)
        elif request.kind == QUESTION and self.items:
            number = min(int(request.target), self.items[-1].turn)
            target = next(item for item in self.items if item.turn >= number)
        return self._go(change, target.id if target else BOTTOM)

    def _learn(self, page: Page, catching_up: bool = False) -> None:
        """Takes in a page that ends the window.

        Catching up stays at the live edge throughout, or a reply that is being read would vanish.
        """
        if page.revision > self.revision:
            self.revision, self.length = page.revision, 0
        self.length = max(self.length, self.last_position + (page.newer_cursor is not None))
        self.newer_cursor = None if catching_up else page.newer_cursor
        if not self.at_live_edge:
            self.follow.set(False)

    def _recycle(self, added: "list[Item]", edge: str, held: Held) -> Change:
        before = self.items
        head, tail = excess([item.position for item in before], self.maximum, edge, held)
        self.items = before[head : len(before) - tail]
        if head:
            self.older_cursor = self.items[0].cursor
            self.failures.pop(OLDER, None)
        if tail:
            self.newer_cursor = self.items[-1].cursor
            self.follow.set(False)
            self.failures.pop(NEWER, None)
        gone = before[:head] + before[len(before) - tail :]
        if added or gone:
            self._approached.clear()  # The sentinels have moved, and will be looked at afresh.
        kept = [item for item in added if item not in gone]
        return Change(kept, [item for item in gone if item not in added], edge)

    def _question(self, number: int) -> "Item | None":
        """The first item of that turn, if the window certainly holds it."""
        for index, item in enumerate(self.items):
            if item.turn >= number:
                certain = item.position == 1 or (index > 0 and item.turn == number)
                return item if certain else None
        return None
