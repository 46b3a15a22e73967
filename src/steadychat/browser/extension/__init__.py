"""What a team's page extension may import."""

from typing import Any

from steadychat.browser.platform.dom import document, find, find_all, notify

__all__ = ["Bubble", "notify"]


class Bubble:
    """What a hook is handed."""

    def __init__(self, element: Any) -> None:
        self.element = element
        self.id: str = element.getAttribute("data-message-id")
        self.role: str = element.getAttribute("data-role")

    @property
    def text(self) -> str:
        return "\n\n".join([text.innerText for text in find_all(":scope > .prose", self.element)])

    def note(self, text: str) -> None:
        """Shows plain text under the message, in place of the last note. "" removes it."""
        footer = find(":scope > footer", self.element)
        note = find(".note", footer) or document.createElement("p")
        note.className, note.dir, note.textContent = "note", "auto", str(text)
        if text == "":
            note.remove()
        else:
            footer.prepend(note)
