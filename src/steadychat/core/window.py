"""The window: one contiguous, bounded slice of a conversation.

Each public method is an event, and nothing else writes its fields. An event updates the state and
returns the `Change` that the page must make. The page then fetches what `next_request` returns.

    event          request       window afterwards                       view
    latest         latest page   replaced, at the live edge              bottom, following
    approach       before/after  extended, the other side recycled       still
    jump           none/around   unchanged, or replaced once it is here  the item at the top
    arrived        none          appended, or counted as unseen          still, unless following
    server_state   what's missed contiguous again, also after a cut      still, unless following
    failed         none          unchanged, with a retry at that edge    still

    phase        the items                                       asks for
    READY        are a slice of the conversation                 a page where the reader is near
    CATCHING_UP  ended at the live edge, but messages are missed  those messages
    MENDING      are what a cut left of them                     what follows them now
    STALE        have been cut, and show until they are replaced  the latest page
    CUTTING      are still good; this page is making a cut       only what the reader asks for
    CUT          have been cut by this page, which will say where to go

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

READY, CATCHING_UP, MENDING, STALE = "ready", "catching up", "mending", "stale"
CUTTING, CUT = "cutting", "cut"

# A phase that an event does not list stays as it is. CATCHING_UP is READY with messages missing.
TRANSITIONS = {
    "all cut": {READY: STALE, MENDING: STALE, CUTTING: CUT},
    "tail cut": {STALE: MENDING},
    "extended": {MENDING: READY},
    "replaced": {MENDING: READY, STALE: READY, CUT: CUTTING},
    "own cut begun": {READY: CUTTING, MENDING: CUT, STALE: CUT},
    "own cut ended": {CUTTING: READY, CUT: STALE},
}


class Window:
    def __init__(
        self, page: Page, length: int, page_size: int, maximum: int, following: bool
    ) -> None:
        self.page_size = page_size
        self.maximum = maximum
        self.follow = Follow(following)
        self.in_flight: Request | None = None
        self.failures: dict[str, Request] = {}
        self._phase = READY
        self._wanted: Request | None = None
        self._approached: set[str] = set()
        self.items = page.items
        self.older_cursor = page.older_cursor
        self.newer_cursor = page.newer_cursor
        self.revision = page.revision
        self.length = length
        """How many items the conversation is known to have."""

    @property
    def phase(self) -> str:
        missing = self.at_live_edge and self.length > self.last_position
        return CATCHING_UP if self._phase == READY and missing else self._phase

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
    def up_to_date(self) -> bool:
        return self.phase in (READY, CUTTING)

    @property
    def _intact(self) -> bool:
        return self._phase in (READY, CUTTING)

    def find(self, item_id: str) -> Item | None:
        for item in self.items:
            if item.id == item_id:
                return item
        return None

    def edge_state(self, edge: str) -> str:
        """What an edge shows. A failed jump's retry stands for all, so that none covers another."""
        if edge in self.failures and (edge == ELSEWHERE or ELSEWHERE not in self.failures):
            return "failed"
        if self.in_flight and self.in_flight.edge == edge and self.phase != CATCHING_UP:
            return "loading"
        more = {OLDER: self.older_cursor, NEWER: self.newer_cursor}.get(edge)
        return "more" if more else "end"

    # The reader's events

    def approach(self, edge: str, near: bool = True) -> None:
        (self._approached.add if near else self._approached.discard)(edge)

    def latest(self, refresh: bool = False) -> Change:
        if refresh or not self._intact or NEWER in self.failures or not self.at_live_edge:
            return self._overtake(Request(LATEST))
        self._overtake(None)
        return self._go(Change(), BOTTOM)

    def jump(self, item_id: str, refresh: bool = False) -> Change:
        if refresh or not self._intact or self.find(item_id) is None:
            return self._overtake(Request(AROUND, item_id))
        self._overtake(None)
        return self._go(Change(), item_id)

    def jump_to_question(self, number: int) -> Change:
        item = self._question(number)
        return self.jump(item.id) if item else self._overtake(Request(QUESTION, str(number)))

    def retry(self) -> None:
        failures, self.failures = self.failures, {}
        for edge, request in failures.items():
            if edge == ELSEWHERE:
                self._overtake(request)
            else:
                self.approach(edge)

    def jump_to_reply(self, reply_id: str) -> Change:
        """The running reply is no item, and shows only at the live edge."""
        self._overtake(None)
        return self._go(Change(), reply_id)

    def begin_cut(self) -> None:
        """Other pages' word of this cut must not move the view before its maker does."""
        self._enter("own cut begun")

    def end_cut(self) -> None:
        self._enter("own cut ended")

    def rest(self, held: Held) -> Change:
        """Recycles what a selection, or bubbles of unknown height, kept beyond the maximum."""
        return self._recycle([], NEWER, held)

    # The network's events

    def next_request(self) -> Request | None:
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
        self.items = self.items + page.items
        self._enter("extended")
        self._learn(page, catching_up=self.at_live_edge)
        return self._recycle(page.items, NEWER, held)

    def failed(self, request: Request, gone: bool = False) -> None:
        """`gone` means that the target has been cut away, so asking again cannot help."""
        if request is not self.in_flight:
            return
        self.in_flight = None
        if gone and request.kind != LATEST:
            if request.edge != ELSEWHERE:
                self._enter("all cut")
            return
        self.failures[request.edge] = request

    def arrived(self, item: Item, revision: int, held: Held, watched: bool = False) -> Change:
        """`watched` marks a reply that has been on the page while it streamed."""
        if revision != self.revision:
            return Change()
        if not self._intact or not self.at_live_edge or item.position != self.last_position + 1:
            self.grew(item.position)
            return Change()
        if watched:
            self.length = max(self.length, item.position)
        self.grew(item.position)
        self.items = self.items + [item]
        return self._recycle([item], NEWER, held)

    def reopened(self, item_id: str) -> Change:
        """The last message has become the running reply again. The cut that says so follows."""
        if not (self.at_live_edge and self.items and self.items[-1].id == item_id):
            return Change()
        dropped, self.items, self.length = self.items[-1:], self.items[:-1], self.last_position - 1
        return Change(dropped=dropped)

    def grew(self, length: int) -> None:
        """The conversation is at least this long."""
        if length > self.length:
            self.follow.arrived(length - self.length)
            self.length = length

    def server_state(
        self, revision: int, length: int, kept: int = 0, visible: tuple[int, int] | None = None
    ) -> Change:
        """The live channel's word on the conversation. Its latest cut left `kept` items alone."""
        if revision == self.revision:
            self.grew(length)
        if revision <= self.revision:
            return Change()
        one_cut = revision == self.revision + 1
        self.revision, self.length = revision, length
        self.follow.cut()
        if self.in_flight:  # Its answer may have been read before the cut.
            request, self.in_flight = self.in_flight, None
            if request.edge == ELSEWHERE:
                self._wanted = Request(request.kind, request.target)
        if one_cut and self.last_position <= kept and self._intact:
            if length == self.last_position:
                self.newer_cursor = None
            return Change()
        self._enter("all cut")
        if not visible or self.following or self._phase == CUT:
            return Change()
        # What is being read may have survived. Keep that much, and ask what follows it now.
        end = kept if one_cut else visible[1]
        survivors = [item for item in self.items if item.position <= end]
        if not survivors or survivors[-1].position < visible[0]:
            return Change()
        dropped, self.items = self.items[len(survivors) :], survivors
        self._enter("tail cut")
        self.failures.pop(NEWER, None)
        return Change(dropped=dropped)

    # Transitions

    def _enter(self, event: str) -> None:
        self._phase = TRANSITIONS[event].get(self._phase, self._phase)

    def _needed(self) -> Request | None:
        phase = self.phase
        if phase in (CUTTING, CUT):
            return None
        far_behind = self.following and self.length - self.last_position > self.page_size
        if phase == STALE or (phase == CATCHING_UP and (far_behind or not self.items)):
            return None if ELSEWHERE in self.failures else Request(LATEST)
        if phase != READY and NEWER not in self.failures:
            return Request(AFTER, self.items[-1].cursor)
        if phase == MENDING:
            return None
        for edge, kind, cursor in (
            (OLDER, BEFORE, self.older_cursor),
            (NEWER, AFTER, self.newer_cursor),
        ):
            if cursor and edge in self._approached and edge not in self.failures:
                return Request(kind, cursor)
        return None

    def _overtake(self, request: Request | None) -> Change:
        self.in_flight, self._wanted = None, request
        self.failures.pop(ELSEWHERE, None)
        return Change()

    def _go(self, change: Change, view: str) -> Change:
        (self.follow.start if view == BOTTOM else self.follow.stop)()
        self._approached.clear()
        change.view = view
        return change

    def _replace(self, request: Request, page: Page) -> Change:
        change = Change(page.items, self.items)
        self.items, self.older_cursor = page.items, page.older_cursor
        self._enter("replaced")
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
            self.follow.stop()

    def _recycle(self, added: list[Item], edge: str, held: Held) -> Change:
        before = self.items
        head, tail = excess([item.position for item in before], self.maximum, edge, held)
        self.items = before[head : len(before) - tail]
        if head:
            self.older_cursor = self.items[0].cursor
            self.failures.pop(OLDER, None)
        if tail:
            self.newer_cursor = self.items[-1].cursor
            self.follow.stop()
            self.failures.pop(NEWER, None)
        gone = before[:head] + before[len(before) - tail :]
        if added or gone:
            self._approached.clear()  # The sentinels have moved, and will be looked at afresh.
        kept = [item for item in added if item not in gone]
        return Change(kept, [item for item in gone if item not in added], edge)

    def _question(self, number: int) -> Item | None:
        """The first item of that turn, if the window certainly holds it."""
        for index, item in enumerate(self.items):
            if item.turn >= number:
                certain = item.position == 1 or (index > 0 and item.turn == number)
                return item if certain else None
        return None
