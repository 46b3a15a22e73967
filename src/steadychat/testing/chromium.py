"""Finds Chromium and starts it as the kit needs it."""

from __future__ import annotations

from os import environ
from shutil import which
from typing import TYPE_CHECKING, Any

from steadychat.testing.waiting import until

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Playwright, ViewportSize

DESKTOP: ViewportSize = {"width": 1280, "height": 720}
PHONE: dict[str, Any] = {
    "viewport": {"width": 390, "height": 844},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


def find_chromium() -> str | None:
    """The one that STEADYCHAT_CHROMIUM names, else one on PATH; None means Playwright's own."""
    if not (setting := environ.get("STEADYCHAT_CHROMIUM")):
        return next(filter(None, map(which, _NAMES)), None)
    if not (path := which(setting)):
        raise FileNotFoundError(f"STEADYCHAT_CHROMIUM names {setting!r}, which is not a program")
    return path


def launch_chromium(playwright: Playwright, *flags: str, ratio: float | None = None) -> Browser:
    """A headless Chromium whose scrollbars take up room and can be dragged, as a reader's do.

    `ratio` gives it a real pixel ratio, for contexts with `no_viewport=True`. Playwright's own
    `device_scale_factor` keeps scrollTop in whole pixels, and so hides what real screens do.
    """
    screen = [f"--force-device-scale-factor={ratio}"] if ratio else []
    return playwright.chromium.launch(
        executable_path=find_chromium(),
        args=[*_FLAGS, *screen, *flags],
        ignore_default_args=["--hide-scrollbars"],
    )


def resize(page: Page, width: int, height: int) -> None:
    """Like `Page.set_viewport_size`, but keeps a real pixel ratio, which that would emulate."""
    if page.viewport_size:
        page.set_viewport_size({"width": width, "height": height})
        return
    session = page.context.new_cdp_session(page)
    window = session.send("Browser.getWindowForTarget")["windowId"]
    session.send("Browser.setContentsSize", {"windowId": window, "width": width, "height": height})
    session.detach()
    there = "([w, h]) => Math.abs(innerWidth - w) <= 2 && Math.abs(innerHeight - h) <= 2"
    until(lambda: page.evaluate(there, [width, height]), lambda: None, "the window's new size")
