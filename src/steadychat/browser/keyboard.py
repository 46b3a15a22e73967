"""Reads a key event for `core.keys`."""

from steadychat.browser.dom import bridge, touch_keyboard
from steadychat.core import keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def meaning(event: "Any") -> "str | None":
    if not hasattr(event, "key"):  # Chrome's autofill sends a keydown that is no key event.
        return None
    chord = "Mod+" if event.ctrlKey or event.metaKey else ""
    chord += ("Alt+" if event.altKey else "") + ("Shift+" if event.shiftKey else "") + event.key
    focus = _focus(event.target, chord)
    return keys.meaning(chord, focus, event.isComposing, event.keyCode, touch_keyboard())


def _focus(target: "Any", chord: str) -> str:
    if target.matches("[data-composer]"):
        return keys.WRITING if bridge.value(target) else keys.EMPTY_COMPOSER
    if target.matches("[data-editor]"):
        return keys.WRITING
    presses = chord.endswith(" ") and target.matches("button, summary")
    elsewhere = target.closest("dialog, input, textarea, :popover-open")
    in_panel = target.closest("aside, nav") and not chord.startswith("Alt+")
    return keys.OTHER if presses or elsewhere or in_panel else keys.THREAD
