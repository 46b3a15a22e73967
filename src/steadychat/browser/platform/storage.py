"""What the browser keeps for each user and conversation. If storage is off or full, nothing."""

import json

from steadychat.browser.platform.dom import bridge, document, state
from steadychat.core.draft import share, shared_records

DRAFT, PLACE, IMPORTING = "unsent", "place", "importing"
CORRECTIONS = "corrections"
ALL_TABS, THIS_TAB = "localStorage", "sessionStorage"
YEAR = 365 * 24 * 3600
_deleted: set[str] = set()  # Or leaving the page would store their drafts again.


def read(kind: str, session_id: str, store: str = ALL_TABS) -> str:
    return str(bridge.attempt(store, "getItem", _key(kind, session_id)) or "")


def write(kind: str, session_id: str, text: str, store: str = ALL_TABS) -> None:
    if text and session_id not in _deleted:
        bridge.attempt(store, "setItem", _key(kind, session_id), text)
    else:
        bridge.attempt(store, "removeItem", _key(kind, session_id))


def read_unsent(kind: str, session_id: str) -> str:
    """This tab's own record, or else the newest of any tab."""
    return (shared_records(read(kind, session_id, THIS_TAB) or read(kind, session_id)) or [""])[-1]


def write_unsent(kind: str, session_id: str, former: str, record: str) -> None:
    if former or record:
        write(kind, session_id, share(read(kind, session_id), former, record))
        write(kind, session_id, json.dumps([record]), THIS_TAB)


def forget(session_id: str) -> None:
    _deleted.add(session_id)
    for kind in (DRAFT, CORRECTIONS, PLACE):
        for store in (ALL_TABS, THIS_TAB):
            write(kind, session_id, "", store)


def set_cookie(name: str, value: object, seconds: int = YEAR) -> None:
    """For what the server must know to get the first paint right."""
    cookie = f"steadychat_{name}={value}; max-age={seconds}; samesite=lax; path=/"
    bridge.attempt("Reflect", "set", document, "cookie", cookie)  # A sandboxed frame may refuse.


def _key(kind: str, session_id: str) -> str:
    return " ".join(("steadychat", kind, session_id, state["user"])).strip()
