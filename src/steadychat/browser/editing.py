"""Edit and resend, regenerate, and moving between versions. Each is a cut and what follows it."""

import js

from steadychat.browser import api
from steadychat.browser.composer import fit
from steadychat.browser.dom import bridge, control, find, focus, from_template, listen, notify, t
from steadychat.browser.thread import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.composer import Composer
    from steadychat.browser.extension import BeforeSend
    from steadychat.browser.thread import Thread
    from steadychat.core.items import Item

LAST_EXCHANGE = 2


class Edit:
    """An open editor. It outlives its bubble, which may be recycled and come back."""

    def __init__(self, position: int, text: str) -> None:
        self.position = position
        self.original = text
        self.element = from_template("editor")
        self.field = find("textarea", self.element)
        self.field.value = text
        fit(self.field, text)


class Editing(Listener):
    def __init__(self, thread: "Thread", composer: "Composer", before_send: "BeforeSend") -> None:
        self._thread, self._composer, self._before_send = thread, composer, before_send
        self._edits: dict[str, Edit] = {}
        self._undo = find("#undo")
        self._cut_id = ""
        self._own_revision = 0
        self._revision, self._kept = thread.window.revision, thread.window.length
        listen(thread.list, "input", self._typed)
        listen(js.window, "pagehide", lambda _: self._rescue(after=0))

    def edit(self, button: "Any") -> None:
        self._with_question(button, self._open)

    def regenerate(self, button: "Any") -> None:
        def ask_again(question: "Any") -> None:
            if self._going(question["position"]) <= LAST_EXCHANGE:
                self._resend(question["id"], question["content"], notify)
            else:  # The editor says how much would go, and waits to be told.
                self._open(question)
                self._thread.jump(question["id"])

        self._with_question(button, ask_again)

    def submit(self, inside: "Any") -> None:
        item = self._thread.item_of(inside)
        if item:
            edit = self._edits[item.id]
            text = bridge.value(edit.field)
            alert = find('[role="alert"]', edit.element)

            def resend(content: str) -> None:
                self._resend(item.id, content, lambda problem: alert.replaceChildren(problem))

            if text.strip():
                self._before_send(text, resend)

    def cancel(self, inside: "Any") -> None:
        item, bubble = self._thread.item_of(inside), inside.closest("article")
        if item:
            self._close(item.id)
            focus(control("edit", bubble))
            self._thread.scroller.push(down=True)  # Follows again, if this is still the bottom.

    def undo(self) -> None:
        self._restore(self._cut_id, "")

    def switch_version(self, button: "Any") -> None:
        pixels = max(0, round(self._thread.offset_of(button.closest("article"))))
        self._restore(button.getAttribute("data-cut"), f"_{pixels}")

    def heard(self, frame: "Any") -> None:
        if frame["revision"] > self._revision:
            self._revision, self._kept = frame["revision"], frame["kept"]
            if not self._thread.window.awaiting_cut:
                self._rescue(after=self._kept)
        if frame["cut"] and frame["cut"] != self._cut_id:
            self._offer_undo(frame["cut"])
        elif not frame["cut"] and frame["revision"] != self._own_revision:
            self._offer_undo("")
        for edit in self._edits.values():
            self._thread.scroller.hold(lambda edit=edit: self._warn(edit))  # type: ignore[misc]

    def entered(self, item: "Item", bubble: "Any") -> None:
        edit = self._edits.get(item.id)
        if edit:
            self._warn(edit)
            bubble.classList.add("editing")
            bubble.append(edit.element)

    def _with_question(self, button: "Any", then: "Callable[[Any], None]") -> None:
        """The page holds only HTML, so the question's own words are fetched."""

        def answered(response: "api.Response") -> None:
            if response.ok and response.data["items"] and self._revision == revision:
                then(response.data["items"][0])
            else:
                notify(t("message_gone") if response.ok else response.problem)

        item, revision = self._thread.item_of(button), self._revision
        if item:
            address = api.url("history", session_id=api.SESSION, question=item.turn, limit=1)
            api.request("GET", address, answered)

    def _open(self, question: "Any") -> None:
        thread, message_id = self._thread, question["id"]
        if message_id not in self._edits:
            self._edits[message_id] = Edit(question["position"], question["content"])
        item = thread.window.find(message_id)
        if item:
            thread.window.stop_following()
            thread.update()
            thread.scroller.hold(lambda: self.entered(item, thread.row(message_id)))
            focus(self._edits[message_id].field)

    def _close(self, message_id: str) -> None:
        edit, bubble = self._edits.pop(message_id, None), self._thread.row(message_id)

        def close() -> None:
            bubble.classList.remove("editing")
            find(".editor", bubble).remove()

        if edit and bubble:
            self._thread.scroller.hold(close)

    def _going(self, position: int) -> int:
        return self._thread.window.length - position + 1

    def _warn(self, edit: Edit) -> None:
        going = self._going(edit.position)
        warning = t("will_cut", going) if going > LAST_EXCHANGE else ""
        find(".quiet", edit.element).textContent = warning

    def _typed(self, event: "Any") -> None:
        field = event.target
        if field.matches("[data-editor]"):
            self._thread.scroller.hold(lambda: fit(field, bridge.value(field)))

    def _rescue(self, after: int) -> None:
        """Edits whose questions are going move to the composer, where they are kept."""
        for message_id, edit in list(self._edits.items()):
            if edit.position > after:
                self._close(message_id)
                if bridge.value(edit.field) != edit.original:
                    self._composer.recover(bridge.value(edit.field))

    def _cut(
        self,
        path: str,
        then: "Callable[[], None]",
        complain: "Callable[[str], None]",
        **fields: str,
    ) -> None:
        window, revision = self._thread.window, self._revision

        def answered(response: "api.Response") -> None:
            window.awaiting_cut = False
            if response.ok:
                then()
            else:
                complain(response.problem)
                self._thread.update()
            if self._revision != revision:
                self._rescue(after=self._kept)

        if not window.awaiting_cut:
            window.awaiting_cut, self._own_revision = True, revision + 1
            api.post(path, answered, **fields)

    def _resend(self, message_id: str, content: str, complain: "Callable[[str], None]") -> None:
        def send() -> None:
            self._close(message_id)
            self._offer_undo(message_id)
            self._composer.send(
                content, lambda sent: None if sent else self._composer.recover(content), True
            )

        self._cut("truncate", send, complain, message_id=message_id)

    def _restore(self, cut_id: str, at: str) -> None:
        def show() -> None:
            self._offer_undo("")
            self._thread.jump(cut_id, at, refresh=True)

        self._cut("restore", show, notify, cut_id=cut_id)

    def _offer_undo(self, cut_id: str) -> None:
        self._cut_id, self._undo.hidden = cut_id, not cut_id
