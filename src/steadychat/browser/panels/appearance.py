"""The "Aa" menu. A choice is an attribute of `<html>`, and the style sheet does the rest."""

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import controls, storage
from steadychat.browser.platform.dom import document, find_all, listen


def start(page: Page) -> None:
    dialog = Dialog("appearance")

    def apply(_: Any = None) -> None:
        chosen = [(each.name, each.value) for each in find_all(":checked", dialog.element)]

        def restyle() -> None:
            for name, value in chosen:
                document.documentElement.setAttribute("data-" + name, value)

        page.thread.view.hold(restyle)
        storage.set_cookie("appearance", "/".join(f"{name}:{value}" for name, value in chosen))

    listen(dialog.element, "change", apply)
    controls.on({"open-appearance": lambda _: dialog.show()})
    apply()  # For what was chosen while this module was on its way.
