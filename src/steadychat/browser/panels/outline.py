"""The navigator's Outline tab. While it is out of sight, it does nothing."""

from __future__ import annotations

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.panels.jumps import Jumps
from steadychat.browser.panels.navigator import Entries, ask_for_page, centred, show_tab
from steadychat.browser.platform import controls
from steadychat.browser.platform.dom import bridge, find, find_all, is_plain_click, listen, state
from steadychat.browser.platform.pane import Pane
from steadychat.browser.platform.scroller import layout
from steadychat.core.anchor import WHOLE, first_below
from steadychat.core.items import ELSEWHERE, NEWER, OLDER, Held, Item
from steadychat.core.outline import END, Outline, named, spot_of
from steadychat.core.place import Place
from steadychat.core.protocol import StateFrame

PAGE_SIZE = 60
HEADINGS = "[data-part] :is(h1, h2, h3, h4, h5, h6):not(details *)"
LANDING_Y = 12
READING_Y = 40
"""A heading above this line has been reached."""


def start(page: Page) -> None:
    OutlineTab(page)


class OutlineTab:
    def __init__(self, page: Page) -> None:
        self._panel = panel = find("#outline")
        self._thread, self._address = page.thread, page.travel.address
        self._reading = page.travel.reading
        self._jumps = Jumps(page.thread)
        self._window = Outline(PAGE_SIZE, state["turn_max"])
        self._entries = Entries(find("ol", panel), "data-heading")
        viewport = find(".turns", panel)
        self._pane = pane = Pane(self._window, "outline", panel, viewport, self._entries, self)
        self._version: object = None
        self._stale = True
        self._sought: tuple[int, int] | None = None
        """The list goes once to each spot that is read; after that it is free to be browsed."""
        self._revealed = ""
        self._kept, self._kept_y = "", 0.0
        """The entry that stays where it is while the list is fetched again."""
        pane.changed.connect(self._changed)
        pane.missed.connect(self._start_over)
        pane.view.reached.connect(lambda edge: ask_for_page(pane, edge))
        listen(panel, "click", self._clicked, passive=False)
        listen(find("#questions"), "toggle", lambda _: self._appeared())
        page.channel.on("state", self._state)
        page.channel.reconnected.connect(pane.retry)
        page.thread.scroller.rested.connect(self._follow)
        page.thread.pane.changed.connect(lambda _: self._follow())
        controls.on(
            {
                "show-outline": self._show,
                "earlier-headings": lambda _: ask_for_page(pane, OLDER),
                "later-headings": lambda _: ask_for_page(pane, NEWER),
            }
        )

    def held(self) -> Held:
        if self._window.find(self._kept):
            self._kept_y = self._pane.scroller.y_of(self._entries.row(self._kept))
        return Held(self._pane.near(0))

    def landing(self, item_id: str) -> float:
        row = self._entries.row(item_id)
        if item_id == self._kept and self._panel.checkVisibility():
            return self._pane.scroller.offset_at(bridge.top(row, WHOLE) - self._kept_y)
        return centred(self._pane, row)

    def _show(self, _: object) -> None:
        show_tab("outline")
        self._appeared()

    def _appeared(self) -> None:
        self._sought, self._revealed = None, ""
        self._follow()

    def _start_over(self) -> None:
        """What the list was fetched around has been cut."""
        if not self._window.failures:  # If even the latest page failed, the reader retries.
            self._pane.update(self._window.seek("", END))
            self._sought = None

    def _state(self, frame: StateFrame, _: object) -> None:
        version = frame["length"], frame["revision"], frame["amended"]
        if version != self._version:
            self._version, self._stale = version, True
            self._follow()

    def _changed(self, _: object) -> None:
        self._follow()
        empty = not (self._window.items or self._window.in_flight or self._window.failures)
        find(".nothing", self._panel).hidden = not empty

    def _follow(self) -> None:
        """Marks the chapter being read, and fetches the list where it is stale or elsewhere."""
        window = self._window
        replacing = window.in_flight and window.in_flight.edge == ELSEWHERE
        if replacing or not (self._thread.window.up_to_date and self._panel.checkVisibility()):
            return
        message_id, spot = self._spot()
        moved, self._sought = spot != self._sought, spot
        stale, self._stale = self._stale, False
        if (moved and not window.knows(spot)) or (stale and not window.items):
            self._kept = ""
            self._pane.update(window.seek(message_id, spot))
        elif stale:
            self._fetch_again()
        else:
            self._mark(window.over(spot))

    def _fetch_again(self) -> None:
        window, scroller = self._window, self._pane.scroller
        middle = scroller.screen_top() + scroller.measure().height / 2
        index = first_below(layout, self._entries.lists[0], len(window.items), middle)
        item = window.items[min(index, len(window.items) - 1)]
        self._kept = item.id
        self._pane.update(
            window.seek(named(item.id)[0], END if window.following else spot_of(item))
        )

    def _spot(self) -> tuple[str, tuple[int, int]]:
        thread, items = self._thread, self._thread.window.items
        if thread.window.following or not items:
            return "", END
        match, line = self._reading.match, thread.scroller.screen_top() + READING_Y
        if match and thread.scroller.shows(match):
            line = bridge.bottom(match, WHOLE)
        item = items[
            min(first_below(layout, thread.bubbles.list, len(items), line), len(items) - 1)
        ]
        headings = find_all(HEADINGS, thread.bubbles.row(item.id))
        passed = sum(1 for heading in headings if bridge.top(heading, WHOLE) < line)
        return item.id, (item.position, passed - 1)

    def _mark(self, item: Item | None) -> None:
        for link in find_all("[aria-current]", self._panel):
            link.removeAttribute("aria-current")
        if item:
            row = self._entries.row(item.id)
            row.firstElementChild.setAttribute("aria-current", "true")
            if item.id != self._revealed:
                self._revealed = item.id
                self._pane.scroller.reveal(row)

    def _clicked(self, event: Any) -> None:
        link = event.target.closest("[data-heading]")
        if event.target.closest('[data-action="retry"]'):
            self._pane.retry()
        elif link and self._address and is_plain_click(event):
            event.preventDefault()
            message_id, number = named(link.getAttribute("data-heading"))

            def locate(bubble: Any) -> Place:
                heading = bubble.querySelectorAll(HEADINGS).item(number)
                return self._jumps.place(bubble, heading, LANDING_Y)

            self._address.leave()
            self._jumps.to(message_id, locate)
