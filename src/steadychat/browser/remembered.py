"""What the browser keeps for each conversation. Storage may be off or full; then it is nothing."""

from steadychat.browser.dom import bridge

UNSENT, PLACE = "unsent", "place"


def read(kind: str, session_id: str) -> str:
    return str(bridge.attempt("localStorage", "getItem", _key(kind, session_id)) or "")


def write(kind: str, session_id: str, text: str) -> None:
    if text:
        bridge.attempt("localStorage", "setItem", _key(kind, session_id), text)
    else:
        bridge.attempt("localStorage", "removeItem", _key(kind, session_id))


def forget(session_id: str) -> None:
    for kind in (UNSENT, PLACE):
        write(kind, session_id, "")


def _key(kind: str, session_id: str) -> str:
    return f"steadychat {kind} {session_id}"
