"""The features whose Python is fetched at their first use.

Each is a module with `start(page)`, which takes over its actions with `controls.on`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.platform import controls, modules
from steadychat.browser.platform.dom import find, state

ACTIONS = {
    "editing": "edit regenerate version",
    "revising.actions": "correct correct-selection resume-corrections more rate continue fork"
    " refresh-changed refresh-bubbles",
    "steps": "approve deny load-step",
    "panels.conversations": "new page-list filter-list refresh-list",
    "panels.manage": "open-manage rename delete print",
    "panels.search": "open-search search",
    "panels.matches": "go-to-match",
    "panels.outline": "show-outline",
    "panels.appearance": "open-appearance",
    "panels.importing": "open-import",
    "panels.context": "open-context",
    "panels.recalled": "open-recalled",
    "pinning": "selection",
}


class Features:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._started: set[str] = set()
        for module, names in ACTIONS.items():
            if not (state["embedded"] and module.startswith("panels.")):
                controls.on({name: self._stand_in(module, name) for name in names.split()})

    def start(self, name: str, then: Callable[[], object] = lambda: None) -> None:
        def loaded(module: Any) -> None:
            if module:
                if name not in self._started:
                    self._started.add(name)
                    module.start(self._page)
                then()

        modules.load(name, loaded)

    def _stand_in(self, module: str, name: str) -> Callable[[Any], object]:
        def act(element: Any) -> object:
            # "open-x" shows the dialog #x at once, so that what is typed next goes into it.
            if name.startswith("open-"):
                find("dialog#" + name[5:]).showModal()
            self.start(module, lambda: controls.act(name, element))
            return controls.PASS if name == "load-step" else None  # Its fold must open.

        return act
