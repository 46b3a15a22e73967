"""Holds back responses, so that a test decides when each one arrives, or that it fails."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Self

from steadychat.testing.waiting import until

if TYPE_CHECKING:
    from playwright.sync_api import APIResponse, Page, Route


class _Held(NamedTuple):
    route: Route
    response: APIResponse


class Gate:
    """Holds the responses to requests whose address matches `url`, as `page.route` reads it.

    The server answers at once, so a held response goes stale as one on a slow network does.
    """

    def __init__(self, page: Page, url: str | re.Pattern[str] | Callable[[str], bool]) -> None:
        self.requests: list[str] = []
        """The address of every request that has matched."""
        self._page = page
        self._url = url
        self._held: list[_Held] = []
        self._fetching = 0
        self._open = False
        page.route(url, self._hold)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.open()

    @property
    def held(self) -> list[str]:
        """The addresses whose responses are being held, oldest first."""
        return [held.route.request.url for held in self._held]

    def wait(self, count: int = 1) -> None:
        """Wait until `count` responses are being held."""
        until(lambda: len(self._held) >= count, self._listen, f"a request to {self._url}")

    def release(self, index: int = 0) -> None:
        """Let one response through, the oldest by default, waiting for it if need be."""
        route, response = self._take(index)
        route.fulfill(response=response)

    def fail(self, status: int | None = None, *, index: int = 0) -> None:
        """Drop the connection in place of one response, or answer with `status`."""
        route, _ = self._take(index)
        if status is None:
            route.abort()
        else:
            route.fulfill(status=status, json={"detail": "The test failed this request."})

    def open(self) -> None:
        """Release everything, and hold nothing more."""
        if self._open or self._page.is_closed():
            return
        self._open = True
        until(lambda: not self._fetching, self._listen, f"the server to answer {self._url}")
        while self._held:
            self.release()
        self._page.unroute(self._url, self._hold)

    def _hold(self, route: Route) -> None:
        self.requests.append(route.request.url)
        if self._open:
            route.fallback()
            return
        self._fetching += 1
        try:
            response = route.fetch()
        finally:
            self._fetching -= 1
        self._held.append(_Held(route, response))

    def _take(self, index: int) -> _Held:
        self.wait(index + 1 if index >= 0 else -index)
        return self._held.pop(index)

    def _listen(self) -> None:
        # Playwright runs route handlers only while one of its own calls is waiting.
        self._page.wait_for_timeout(5)
