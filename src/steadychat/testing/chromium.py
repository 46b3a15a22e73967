"""Finds Chromium and starts it as the kit needs it."""

from __future__ import annotations

from os import environ
from shutil import which
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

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


def launch_chromium(playwright: Playwright, *flags: str) -> Browser:
    """A headless Chromium whose scrollbars take up room and can be dragged, as a reader's do."""
    return playwright.chromium.launch(
        executable_path=find_chromium(),
        args=[*_FLAGS, *flags],
        ignore_default_args=["--hide-scrollbars"],
    )
