"""What the browser keeps for each user and conversation. If storage is off or full, nothing."""

from steadychat.browser.platform.dom import bridge, document, state

DRAFT, PLACE, IMPORTING = "unsent", "place", "importing"
CORRECTIONS = "corrections"
ALL_TABS, THIS_TAB = "localStorage", "sessionStorage"
YEAR = 365 * 24 * 3600


def read(kind: str, session_id: str, store: str = ALL_TABS) -> str:
    return str(bridge.attempt(store, "getItem", _key(kind, session_id)) or "")


def write(kind: str, session_id: str, text: str, store: str = ALL_TABS) -> None:
    if text:
        bridge.attempt(store, "setItem", _key(kind, session_id), text)
    else:
        bridge.attempt(store, "removeItem", _key(kind, session_id))


def forget(session_id: str) -> None:
    for kind in (DRAFT, CORRECTIONS, PLACE):
        for store in (ALL_TABS, THIS_TAB):
            write(kind, session_id, "", store)


def set_cookie(name: str, value: object, seconds: int = YEAR) -> None:
    """For what the server must know to get the first paint right."""
    cookie = f"steadychat_{name}={value}; max-age={seconds}; samesite=lax; path=/"
    bridge.attempt("Reflect", "set", document, "cookie", cookie)  # A sandboxed frame may refuse.


def _key(kind: str, session_id: str) -> str:
    return " ".join(("steadychat", kind, session_id, state["user"])).strip()
