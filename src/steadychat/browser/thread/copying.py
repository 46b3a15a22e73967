"""Copying a message, its link, its code, or a selection that has formulas in it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.platform import api, clipboard, controls
from steadychat.browser.platform.dom import (
    Timer,
    announce,
    document,
    find,
    find_all,
    listen,
    notify,
    t,
)
from steadychat.browser.thread.bubbles import id_of
from steadychat.browser.thread.reading import Reading

SAID_MS = 1500


class Copying:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._timer = Timer(self._unsay)
        controls.on({"copy": self._message, "copy-link": self._link, "copy-code": self._code})
        listen(document, "copy", _copy_formulas, passive=False)

    def _message(self, button: Any) -> None:
        """Its Markdown, which only the server has."""

        def fetch(give: Callable[[str], object]) -> None:
            def answered(response: api.Response) -> None:
                if response.ok:
                    give(response.data["items"][0]["content"])
                else:
                    notify(response.problem)

            api.get("history", answered, around=id_of(button), limit=1)

        self._copy(button, fetch)

    def _link(self, button: Any) -> None:
        """To the line being read, if that is in this message."""
        here, message_id = self._reading.place(), id_of(button)
        query = here.query() if here and here.message_id == message_id else "m=" + message_id
        address = js.URL.new(f"../c/{api.SESSION}?{query}", js.location.href).href
        self._copy(button, lambda give: give(address))

    def _code(self, button: Any) -> None:
        self._copy(button, lambda give: give(find("pre", button.parentElement).textContent))

    def _copy(self, button: Any, produce: Callable[[Callable[[str], object]], object]) -> None:
        def done(copied: bool) -> None:
            if copied:
                button.setAttribute("data-said", t("copied"))
                announce(t("copied"))
                self._timer.start(SAID_MS)
            else:
                notify(t("copy_failed"))

        clipboard.write(produce, done)

    def _unsay(self) -> None:
        announce("")
        for button in find_all("[data-said]"):
            button.removeAttribute("data-said")


def _copy_formulas(event: Any) -> None:
    """A browser copies a formula as its bare symbols, so x² becomes x2. This gives its TeX."""
    selection = js.getSelection()
    if selection.isCollapsed:
        return
    selected = selection.getRangeAt(0).cloneRange()
    for node, widen in (
        (selected.startContainer, selected.setStartBefore),
        (selected.endContainer, selected.setEndAfter),
    ):
        formula = (node.parentElement if node.nodeName == "#text" else node).closest("math")
        if formula:
            widen(formula)
    copy = document.createElement("div")
    copy.className = "prose spoken"
    copy.append(selected.cloneContents())
    formulas = find_all("math[data-tex]", copy)
    for formula in formulas:
        formula.replaceWith(formula.getAttribute("data-tex"))
    if formulas:
        document.body.append(copy)  # Only what is laid out has line breaks in its innerText.
        clipboard.put(event, copy.innerText)
        copy.remove()
