"""What a key press means."""

SUBMIT, CANCEL, SEARCH, FIRST, LAST = "submit", "cancel", "search", "first", "last"
PREVIOUS, NEXT, UP, DOWN = "previous", "next", "up", "down"
# Where the focus is.
THREAD, EMPTY_COMPOSER, WRITING, OTHER = "thread", "empty composer", "writing", "other"

IME_KEY_CODE = 229
_ANYWHERE = {"Mod+k": SEARCH}
_READING = {
    "Home": FIRST,
    "End": LAST,
    "Mod+Home": FIRST,
    "Mod+End": LAST,
    "Alt+ArrowUp": PREVIOUS,
    "Alt+ArrowDown": NEXT,
    "PageUp": UP,
    "PageDown": DOWN,
}
_SCROLLING = {
    "Mod+ArrowUp": FIRST,
    "Mod+ArrowDown": LAST,
    "ArrowUp": UP,
    "ArrowDown": DOWN,
    "Shift+ ": UP,
    " ": DOWN,
}
_WRITING = {"Enter": SUBMIT, "Mod+Enter": SUBMIT, "Escape": CANCEL}
_TABLES = {
    THREAD: (_ANYWHERE, _READING, _SCROLLING),
    EMPTY_COMPOSER: (_ANYWHERE, _READING, _WRITING),
    WRITING: (_ANYWHERE, _WRITING),
    OTHER: (_ANYWHERE,),
}


def meaning(chord: str, focus: str, composing: bool, key_code: int, touch: bool) -> "str | None":
    """`chord` is the key after its modifiers, in the order "Mod+Alt+Shift+"."""
    # Safari ends the composition before the keydown that confirms it; only the key code tells.
    if composing or key_code == IME_KEY_CODE:
        return None
    if chord == "Enter" and touch:  # A touch keyboard has no Shift+Enter to break a line with.
        return None
    for table in _TABLES[focus]:
        if chord in table:
            return table[chord]
    return None
