"""The dialog that shows what the model sees, and edits its notes, pins and summary.

It drives a catch-up one call at a time.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import (
    bridge,
    control,
    document,
    find,
    find_all,
    focus,
    is_plain_click,
    listen,
    notify,
    t,
)


def start(page: Page) -> None:
    Context()


def _is_edited(field: Any) -> bool:
    return not find("button", field.form).hidden


class Context(Dialog):
    def __init__(self) -> None:
        super().__init__("context")
        self._bar, self._button = find("progress", self.element), control("catch-up")
        self._seen = find(".seen", self.element)
        self._calls = 0
        self._catching_up = self._calling = False
        listen(self.element, "close", lambda _: self._closed())
        listen(self.element, "input", self._typed)
        listen(self.element, "click", self._clicked, passive=False)
        controls.on(
            {
                "open-context": lambda _: self.show(),
                "catch-up": lambda _: self.toggle(),
                "save-notes": self._save,
                "save-summary": self._save,
                "unpin": self._unpin,
            }
        )

    def show(self) -> None:
        super().show()
        api.get("context", self._answered, view="page")

    def toggle(self) -> None:
        self._bar.max = max(self._calls, 1)
        self._set(not self._catching_up)

    def _typed(self, event: Any) -> None:
        find("button", event.target.form).hidden = False
        if event.target.name == "summary":  # Or it would come to cover more than its text does.
            self._set(False)

    def _closed(self) -> None:
        """A stray click closes a dialog, so what was typed is saved."""
        self._set(False)
        for field in self._edited():
            self._save(field.form)

    def _edited(self) -> list[Any]:
        return [field for field in find_all("textarea", self._seen) if _is_edited(field)]

    def _clicked(self, event: Any) -> None:
        link = event.target.closest("a[href]")
        if link and self._edited() and is_plain_click(event):
            event.preventDefault()
            self._save_and_go(link.href)

    def _save_and_go(self, address: str) -> None:
        """A link loads another page, and no "close" comes first."""
        edited = self._edited()
        if edited:
            self._save(edited[0].form, lambda: self._save_and_go(address))
        else:
            js.location.assign(address)

    def _save(self, form: Any, then: Callable[[], object] = lambda: None) -> None:
        field = find("textarea", form)
        name, text = field.name, bridge.value(field)

        def saved(response: api.Response) -> None:
            shown = find(f'[name="{name}"]', self._seen)
            if response.ok and shown and bridge.value(shown) == text:
                find("button", shown.form).hidden = True
                focus(shown)
            self._changed(response)
            if response.ok:
                then()

        if name == "notes":
            api.request("PATCH", api.url("sessions/" + api.SESSION), saved, {"notes": text})
        else:
            body = {"session_id": api.SESSION, "summary": text}
            api.request("PUT", api.url("context/summary", view="page"), saved, body)

    def _unpin(self, button: Any) -> None:
        address = api.url("pins/" + button.getAttribute("data-pin"), session_id=api.SESSION)
        api.request("DELETE", address, self._changed)

    def _changed(self, response: api.Response) -> None:
        if not self.element.open:
            if not response.ok:
                notify(response.problem)
        elif self.accepts(response):
            self.show()

    def _set(self, catching_up: bool) -> None:
        self._catching_up = catching_up = catching_up and self._calls > 0
        self._button.textContent = t("pause" if catching_up else "catch_up")
        self._button.hidden, self._bar.hidden = not self._calls, not catching_up
        self._bar.value = self._bar.max - self._calls
        if catching_up and not self._calling:
            self._calling = True
            address = api.url("context/advance", view="page")
            api.request("POST", address, self._advanced, {"session_id": api.SESSION})

    def _advanced(self, response: api.Response) -> None:
        self._calling = False
        self._answered(response)

    def _answered(self, response: api.Response) -> None:
        if self.accepts(response):
            self._calls = response.data["calls"]
            self._draw(bridge.parse(response.markup, "context"))
        self._set(self._catching_up and response.ok)

    def _draw(self, fresh: Any) -> None:
        """A field that is being edited stays as it is, and the focus stays in the dialog."""
        active = document.activeElement
        had_focus = self._seen.contains(active)
        for field in find_all("textarea", self._seen):
            successor = find(f'[name="{field.name}"]', fresh)
            if successor and (_is_edited(field) or field.isSameNode(active)):
                successor.form.replaceWith(field.form)
        self._seen.replaceChildren(fresh)
        if had_focus:
            focus(active if active.isConnected else control("close", self.element))
