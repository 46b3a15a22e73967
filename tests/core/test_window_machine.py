"""Any order of events, with late and failed responses, keeps the window's invariants."""

import itertools

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from steadychat.core.items import BEYOND, BOTTOM, ELSEWHERE, NEWER, OLDER, Change, Held, Item, Page
from steadychat.core.window import CUT, CUTTING, READY, Window

PAGE, MAX = 3, 6
GONE = "gone"
fractions = st.floats(0, 1, exclude_max=True)


def pick(items, fraction):
    return items[int(fraction * len(items))]


def ids(items):
    return [item.id for item in items]


class WindowMachine(RuleBasedStateMachine):
    @initialize(length=st.integers(0, 30))
    def open(self, length):
        self.names, self.revision, self.kept = map(str, itertools.count()), 0, 0
        self.stored, self.parent = [], {}
        for _ in range(length):
            self.store()
        self.window = Window(self.slice(length - PAGE, length), length, PAGE, MAX, following=True)
        self.dom = list(self.window.items)
        self.reading = self.dom[-1:]
        self.selected = None
        self.sent, self.answered, self.channel = [], [], []

    # The server

    def store(self):
        name, position = next(self.names), len(self.stored) + 1
        self.parent[name] = self.stored[-1].id if self.stored else None
        self.stored.append(Item(name, position, f"cursor {name}", (position + 1) // 2))

    def slice(self, start, end):
        start, end = max(0, start), min(end, len(self.stored))
        items = [Item(i.id, i.position, i.cursor, i.turn) for i in self.stored[start:end]]
        older = self.stored[min(start, end - 1)].cursor if start else None
        newer = self.stored[end - 1].cursor if end < len(self.stored) else None
        return Page(items, older, newer, self.revision)

    def answer(self, request):
        if request.kind == "latest":
            return self.slice(len(self.stored) - PAGE, len(self.stored))
        if request.kind == "question":
            turn = min(int(request.target), self.stored[-1].turn if self.stored else 0)
            return self.slice(2 * turn - 3, max(2 * turn, PAGE))
        for at, item in enumerate(self.stored):
            if request.target in (item.id, item.cursor):
                start = {"before": at - PAGE, "after": at + 1, "around": at - 1}[request.kind]
                return self.slice(start, start + PAGE)
        return GONE

    def tell_state(self):
        self.channel.append((self.revision, len(self.stored), self.kept))

    @rule()
    def a_message_is_written(self):
        self.store()
        self.channel.append((self.stored[-1], self.revision))

    @rule(at=fractions, restored=st.integers(0, 4))
    def the_conversation_is_cut(self, at, restored):
        self.kept = int(at * len(self.stored))
        del self.stored[self.kept :]
        self.revision += 1
        for _ in range(restored):
            self.store()
        self.tell_state()

    @precondition(lambda self: self.sent)
    @rule(which=fractions)
    def the_server_reads(self, which):
        self.sent.remove(request := pick(self.sent, which))
        self.answered.append((request, self.answer(request)))

    # The network

    @precondition(lambda self: self.answered)
    @rule(which=fractions, fails=st.sampled_from([False, False, False, True]))
    def a_response_comes(self, which, fails):
        self.answered.remove(response := pick(self.answered, which))
        request, page = response
        overtaken, was_following = request is not self.window.in_flight, self.window.following
        was_live = self.window.at_live_edge
        if fails or page == GONE:
            self.window.failed(request, gone=not fails)
            change = Change()
        else:
            change = self.window.loaded(request, page, self.held())
        if fails:
            assert self.window.at_live_edge == was_live
        if overtaken or fails:
            assert (list(change.added), list(change.dropped), change.view) == ([], [], None)
        if request.edge != ELSEWHERE:
            assert change.view is None
            assert was_following or not self.window.following
        self.apply(change)

    @precondition(lambda self: self.channel)
    @rule()
    def the_channel_speaks(self):
        frame, change = self.channel.pop(0), Change()
        if isinstance(frame[0], Item):
            change = self.window.arrived(*frame, self.held())
        else:
            change = self.window.server_state(*frame, self.held().near)
            self.selected = None if change.dropped else self.selected
        assert change.view is None
        self.apply(change)

    @rule()
    def the_connection_drops_and_returns(self):
        self.channel.clear()
        self.tell_state()

    # The reader

    @precondition(lambda self: self.dom)
    @rule(to=st.sampled_from([0, 0.5, 0.99]), select=st.booleans())
    def the_reader_scrolls(self, to, select):
        item = pick(self.dom, to)
        self.reading = [item]
        self.selected = item if select else self.selected
        follow = self.window.follow
        (follow.start if item is self.dom[-1] and self.window.at_live_edge else follow.stop)()
        self.window.approach(OLDER, item is self.dom[0])
        self.window.approach(NEWER, item is self.dom[-1])
        self.apply(self.window.rest(self.held()))

    @precondition(lambda self: self.dom)
    @rule(to=st.sampled_from([0, 0.99]), pages=st.integers(1, 3), then_write=st.booleans())
    def the_reader_pages_on_a_quick_network(self, to, pages, then_write):
        """A shortcut to a full window, and to a message that overtakes a page of it."""
        for _ in range(pages):
            self.drain()
            if self.dom:
                self.the_reader_scrolls(to, select=False)
        if then_write and self.dom:
            self.the_reader_scrolls(0.99 - to, select=False)
            self.a_message_is_written()
            self.the_channel_speaks()

    @precondition(lambda self: self.parent)
    @rule(to=fractions)
    def the_reader_jumps(self, to):
        self.apply(self.window.jump(pick(list(self.parent), to)))

    @rule(number=st.integers(0, 20))
    def the_reader_asks_for_a_question(self, number):
        self.apply(self.window.jump_to_question(number))

    @rule()
    def the_reader_returns_to_the_latest(self):
        self.apply(self.window.latest())

    @rule()
    def the_reader_retries(self):
        self.window.retry()
        self.apply(Change())

    @precondition(lambda self: self.window.phase not in (CUTTING, CUT))
    @rule()
    def the_reader_begins_a_cut(self):
        self.window.begin_cut()
        self.apply(Change())

    @precondition(lambda self: self.window.phase in (CUTTING, CUT))
    @rule(at=fractions, refused=st.booleans(), frame_first=st.booleans(), restores=st.booleans())
    def the_cut_is_answered(self, at, refused, frame_first, restores):
        shown = list(self.dom)
        if not refused:
            self.the_conversation_is_cut(at, restored=2)
        if frame_first and len(self.channel) == 1 and not isinstance(self.channel[0][0], Item):
            self.the_channel_speaks()
            assert self.dom == shown, "the maker of a cut saw its window patched"
        self.window.end_cut()
        if refused:
            self.apply(Change())
        elif restores:
            self.apply(self.window.jump(self.stored[self.kept].id, refresh=True))
        else:
            self.apply(self.window.latest(refresh=True))

    @precondition(lambda self: len(self.stored) > 3 * MAX)
    @rule()
    def an_after_page_is_overtaken_by_recycling(self):
        """A selection has kept extra items, which go at rest while the next page is on its way."""
        self.apply(self.window.jump(self.stored[1].id))
        self.drain()
        if self.dom and self.window.phase == READY:
            self.the_reader_scrolls(0, select=True)
            self.the_reader_pages_on_a_quick_network(0.99, pages=3, then_write=False)
            self.selected = None
            for to in (0, 0.99):
                self.the_reader_scrolls(to, select=False)
            self.drain()

    # The page

    def held(self):
        near = (self.reading[0].position,) * 2 if self.reading else None
        if near and self.reading == self.dom[-1:]:  # What is added there will be near too.
            near = near[0], BEYOND
        return Held(near, (self.selected.position,) * 2 if self.selected in self.dom else None)

    def apply(self, change):
        if change.view is None:
            assert not set(self.reading) & set(change.dropped), "recycled under the reader"
            if self.selected in change.dropped:
                assert len(self.dom) + PAGE > 2 * MAX, "recycled a selection too early"
        kept = [item for item in self.dom if item not in change.dropped]
        added = list(change.added)
        self.dom = added + kept if change.edge == OLDER else kept + added
        if self.window.following or change.view == BOTTOM:
            self.reading = self.dom[-1:]
        elif change.view:
            self.reading = [self.window.find(change.view)]
        if request := self.window.next_request():
            self.sent.append(request)

    @invariant()
    def the_page_shows_the_window(self):
        assert self.dom == self.window.items

    @invariant()
    def contiguous(self):
        for earlier, later in itertools.pairwise(self.dom):
            assert self.parent[later.id] == earlier.id
        if self.dom:
            assert (self.window.older_cursor is None) == (self.dom[0].position == 1)

    @invariant()
    def bounded(self):
        assert len(self.dom) <= (2 * MAX if self.selected else MAX)

    @invariant()
    def following_only_at_the_live_edge(self):
        assert self.window.at_live_edge or not self.window.following

    def teardown(self):
        """With a working network and a reader at rest, it goes quiet and agrees with the store."""
        if not hasattr(self, "window"):
            return
        self.window.end_cut()
        self.the_reader_retries()
        self.drain()
        end = self.window.last_position
        assert ids(self.dom) == ids(self.stored[end - len(self.dom) : end])
        assert not self.window.at_live_edge or end == len(self.stored)

    def drain(self):
        for _ in range(500):
            if self.channel:
                self.the_channel_speaks()
            elif self.sent:
                self.the_server_reads(0)
            elif self.answered:
                self.a_response_comes(0, fails=False)
            else:
                return
        raise AssertionError("the window never went quiet")


TestWindow = WindowMachine.TestCase
TestWindow.settings = settings(max_examples=300, stateful_step_count=60)
