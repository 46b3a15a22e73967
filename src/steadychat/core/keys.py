"""Which action a key press means, given where the focus is.

The bridge spells a press as its key code, then the chord: "13 Mod+Enter". Modifiers come in the
order Mod, Alt, Shift, and "Touch+" goes first on a device with a touch keyboard.
"""

from typing import Any

THREAD, MESSAGE, BUTTON, PANEL = "thread", "message", "button", "panel"
COMPOSER, EMPTY_COMPOSER, EDITOR, OTHER = "composer", "empty composer", "editor", "other"
UP, DOWN = "up", "down"  # The browser does these itself; we only need to know.
IGNORE = "ignore"
MAX_TAB_STOPS = 7

# Safari ends a composition before the keydown that ends it, so only this key code tells.
INPUT_METHOD = "229"

_ANYWHERE = {"Mod+k": "open-search", "Mod+p": "print", "Tab": "tab", "Shift+Tab": "tab-back"}
_HELP = {"?": "open-keys", "Shift+?": "open-keys"}
_QUESTIONS = {"Alt+ArrowUp": "previous-question", "Alt+ArrowDown": "next-question"}
_PAGES = {
    "Home": "start",
    "End": "latest",
    "Mod+Home": "start",
    "Mod+End": "latest",
    "PageUp": UP,
    "PageDown": DOWN,
}
_LINES = {"Mod+ArrowUp": "start", "Mod+ArrowDown": "latest", "ArrowUp": UP, "ArrowDown": DOWN}
_SPACE = {"Shift+ ": UP, " ": DOWN}
_FEED = {"ArrowUp": "previous-message", "ArrowDown": "next-message", "Enter": "enter-message"}
_LEAVE = {"Escape": "leave-message"}
_SEND = {"Enter": "send", "Mod+Enter": "send"}
_EDIT = {"Enter": "resend", "Mod+Enter": "resend", "Escape": "escape-edit"}
_TABLES = {
    THREAD: (_ANYWHERE, _HELP, _QUESTIONS, _PAGES, _LINES, _SPACE, _LEAVE),
    MESSAGE: (_FEED, _ANYWHERE, _HELP, _QUESTIONS, _PAGES, _LINES, _SPACE),
    BUTTON: (_ANYWHERE, _HELP, _QUESTIONS, _PAGES, _LINES, _LEAVE),
    PANEL: (_ANYWHERE, _HELP, _QUESTIONS),
    EMPTY_COMPOSER: (_ANYWHERE, _QUESTIONS, _PAGES, _SEND),
    COMPOSER: (_ANYWHERE, _SEND),
    EDITOR: (_ANYWHERE, _EDIT),
    OTHER: (_ANYWHERE,),
}


def chord(press: str) -> str:
    """Empty for a press that belongs to an input method."""
    code, spelled = press.split(" ", 1)
    return "" if code == INPUT_METHOD else spelled.replace("Touch+", "")


def action(press: str, focus: str) -> str | None:
    if not chord(press):
        # The Escape that cancels a composition would also close the dialog around it.
        return IGNORE if press.endswith("Escape") else None
    if press.endswith(" Touch+Enter") and focus != MESSAGE:
        return None  # A touch keyboard has no Shift+Enter to break a line with.
    for table in _TABLES[focus]:
        if chord(press) in table:
            return table[chord(press)]
    return None


def early_keys() -> dict[str, str]:
    """The presses that the bridge keeps for Python, each with a selector for where it counts."""
    early = {}
    for press in ("13 {}Enter", "13 {}Mod+Enter", "75 {}Mod+k"):
        for spelled in (press.format(""), press.format("Touch+")):
            if action(spelled, COMPOSER):
                early[spelled] = "*" if action(spelled, OTHER) else "[data-composer]"
    return early


def tab_stops(controls: list[Any], focused: int) -> list[Any]:
    """Which of a message's controls Tab visits, given the index of the one in focus, or -1.

    A message full of links must not trap anyone, so Tab visits only the last few, which are its
    actions. Enter steps in at the first, and from there Tab visits them all.
    """
    skipped = max(0, len(controls) - MAX_TAB_STOPS)
    return controls if 0 <= focused < skipped else controls[skipped:]
