"""The live channel's socket, opened again whenever it drops."""

import json

import js
from pyscript.ffi import create_proxy

from steadychat.browser import api
from steadychat.browser.dom import Timer, bridge, find, listen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from steadychat.browser.live import Live

GONE = 4404
WAITS = (250, 500, 1000, 2000, 3000)


class Channel:
    def __init__(self) -> None:
        self.connected = False
        self._proxies = create_proxy(self._frame), create_proxy(self._closed)
        self._socket: Any = None
        self._failures = 0
        self._retry = Timer(self._connect)

    def open(self, live: "Live") -> None:
        self._live = live
        # An open socket would keep the page out of the back-forward cache.
        listen(js.window, "pagehide", lambda _: self._drop())
        listen(js.window, "pageshow", lambda event: self._connect() if event.persisted else None)
        # After a change of network, a socket can look open for minutes while it is dead.
        listen(js.window, "online", lambda _: self._connect())
        listen(js.window, "offline", lambda _: self._lost())
        self._connect()

    def _connect(self) -> None:
        self._drop()
        self._socket = bridge.connect(api.url("live", session_id=api.SESSION), *self._proxies)

    def _drop(self) -> None:
        self._retry.cancel()
        self.connected = False
        if self._socket:
            self._socket.onmessage = self._socket.onclose = None
            self._socket.close()
            self._socket = None

    def _frame(self, text: str, markup: "Any") -> None:
        self._live.frame(json.loads(text), markup)
        if not self.connected:
            self.connected = True
            find("#offline").hidden = True
            if self._failures:
                self._failures = 0
                self._live.reconnected()

    def _closed(self, event: "Any") -> None:
        if event.code == GONE:
            self._drop()
            find("#offline").hidden, find("#deleted").hidden = True, False
        else:
            self._lost()

    def _lost(self) -> None:
        self._drop()
        find("#offline").hidden = False
        self._retry.start(WAITS[min(self._failures, len(WAITS) - 1)])
        self._failures += 1
