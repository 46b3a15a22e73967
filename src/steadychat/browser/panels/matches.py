"""The bar that steps through a search's matches, in the order of the conversation.

Each match is a place in the history. The server marks one message at a time, as it is reached.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.panels.jumps import Jumps
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import (
    as_list,
    bridge,
    control,
    find,
    find_all,
    focus,
    from_template,
    index_of,
    keep_focus,
    listen,
    notify,
    state,
    t,
)
from steadychat.browser.platform.morph import morph
from steadychat.browser.thread.address import Address
from steadychat.browser.thread.bubbles import id_of
from steadychat.core import place
from steadychat.core.place import Place
from steadychat.core.sending import POSTING, SEEKING

MATCHES = "mark:not([data-continued])"


def start(page: Page) -> None:
    if page.travel.address:
        Matches(page, page.travel.address)


class Matches:
    def __init__(self, page: Page, address: Address) -> None:
        self._thread, self._reading, self._address = page.thread, page.travel.reading, address
        self._jumps = Jumps(page.thread)
        self._bar = from_template("match-bar")
        self._query, self._messages, self._asked = "", "", 0
        self._pressed: Any = None
        """A jump takes the focus, but whoever steps with a key must be able to step again."""
        self._thread.landed.connect(self._landed)
        self._sending = page.outbox.sending
        page.outbox.changed.connect(self._close_on_send)
        listen(js.window, "popstate", self._close_on_leaving)
        controls.on(
            {
                "go-to-match": self._open,
                "previous-match": lambda button: self._step(button, -1),
                "next-match": lambda button: self._step(button, 1),
                "change-query": lambda button: controls.act("open-search", button),
                "close-matches": lambda _: self._close(),
            }
        )
        opening = state["opening"]
        bubble = opening and self._thread.bubbles.row(opening["message_id"])
        if address.search and opening and bubble:  # The server has marked it and gone there.
            self._begin(address.search)
            at = Place("", opening["part"], opening["offset"])
            self._choose(self._match_at(bubble, at))
            self._ask(opening["message_id"], 0, lambda _: self._choose(self._reading.match))

    def _open(self, address: str) -> None:
        """Goes to a hit's address, or returns to one in the history, which also has a place."""
        parameters = place.parameters(address)
        at = place.read(parameters["m"], parameters.get("at", ""))
        returning = "at" in parameters
        if not returning:
            self._address.leave()
        self._begin(parameters["q"])

        def locate(bubble: Any) -> Place:
            centred = self._centre(bubble, self._match_at(bubble, at))
            return at if returning else centred

        self._ask(at.message_id, 0, lambda response: self._go(response, locate))

    def _step(self, button: Any, step: int) -> None:
        match = self._reading.match
        bubble = match.closest("article") if match and match.isConnected else self._reading.bubble()
        if not bubble:
            return
        matches = find_all(MATCHES, bubble)
        index = index_of(match, matches) + step

        def locate(bubble: Any) -> Place:
            self._pressed = button
            found = find_all(MATCHES, bubble) or [None]
            return self._centre(bubble, found[0 if step > 0 else -1])

        def answered(response: api.Response) -> None:
            self._address.leave()
            self._go(response, locate)

        if 0 <= index < len(matches):
            self._asked, self._pressed = self._asked + 1, button
            self._address.leave()
            self._thread.go(self._centre(bubble, matches[index]))
        else:
            self._ask(id_of(bubble), step, answered)

    def _begin(self, search: str) -> None:
        if search != self._address.search:
            self._unmark()
        self._address.search = search
        self._query = js.URLSearchParams.new("q=" + search).get("q")
        control("change-query", self._bar).textContent = self._query
        if not self._bar.isConnected:
            find(".notices").prepend(self._bar)

    def _close(self) -> None:
        self._asked += 1
        keep_focus(self._bar, self._thread.viewport)
        self._bar.remove()
        self._unmark()
        self._address.search = self._reading.match = None
        self._address.write()

    def _close_on_send(self) -> None:
        if self._bar.isConnected and self._sending.phase in (SEEKING, POSTING):
            self._close()

    def _close_on_leaving(self, _: object) -> None:
        """Back has led to a place that is no match."""
        if self._bar.isConnected and "q" not in place.parameters(js.location.search):
            self._close()

    def _ask(self, message_id: str, step: int, then: Callable[[api.Response], object]) -> None:
        self._asked = asked = self._asked + 1

        def answered(response: api.Response) -> None:
            if asked == self._asked and response.ok:
                self._messages = response.data["count"]
                then(response)
            elif asked == self._asked:
                notify(response.problem)

        api.get("search/marked", answered, q=self._query, message_id=message_id, step=step)

    def _go(self, response: api.Response, locate: Callable[[Any], Place]) -> None:
        def mark(bubble: Any) -> None:
            marked = bridge.parse(response.markup, "bubble")
            if find("mark:not([data-part] *)", marked):  # As in a step's name, or a source's.
                morph(bubble, marked)
                return
            for part in find_all("[data-part]:has(mark)", marked):  # Quicker than a morph.
                shown = find(f'[data-part="{part.getAttribute("data-part")}"]', bubble)
                if shown:
                    shown.replaceChildren(*as_list(part.childNodes))

        def arrived(bubble: Any) -> Place:
            self._thread.view.hold(lambda: mark(bubble))
            return locate(bubble)

        self._jumps.to(response.data["id"], arrived)

    def _unmark(self) -> None:
        def unwrap() -> None:
            for mark in find_all("mark", self._thread.viewport):
                mark.replaceWith(*as_list(mark.childNodes))

        self._thread.view.hold(unwrap)

    def _match_at(self, bubble: Any, at: Place) -> Any:
        """The first from a place on or, where none is given, the best."""
        matches = find_all(MATCHES, bubble)
        if at.part == place.WHOLE_MESSAGE:
            return find("[data-best]", bubble) or find(MATCHES, bubble)
        low, high = 0, len(matches) - 1
        while low < high:
            middle = (low + high) // 2
            its = self._jumps.place(bubble, matches[middle], 0)
            before = (its.part, its.offset) < (at.part, at.offset)
            low, high = (middle + 1, high) if before else (low, middle)
        return matches[low] if matches else None

    def _centre(self, bubble: Any, match: Any) -> Place:
        self._choose(match)
        return self._jumps.place(bubble, match, self._thread.scroller.measure().height / 2)

    def _choose(self, match: Any) -> None:
        for mark in find_all("mark[aria-current]", self._thread.viewport):
            mark.removeAttribute("aria-current")
        self._reading.match, label = match, self._messages
        if match and match.isConnected:
            match.setAttribute("aria-current", "true")
            bubble = match.closest("article")
            for fold in find_all("details:has(mark[aria-current])", bubble):
                fold.open = True
            matches = find_all(MATCHES, bubble)
            label = t("match_of", index_of(match, matches) + 1, len(matches), label)
        find("span", self._bar).textContent = label

    def _landed(self) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed:
            focus(pressed)
