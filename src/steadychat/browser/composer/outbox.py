"""Takes the draft to the server, and keeps it in the browser's storage until it is there."""

from __future__ import annotations

from collections.abc import Callable

import js

from steadychat.browser.platform import api, storage
from steadychat.browser.platform.channel import Channel
from steadychat.browser.platform.dom import find, focus, listen, notify, state, t
from steadychat.browser.platform.storage import DRAFT
from steadychat.browser.thread.thread import Thread
from steadychat.core.draft import Attachment, Attempt, Draft
from steadychat.core.events import Signal
from steadychat.core.place import Place
from steadychat.core.protocol import StateFrame
from steadychat.core.sending import REPLY_RUNNING, UPLOADING, Sending


class Outbox:
    def __init__(self, thread: Thread, channel: Channel, typed: str) -> None:
        self.changed = Signal()
        self.before_send: Callable[[str, Callable[[str], None]], object] = lambda text, go: go(text)
        """An extension's say in what is sent."""
        self.model: str | None = None
        """The reader's choice, where there is one."""
        self.draft = Draft()
        self.draft.typed(typed)
        self.sending = Sending(self.draft, state["conversation"])
        self._thread, self._channel = thread, channel
        self._cause = ""
        self._saved = storage.read_unsent(DRAFT, api.SESSION)
        if self._saved:
            self.draft.restore(self._saved, state["conversation"]["client_ids"])
        self.save()
        channel.on("state", self._state)
        channel.reconnected.connect(self._reconnected)
        # Another tab may have taken this draft over, and then emptied it.
        listen(js.window, "pagehide", lambda _: self.save())

    @property
    def problem(self) -> str:
        """Why the last send did not happen, if it did not."""
        if self.sending.problem == REPLY_RUNNING:
            waiting = find('[data-streaming] [data-state="needs_approval"]')
            return t("reply_waiting" if waiting else "reply_running")
        if self.sending.problem == UPLOADING:
            return t("sends_after_upload")
        return t("not_sent", self._cause) if self.sending.problem else ""

    def save(self) -> None:
        former, self._saved = self._saved, self.draft.record()
        storage.write_unsent(DRAFT, api.SESSION, former, self._saved)

    def send(self, typed: str, replaces: str | None = None) -> None:
        """New words, for the end of the conversation or in the place of an earlier question."""
        files = [] if replaces else [file for file in self.draft.files if not file.problem]
        self._offer(typed, typed, files, replaces)

    def say(self, text: str) -> bool:
        """Words that are no part of the draft, such as a widget's. False if they cannot go now."""
        return self._offer(text, "", [], None)

    def quote(self, text: str) -> None:
        self.draft.quote(text)
        self.update()
        field = find("[data-composer]")
        focus(field)
        field.scrollTop = field.scrollHeight

    def refuse(self, cause: str) -> None:
        """For `before_send`, to say why nothing was sent."""
        self._cause = cause
        self.sending.refused()

    def send_again(self, content: str, replaces: str) -> None:
        """A question as it is stored, which an extension has already had its say in."""
        self._begin(content, content, [], replaces)

    def restore(self, cut_id: str, y: float = 0) -> None:
        """Brings a version back, with its first message `y` below the top."""

        def answered(response: api.Response) -> None:
            self.sending.restored(response.ok)
            self._thread.window.end_cut()
            if response.ok:
                self._thread.go(Place(cut_id, y=y), refresh=True)
            else:
                notify(response.problem)
                self._thread.pane.update()
            self._channel.wrote()
            self.update()

        if self.sending.restore():
            self._thread.window.begin_cut()
            api.post("restore", answered, cut_id=cut_id)

    def stop(self) -> None:
        def answered(response: api.Response) -> None:
            self._channel.wrote()
            if not response.ok:
                notify(response.problem)

        api.post("stop", answered, message_id=self.sending.reply)

    def update(self) -> None:
        """Call after each event of the draft or of sending."""
        held = self.sending.released()
        if held is not None:
            self.send(held)
        self.save()
        self.changed.send()

    def _offer(self, text: str, typed: str, files: list[Attachment], replaces: str | None) -> bool:
        allowed = self.sending.may_send(text, files, replaces, self._channel.connected)
        if allowed:
            ids = [file.id for file in files]
            self.before_send(text, lambda content: self._begin(typed, content, ids, replaces))
        self.update()
        return allowed

    def _begin(self, typed: str, content: str, files: list[str], replaces: str | None) -> None:
        new_id = str(js.Math.random())[2:] + str(js.Math.random())[2:]
        attempt = Attempt(new_id, typed, content, replaces, files)
        if not self.sending.send(attempt):
            return

        def at_latest(there: bool) -> None:
            if not there:
                self._answered(attempt, api.Response(0))
            elif self.sending.at_latest(attempt):
                self._post(attempt)

        self.update()
        if replaces:
            self._thread.window.begin_cut()
            self._post(attempt)
        else:
            self._thread.latest(at_latest)

    def _post(self, attempt: Attempt) -> None:
        api.post(
            "messages",
            lambda response: self._answered(attempt, response),
            content=attempt.content,
            client_id=attempt.client_id,
            replaces=attempt.replaces,
            files=None if attempt.replaces else attempt.files,  # An edited question keeps its own.
            model=self.model,
        )

    def _answered(self, attempt: Attempt, response: api.Response) -> None:
        window = self._thread.window
        if response.ok:
            self._stored(self.sending.stored([attempt.client_id]))
            if not (attempt.replaces or self._channel.connected):
                window.grew(response.data["position"])
            self._channel.wrote()
        elif self.sending.failed(attempt, response.status):
            self._cause = response.problem
            window.end_cut()
        self._thread.pane.update()
        self.update()

    def _state(self, frame: StateFrame, _: object) -> None:
        self._stored(self.sending.server_state(frame))
        self.update()

    def _stored(self, attempt: Attempt | None) -> None:
        if attempt and attempt.replaces:
            self._thread.window.end_cut()
            self._thread.latest(refresh=True)

    def _reconnected(self) -> None:
        self.sending.reconnected()
        self.update()
