"""What a small touch screen needs beyond the style sheet."""

import js

from steadychat.browser.platform.dom import document, find, find_all, listen
from steadychat.core.events import Signal

sheet_toggled = Signal()
"""Sends whether a sheet is now open."""


def adapt() -> None:
    listen(js.visualViewport, "resize", _fit_above_keyboard)
    listen(js.window, "pagehide", lambda _: close_sheets())
    for sheet in find_all("[popover]"):
        listen(sheet, "toggle", _toggled)


def close_sheets() -> None:
    for sheet in find_all(":popover-open"):
        sheet.hidePopover()


def _toggled(_: object) -> None:
    is_open = bool(find(":popover-open"))
    # The tap that dismisses a sheet must not also press what lies under it.
    find("main").style.pointerEvents = "none" if is_open else ""
    sheet_toggled.send(is_open)


def _fit_above_keyboard(_: object) -> None:
    """iOS lays its keyboard over the page instead of resizing it."""
    visible, style = js.visualViewport, document.body.style
    if visible.scale < 1.01 and visible.height < js.innerHeight - 1:
        style.setProperty("--visible-height", f"{visible.height}px")
        js.scrollTo(0, 0)
    else:
        style.removeProperty("--visible-height")
