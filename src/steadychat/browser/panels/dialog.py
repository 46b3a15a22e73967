"""What the dialogs share."""

from steadychat.browser.platform.api import Response
from steadychat.browser.platform.dom import find


class Dialog:
    def __init__(self, name: str) -> None:
        self.element = find("#" + name)

    def show(self) -> None:
        self.complain("")
        if not self.element.open:
            self.element.showModal()

    def complain(self, problem: str) -> None:
        find('[role="alert"]', self.element).textContent = problem

    def accepts(self, response: Response) -> bool:
        self.complain("" if response.ok else response.problem)
        return response.ok
