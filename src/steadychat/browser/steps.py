"""A reply's steps: answering an approval, and fetching a large input or output."""

from __future__ import annotations

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import bridge, control, find, find_all, focus, notify
from steadychat.browser.thread.bubbles import id_of


def start(page: Page) -> None:
    Steps(page)


class Steps:
    def __init__(self, page: Page) -> None:
        self._page = page
        controls.on(
            {
                "approve": lambda button: self._answer(button, approved=True),
                "deny": lambda button: self._answer(button, approved=False),
                "load-step": self._load,
            }
        )

    def _answer(self, button: Any, approved: bool) -> None:
        if button.disabled or not button.isConnected:  # Answered while this module was on its way.
            return
        buttons = find_all("button", button.parentElement)

        def answered(response: api.Response) -> None:
            self._page.channel.wrote()
            if not response.ok:
                notify(response.problem)
                for each in buttons:
                    each.disabled = False

        focus(find("summary", button.closest("[data-tool-call]")))
        for each in buttons:
            each.disabled = True
        api.post("approvals", answered, approved=approved, **_names(button))

    def _load(self, pressed: Any) -> str:
        step = pressed.closest("[data-tool-call]")

        def fill(whole: Any) -> None:
            for button in find_all('dd > [data-action="load-step"]', step):
                shown = button.parentElement
                value = find(f'[data-value="{shown.getAttribute("data-value")}"]', whole)
                shown.toggleAttribute("data-own", True)
                shown.replaceChildren(value.firstChild)

        def answered(response: api.Response) -> None:
            if response.ok:
                self._page.thread.view.hold(lambda: fill(bridge.parse(response.markup, "values")))
            else:
                notify(response.problem)

        if control("load-step", find("dl", step)):
            focus(find("summary", step))
            api.get("steps/values", answered, **_names(step))
        return controls.PASS


def _names(inside: Any) -> dict[str, object]:
    call_id = inside.closest("[data-tool-call]").getAttribute("data-tool-call")
    return {"message_id": id_of(inside), "call_id": call_id}
