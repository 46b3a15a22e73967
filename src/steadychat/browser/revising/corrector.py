"""The corrector: an editor in a message's place. `core.corrections` has its rules."""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.composer.composer import fit
from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls, storage
from steadychat.browser.platform.dom import (
    Timer,
    announce,
    bridge,
    document,
    find,
    focus,
    from_template,
    listen,
    notify,
    t,
    write,
)
from steadychat.browser.platform.storage import CORRECTIONS
from steadychat.browser.revising.refresher import Refresher
from steadychat.browser.revising.spots import put_caret, words_at
from steadychat.browser.thread.bubbles import id_of, stored_bubble_of
from steadychat.core import corrections, keys
from steadychat.core.corrections import ASKING, Correction
from steadychat.core.place import Place
from steadychat.core.protocol import StateFrame

STORE_MS = 400
KEYS = {"Escape": "escape-correction", "Mod+Enter": "save-correction"}


class Corrector:
    def __init__(self, page: Page, refresher: Refresher) -> None:
        self._page, self._thread, self._refresher = page, page.thread, refresher
        self._open: dict[str, Correction] = {}
        self._editors: dict[str, Any] = {}
        """By message. An editor outlives its bubble, which may be recycled and come back."""
        self._places: dict[str, Place] = {}
        """Where the reader was, if opening the editor took them away from there."""
        self._saved = ""
        self._pause = Timer(self._store)
        self._revision = page.thread.window.revision
        listen(page.thread.bubbles.list, "input", self._typed)
        listen(page.thread.bubbles.list, "keydown", self._pressed, passive=False)
        listen(js.window, "pagehide", lambda _: self._store())
        page.thread.bubbles.entered.connect(lambda _: self._show())
        page.channel.on("state", self._state)
        controls.on(
            {
                "correct": self._correct,
                "correct-selection": self._correct_selection,
                "resume-corrections": self._resume,
                "save-correction": lambda inside: self._save(id_of(inside)),
                "cancel-correction": lambda inside: self._close(id_of(inside)),
                "escape-correction": self._escape,
            }
        )

    def _correct(self, inside: Any) -> None:
        bubble, anchor = inside.closest("article"), self._thread.view.anchor
        if anchor and bubble.contains(anchor.node):
            self._begin(bubble, anchor.node, anchor.index)
        else:
            self._begin(bubble, bubble, 0)

    def _correct_selection(self, _: object) -> None:
        selection = js.getSelection()
        if selection.rangeCount:
            selected = selection.getRangeAt(0)
            bubble = stored_bubble_of(selected.startContainer)
            if bubble:
                self._begin(
                    bubble, selected.startContainer, selected.startOffset, selected.toString()
                )

    def _begin(self, bubble: Any, node: Any, index: int, selected: str = "") -> None:
        """Opens the message's Markdown, which only the server has, at this spot of its HTML."""
        thread, message_id = self._thread, id_of(bubble)
        words, depth = words_at(bubble, node, max(index, 0))

        def answered(response: api.Response) -> None:
            if not response.ok:
                notify(response.problem)
                return
            if message_id in self._open or not bubble.isConnected:
                return
            message = response.data["items"][0]
            # With line breaks as a textarea has them.
            text = message["content"].replace("\r\n", "\n").replace("\r", "\n")
            self._open[message_id] = Correction(message["turn"], text, text)
            thread.view.let_go()
            place = self._page.travel.reading.place() if thread.scroller.y_of(bubble) < 0 else None
            self._update()
            if place:
                self._places[message_id] = place
                thread.go(Place(message_id))
            field = find("textarea", self._editors[message_id])
            put_caret(
                field, text, corrections.locate(words, text, int(depth * len(text))), selected
            )
            thread.scroller.reveal(self._editors[message_id])

        api.get("history", answered, around=message_id, limit=1)

    def _resume(self, _: object) -> None:
        """After a reload: this tab's own record, or else the newest of any tab."""
        self._saved = storage.read_unsent(CORRECTIONS, api.SESSION)
        self._open.update(corrections.restore(self._saved))
        self._update()
        for message_id, correction in self._open.items():
            if not self._thread.window.find(message_id):
                notify(t("correction_unsaved", correction.turn))
                self._check_is_live(message_id)

    def _state(self, frame: StateFrame, _: object) -> None:
        if frame["revision"] != self._revision:
            self._revision = frame["revision"]
            for message_id in self._open:
                self._check_is_live(message_id)

    def _check_is_live(self, message_id: str) -> None:
        """A correction whose message has gone moves to the composer, as an edit does."""

        def answered(response: api.Response) -> None:
            correction, outbox = self._open.get(message_id), self._page.outbox
            gone = not response.data["live"] if response.ok else response.status == 404
            if correction and gone:
                if correction.changed:
                    outbox.draft.prepend(correction.text)
                    outbox.update()
                    notify(t("correction_in_composer"))
                self._close(message_id)

        api.get("history/has", answered, message_id=message_id)

    def _typed(self, event: Any) -> None:
        if event.target.matches("[data-corrector]"):
            self._open[id_of(event.target)].typed(bridge.value(event.target))
            self._pause.start(STORE_MS)  # Storing a chapter at each key would slow the typing.
            self._thread.view.hold(self._show)

    def _pressed(self, event: Any) -> None:
        action = KEYS.get(keys.chord(bridge.press(event)))
        if action and event.target.matches("[data-corrector]"):
            event.preventDefault()
            controls.act(action, event.target)

    def _escape(self, field: Any) -> None:
        if self._open[id_of(field)].escape():
            self._close(id_of(field))
        else:
            self._update()

    def _save(self, message_id: str) -> None:
        correction, outbox = self._open[message_id], self._page.outbox
        typed = correction.text

        def done() -> None:
            if correction.saved(typed) and self._open.get(message_id) is correction:
                self._close(message_id)
                announce(t("corrected"))
            self._update()

        def answered(response: api.Response) -> None:
            if response.ok:
                self._refresher.refresh(done)
                return
            clashed = response.status == 409
            problem = t("correction_clashes") if clashed else response.problem
            correction.failed(t("not_saved", problem), clashed)
            self._update()

        def send(content: str) -> None:
            if correction.save():
                base = None if correction.overrules else correction.base
                body = {"session_id": api.SESSION, "content": content, "base": base}
                api.request("PATCH", api.url("messages/" + message_id, view="page"), answered, body)
                self._update()

        if not correction.changed:
            self._close(message_id)
        elif self._thread.bubbles.row(message_id).matches('[data-role="user"]'):
            outbox.before_send(typed, send)
            outbox.update()
        else:
            send(typed)

    def _close(self, message_id: str) -> None:
        thread, place = self._thread, self._places.pop(message_id, None)
        editor = self._editors.get(message_id)
        watched = editor and editor.isConnected and thread.scroller.shows(editor)
        self._open.pop(message_id, None)
        self._update()
        if watched and place:
            thread.go(place)
        elif watched:
            thread.view.push(down=True)  # Follows again, if this is still the bottom.

    def _update(self) -> None:
        self._store()
        self._thread.view.hold(self._show)

    def _store(self) -> None:
        former, self._saved = self._saved, corrections.record(self._open)
        storage.write_unsent(CORRECTIONS, api.SESSION, former, self._saved)

    def _show(self) -> None:
        for message_id in [name for name in self._editors if name not in self._open]:
            editor = self._editors.pop(message_id)
            bubble, focused = editor.parentElement, editor.contains(document.activeElement)
            editor.remove()
            if focused:
                focus(bubble)
        for message_id, correction in self._open.items():
            editor = self._editors.get(message_id)
            if not editor:
                editor = self._editors[message_id] = from_template("corrector")
                find("textarea", editor).value = correction.text
            fit(find("textarea", editor), correction.text)
            editor.classList.toggle("discarding", correction.phase == ASKING)
            write(find(".problem", editor), correction.problem)
            bubble = self._thread.bubbles.row(message_id)
            if bubble and not bubble.contains(editor):
                bubble.prepend(editor)
