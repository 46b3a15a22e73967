"""Editing a question, asking it again, and moving between its versions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from steadychat.browser.composer.composer import fit
from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import (
    bridge,
    control,
    find,
    focus,
    from_template,
    keep_focus,
    listen,
    notify,
    t,
    write,
)
from steadychat.browser.thread.bubbles import id_of
from steadychat.core.place import Place
from steadychat.core.sending import going, needs_warning


def start(page: Page) -> None:
    Editing(page)


class Editing:
    def __init__(self, page: Page) -> None:
        self._thread, self._outbox, self._draft = page.thread, page.outbox, page.outbox.draft
        self._editors: dict[str, Any] = {}
        """By question. An editor outlives its bubble, which may be recycled and come back."""
        listen(page.thread.bubbles.list, "input", self._typed)
        page.outbox.changed.connect(lambda: page.thread.view.hold(self._show))
        page.thread.bubbles.entered.connect(lambda _: self._show())
        controls.on(
            {
                "edit": lambda button: self._with_question(button, self._open),
                "regenerate": lambda button: self._with_question(button, self._ask_again),
                "resend": lambda inside: self._resend(id_of(inside)),
                "cancel-edit": self._cancel,
                "escape-edit": self._escape,
                "version": self._switch_version,
            }
        )

    def _with_question(self, button: Any, then: Callable[[Any], None]) -> None:
        """The page holds only HTML, so the question's own words are fetched."""
        window = self._thread.window
        item, revision = self._thread.item_of(button), window.revision

        def answered(response: api.Response) -> None:
            if not response.ok:
                notify(response.problem)
            elif response.data["items"] and window.revision == revision:
                then(response.data["items"][0])

        if item:
            api.get("history", answered, question=item.turn, limit=1)

    def _ask_again(self, question: Any) -> None:
        edit = self._draft.edits.get(question["id"])
        if needs_warning(question["position"], self._thread.window.length):
            self._open(question)  # The editor says how much would go, and waits to be told.
            self._thread.go(Place(question["id"]))
        elif edit and edit.changed:
            self._resend(question["id"])
        else:
            self._draft.discard_edit(question["id"])
            self._outbox.send_again(question["content"], question["id"])

    def _open(self, question: Any) -> None:
        thread = self._thread
        self._draft.open_edit(question["id"], question["position"], question["content"])
        thread.view.let_go()
        self._outbox.update()
        editor = self._editors[question["id"]]
        if editor.isConnected:
            field = find("textarea", editor)
            focus(field)
            field.scrollTop = field.scrollHeight  # The caret is at the end.
            thread.scroller.reveal(editor)

    def _typed(self, event: Any) -> None:
        if event.target.matches("[data-editor]"):
            self._draft.edited(id_of(event.target), bridge.value(event.target))
            event.target.closest(".editor").classList.remove("discarding")
            self._outbox.update()

    def _resend(self, message_id: str) -> None:
        self._outbox.send(self._draft.edits[message_id].text, message_id)

    def _escape(self, field: Any) -> None:
        """A changed edit is discarded only by the button that says so."""
        if self._draft.edits[id_of(field)].changed:
            self._thread.view.hold(lambda: field.closest(".editor").classList.add("discarding"))
        else:
            self._cancel(field)

    def _cancel(self, inside: Any) -> None:
        bubble = inside.closest("article")
        self._draft.discard_edit(id_of(bubble))
        self._outbox.update()
        focus(control("edit", bubble))
        self._thread.view.push(down=True)  # Follows again, if this is still the bottom.

    def _switch_version(self, button: Any) -> None:
        y = self._thread.scroller.y_of(button.closest("article"))
        self._outbox.restore(button.getAttribute("data-cut"), max(0, y))

    def _show(self) -> None:
        """Gives each of the draft's edits an editor, and takes away the rest."""
        for message_id in list(self._editors):
            if message_id not in self._draft.edits:
                editor = self._editors.pop(message_id)
                keep_focus(editor, self._thread.viewport)
                editor.remove()
        length, sending = self._thread.window.length, self._outbox.sending
        for message_id, edit in self._draft.edits.items():
            if message_id not in self._editors:
                self._editors[message_id] = from_template("editor")
                find("textarea", self._editors[message_id]).value = edit.text
            editor, bubble = self._editors[message_id], self._thread.bubbles.row(message_id)
            fit(find("textarea", editor), edit.text)
            warned = needs_warning(edit.position, length)
            warning = t("will_cut", going(edit.position, length)) if warned else ""
            find(".quiet", editor).textContent = warning
            problem = self._outbox.problem if sending.problem_at == message_id else ""
            write(find(".problem", editor), problem)
            if bubble and not bubble.contains(editor):
                bubble.prepend(editor)
