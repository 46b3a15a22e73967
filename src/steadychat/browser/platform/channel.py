"""The live channel: a socket that is opened again whenever it drops. See `core.connection`."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform import api
from steadychat.browser.platform.dom import Timer, bridge, document, find, listen, now, state, t
from steadychat.core.connection import (
    GONE,
    LIVE,
    LOST,
    POLLING,
    SIGNED_OUT,
    TRY_AGAIN,
    Connection,
)
from steadychat.core.events import Signal


class Channel:
    def __init__(self) -> None:
        self.reconnected = Signal()
        self._connection = Connection(state["user"])
        self._listeners: dict[str, Signal] = {}
        self._proxies = create_proxy(self._received), create_proxy(self._closed)
        self._socket: Any = None
        self._held: list[tuple[Any, Any]] = []
        self._asking = False
        self._reply_running = state["conversation"]["reply"] is not None
        self._retry = Timer(self._ask)

    @property
    def connected(self) -> bool:
        return self._connection.phase == LIVE

    def on(self, kind: str, listener: Callable[[Any, Any], object]) -> None:
        """The listener gets each frame of that type, and its markup."""
        self._listeners.setdefault(kind, Signal()).connect(listener)

    def open(self) -> None:
        listen(js.window, "pagehide", self._hidden)
        listen(js.window, "pageshow", lambda event: self._resume() if event.persisted else None)
        # After a change of network, a socket can look open for minutes while it is dead.
        listen(js.window, "online", lambda _: self._resume())
        listen(js.window, "offline", lambda _: self._lose(TRY_AGAIN))
        if state["user"]:
            listen(js.window, "focus", lambda _: self._ask())
            listen(document, "visibilitychange", lambda _: None if document.hidden else self._ask())
            api.refused.connect(self._refused)
        self._connect()

    def wrote(self) -> None:
        """This page has changed the conversation. With no socket, it looks at once."""
        if self._connection.phase == POLLING:
            self._ask()

    def _connect(self) -> None:
        self._drop()
        # Not every browser sends Accept-Language with a socket.
        address = api.url("live", session_id=api.SESSION, language=t("language"))
        self._socket = bridge.connect(address, *self._proxies)

    def _drop(self) -> None:
        self._held = []
        if self._socket:
            self._socket.onmessage = self._socket.onclose = None
            self._socket.close()
            self._socket = None

    def _hidden(self, event: Any) -> None:
        """An open socket would keep the page out of the back-forward cache."""
        self._drop()
        self._retry.cancel()
        document.activeElement.blur()  # So would a text field with the focus, often, in Chromium.
        # Someone else may have signed in by the time that it is shown again.
        document.body.classList.toggle("unconfirmed", bool(state["user"] and event.persisted))

    def _resume(self) -> None:
        self._drop()
        self._connection.closed(TRY_AGAIN)
        self._ask()

    def _refused(self) -> None:
        if self._connection.phase != SIGNED_OUT:
            self._ask()

    def _closed(self, event: Any) -> None:
        self._lose(event.code)

    def _lose(self, code: int) -> None:
        self._drop()
        self._connection.closed(code)
        self._go_on()

    def _received(self, text: str, markup: Any) -> None:
        connection = self._connection
        self._held.append((json.loads(text), markup))
        time = now()
        if connection.should_ask(time):
            self._ask()
        self._release(time)

    def _release(self, time: float) -> None:
        connection = self._connection
        if not self._held or connection.should_hold(time):
            return
        held, self._held = self._held, []
        for frame, markup in held:
            self._deliver(frame, markup)
        if connection.phase != LIVE:
            troubled = connection.troubled
            connection.framed()
            self._go_on()
            if troubled:
                self.reconnected.send()

    def _deliver(self, frame: Any, markup: Any) -> None:
        if frame["type"] == "state":
            self._reply_running = frame["reply"] is not None
        if frame["type"] in self._listeners:
            self._listeners[frame["type"]].send(frame, markup)

    def _ask(self) -> None:
        """Who is signed in, and while no socket gets through, how the conversation stands."""
        connection, asked_at = self._connection, now()

        def answered(response: api.Response) -> None:
            self._asking = False
            connect = connection.answered(response.status, response.data.get("user"), asked_at)
            if response.ok:
                document.body.classList.remove("unconfirmed")
            if connection.phase == POLLING:
                for frame in response.data.get("frames", ()):
                    self._deliver(frame, response.markup)
            if connect:
                self._connect()
            self._go_on()
            self._release(now())

        if not self._asking:
            self._asking = True
            api.get("live/now" if connection.phase == POLLING else "me", answered)

    def _go_on(self) -> None:
        connection = self._connection
        phase = connection.phase
        if phase in (LOST, SIGNED_OUT, GONE):
            self._drop()
        if phase in (LOST, POLLING):
            self._retry.start(connection.wait_ms(self._reply_running))
        else:
            self._retry.cancel()
        for name, shown in (
            ("#offline", connection.troubled and phase not in (SIGNED_OUT, GONE)),
            ("#no-socket", phase == POLLING),
            ("#deleted", phase == GONE),
            ("[data-signed-out]", phase == SIGNED_OUT),
        ):
            find(name).toggleAttribute("hidden", not shown)
        if phase == SIGNED_OUT:
            document.body.classList.add("unconfirmed")
            document.title = state["site_title"]
