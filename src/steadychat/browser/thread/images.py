"""A remote image is a button until the reader asks for it."""

from typing import Any

from steadychat.browser.platform.dom import document, focus


def show_image(button: Any) -> None:
    image = document.createElement("img")
    image.referrerPolicy = "no-referrer"
    image.alt = button.getAttribute("data-alt")
    image.src = button.getAttribute("data-src")
    focus(button.closest("article"))
    button.parentElement.toggleAttribute("data-own", True)
    button.replaceWith(image)
