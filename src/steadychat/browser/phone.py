"""What a small touch screen needs beyond the style sheet."""

import js

from steadychat.browser.dom import document, find, find_all, listen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def adapt() -> None:
    listen(js.visualViewport, "resize", _fit_above_keyboard)
    for sheet in find_all("[popover]"):
        listen(sheet, "toggle", _toggled)


def close_sheets() -> None:
    for sheet in find_all(":popover-open"):
        sheet.hidePopover()


def _toggled(_: "Any") -> None:
    """The tap that dismisses a sheet must not also press what lies under it."""
    find("main").style.pointerEvents = "none" if find(":popover-open") else ""


def _fit_above_keyboard(_: object) -> None:
    """iOS lays its keyboard over the page instead of resizing it."""
    visible, style = js.visualViewport, document.body.style
    if visible.scale < 1.01 and visible.height < js.innerHeight - 1:
        style.setProperty("--visible-height", f"{visible.height}px")
        js.scrollTo(0, 0)
    else:
        style.removeProperty("--visible-height")
