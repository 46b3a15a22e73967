"""Requests to the server."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import bridge, state, t
from steadychat.core.events import Signal

SESSION = state["session_id"]
refused = Signal()
"""A request was refused for want of sign-in."""


class Response:
    """Status 0 is no answer at all. `markup` is the HTML, which stays on JavaScript's side."""

    def __init__(self, status: int, text: str = "{}", markup: Any = None) -> None:
        self.status = status
        self.ok = 200 <= status < 300
        self.data = json.loads(text)
        self.markup = markup

    @property
    def problem(self) -> str:
        """Our server names the cause. A proxy in front of it gives only a status."""
        if "detail" in self.data:
            return str(self.data["detail"])
        if self.status == 413:
            return t("proxy_too_large")
        return t("server_error", self.status) if self.status else t("unreachable")


def url(path: str, **query: object) -> str:
    pairs = [f"{k}={js.encodeURIComponent(str(v))}" for k, v in query.items() if v is not None]
    return "../api/v1/chat/" + path + ("?" + "&".join(pairs) if pairs else "")


def request(
    method: str, address: str, then: Callable[[Response], object], body: object = None
) -> None:
    global _ticket
    _ticket += 1
    _waiting[_ticket] = then
    bridge.request(_answered, _ticket, method, address, "" if body is None else json.dumps(body))


def get(path: str, then: Callable[[Response], object], **query: object) -> None:
    """A GET about this conversation."""
    request("GET", url(path, session_id=SESSION, **query), then)


def post(path: str, then: Callable[[Response], object], **fields: object) -> None:
    """A POST about this conversation."""
    fields["session_id"] = SESSION
    request("POST", url(path), then, fields)


def _answer(ticket: int, status: int, text: str, markup: Any) -> None:
    _waiting.pop(ticket)(Response(status, text, markup))
    if status == 401:
        refused.send()


_ticket = 0
_waiting: dict[int, Callable[[Response], object]] = {}
_answered = create_proxy(_answer)
