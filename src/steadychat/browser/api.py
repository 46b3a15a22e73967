"""Requests to the server."""

import json

import js
from pyscript.ffi import create_proxy

from steadychat.browser.dom import bridge, state, t

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SESSION = state["session_id"]


class Response:
    """Status 0 is no answer at all. `markup` is the HTML, which stays on JavaScript's side."""

    def __init__(self, status: int, text: str, markup: "Any") -> None:
        self.status = status
        self.ok = 200 <= status < 300
        self.data = json.loads(text)
        self.markup = markup

    @property
    def problem(self) -> str:
        if not self.status:
            return t("unreachable")
        return str(self.data.get("detail") or t("server_error", self.status))


def url(path: str, **query: object) -> str:
    pairs = [f"{k}={js.encodeURIComponent(str(v))}" for k, v in query.items() if v is not None]
    return "../api/v1/chat/" + path + ("?" + "&".join(pairs) if pairs else "")


def request(
    method: str, address: str, then: "Callable[[Response], object]", body: object = None
) -> None:
    global _ticket
    _ticket += 1
    _waiting[_ticket] = then
    bridge.request(_answered, _ticket, method, address, "" if body is None else json.dumps(body))


def post(path: str, then: "Callable[[Response], object]", **fields: object) -> None:
    """A POST about this conversation."""
    fields["session_id"] = SESSION
    request("POST", url(path), then, fields)


def _answer(ticket: int, status: int, text: str, markup: "Any") -> None:
    _waiting.pop(ticket)(Response(status, text, markup))


_ticket = 0
_waiting: "dict[int, Callable[[Response], object]]" = {}
_answered = create_proxy(_answer)
