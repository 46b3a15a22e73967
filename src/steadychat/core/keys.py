"""Which action a key press means, given where the focus is."""

THREAD, BUTTON, PANEL, OTHER = "thread", "button", "panel", "other"
COMPOSER, EMPTY_COMPOSER, EDITOR = "composer", "empty composer", "editor"
UP, DOWN = "up", "down"  # The browser does these itself; we only need to know.

# Safari ends a composition before the keydown that confirms it, so only this key code tells.
IME_KEY_CODE = 229

_ANYWHERE = {"Mod+k": "open-search"}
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
_SEND = {"Enter": "send", "Mod+Enter": "send"}
_EDIT = {"Enter": "resend", "Mod+Enter": "resend", "Escape": "cancel-edit"}
_TABLES = {
    THREAD: (_ANYWHERE, _QUESTIONS, _PAGES, _LINES, _SPACE),
    BUTTON: (_ANYWHERE, _QUESTIONS, _PAGES, _LINES),
    PANEL: (_ANYWHERE, _QUESTIONS),
    EMPTY_COMPOSER: (_ANYWHERE, _QUESTIONS, _PAGES, _SEND),
    COMPOSER: (_ANYWHERE, _SEND),
    EDITOR: (_ANYWHERE, _EDIT),
    OTHER: (_ANYWHERE,),
}


def action(chord: str, place: str, composing: bool, touch: bool) -> "str | None":
    """`chord` is the key after its modifiers, in the order "Mod+Alt+Shift+"."""
    # A touch keyboard has no Shift+Enter to break a line with.
    if not composing and not (touch and chord == "Enter"):
        for table in _TABLES[place]:
            if chord in table:
                return table[chord]
    return None
