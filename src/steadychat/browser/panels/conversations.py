"""The list of conversations. Each is a page of its own, so no response can land in another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import (
    Timer,
    as_list,
    bridge,
    document,
    find,
    find_all,
    focus,
    listen,
    notify,
)
from steadychat.core.anchor import WHOLE

TYPING_MS = 120
PAUSE_MS = 300  # An import changes the list all the time.
PAGE_SIZE, MAX_ROWS = 30, 200


def start(page: Page) -> None:
    Conversations(page)


class Conversations:
    def __init__(self, page: Page) -> None:
        self._address = page.travel.address
        self._list, self._filter = find("#conversations"), find("#sidebar input")
        self._asked = 0
        self._creating = self._refresh_due = False
        self._typing, self._pause = Timer(self._filtered), Timer(self._refresh)
        listen(js.window, "pageshow", self._returned)
        controls.on(
            {
                "new": self._create,
                "page-list": self._page,
                "filter-list": lambda _: self._typing.start(TYPING_MS),
                "refresh-list": self._refresh_soon,
            }
        )

    def _create(self, _: object) -> None:
        def answered(response: api.Response) -> None:
            if response.ok and self._address:
                self._address.open(response.data["id"])
            else:
                self._creating = False
                notify(response.problem)

        if not self._creating:
            self._creating = True
            api.request("POST", api.url("sessions"), answered)

    def _returned(self, _: object) -> None:
        self._creating = False

    def _page(self, button: Any) -> None:
        """The next page takes the place of its button."""
        side, row = button.getAttribute("data-side"), button.parentElement

        def add(rows: list[Any]) -> None:
            if not row.isConnected:
                return
            # The rows that are here already go on beyond the page's other end.
            other = "after" if side == "before" else "before"
            rows = [new for new in rows if not find(f'[data-side="{other}"]', new)]
            links = [new for new in rows if new.hasAttribute("data-session")]
            self._keeping_place(lambda: row.replaceWith(*rows))
            if links:
                focus(find("a", links[0 if side == "before" else -1]))

        self._ask(add, PAGE_SIZE, **{side: button.getAttribute("data-cursor")})

    def _filtered(self) -> None:
        def replace(rows: list[Any]) -> None:
            self._list.replaceChildren(*rows)
            self._list.scrollTop = 0

        self._ask(replace, PAGE_SIZE)

    def _refresh_soon(self, _: object) -> None:
        if not self._refresh_due:
            self._refresh_due = True
            self._pause.start(PAUSE_MS)

    def _refresh(self) -> None:
        """Fetches again as many rows as are here, around those on screen."""

        def replace(rows: list[Any]) -> None:
            focused = document.activeElement
            row = focused.closest("#conversations [data-session]")
            self._keeping_place(lambda: self._list.replaceChildren(*rows))
            successor = row and self._row(row.getAttribute("data-session"))
            if successor:
                focus(find(focused.localName, successor))

        self._refresh_due = False
        count = len(find_all("[data-session]", self._list))
        at_top = count <= MAX_ROWS and not find('[data-side="after"]', self._list)
        shown = [name for name, _ in self._on_screen() if name != api.SESSION]
        around = None if at_top or not shown else shown[len(shown) // 2]
        self._ask(replace, max(PAGE_SIZE, min(count, MAX_ROWS)), around=around)

    def _ask(self, then: Callable[[list[Any]], None], limit: int, **position: object) -> None:
        self._asked = asked = self._asked + 1

        def answered(response: api.Response) -> None:
            if not response.ok:
                notify(response.problem)
            elif asked == self._asked:
                then(as_list(bridge.parse(response.markup, "rows").children))

        title = bridge.value(self._filter) or None
        api.get("sessions", answered, view="page", limit=limit, title=title, **position)

    def _row(self, session_id: str) -> Any:
        return find(f'[data-session="{session_id}"]', self._list)

    def _on_screen(self) -> list[tuple[str, float]]:
        top, bottom = bridge.top(self._list, WHOLE), bridge.bottom(self._list, WHOLE)
        rows = [(row, bridge.top(row, WHOLE)) for row in find_all("[data-session]", self._list)]
        return [(row.getAttribute("data-session"), y) for row, y in rows if top <= y < bottom]

    def _keeping_place(self, change: Callable[[], object]) -> None:
        """Most rows on screen stay where they are, though one may have moved to the top."""
        at_top = not self._list.scrollTop and not find('[data-side="after"]', self._list)
        before = [] if at_top else self._on_screen()
        change()
        groups = find_all("[data-group]", self._list)
        for earlier, later in zip(groups, groups[1:]):  # A day may span two pages.
            if earlier.textContent == later.textContent:
                later.remove()
        after = [(self._row(name), y) for name, y in before]
        shifts = sorted([bridge.top(row, WHOLE) - y for row, y in after if row])
        if shifts:
            self._list.scrollTop += shifts[len(shifts) // 2]
