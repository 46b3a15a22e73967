"""Sending, and the cuts that this page makes. One of them is under way at a time.

    phase      means                                        ends with
    IDLE       nothing is under way
    SEEKING    a send waits for the latest page             POSTING, or IDLE and a problem
    POSTING    a question, new or edited, is on its way     IDLE, at any word of its fate
    RESTORING  an earlier version is being brought back     IDLE

Nothing is sent again by itself. The reader retries, with the text that is still in the draft.
A question whose files are still on their way up is held, in IDLE, until they are there.
"""

from __future__ import annotations

from steadychat.core.draft import Attachment, Attempt, Draft
from steadychat.core.protocol import StateFrame

IDLE, SEEKING, POSTING, RESTORING = "idle", "seeking", "posting", "restoring"
REPLY_RUNNING, REFUSED, UNANSWERED = "reply running", "refused", "unanswered"
UPLOADING = "uploading"
LAST_EXCHANGE = 2


class Sending:
    def __init__(self, draft: Draft, state: StateFrame) -> None:
        self.phase = IDLE
        self.problem: str | None = None
        self.problem_at: str | None = None
        """The question whose editor the problem belongs in, or None for the composer."""
        self.undo = state["cut"]
        """The cut that the reader is offered back."""
        self.reply = state["reply"]
        self.is_empty = not state["length"]
        self._draft = draft
        self._held: tuple[str, str, list[Attachment]] = ("", "", [])
        self._revision = state["revision"]
        self._own_revision = -1
        self._end_cut = state["cut"]

    def may_send(
        self, text: str, files: list[Attachment], replaces: str | None, connected: bool
    ) -> bool:
        """Without the live channel, only the server knows whether a reply still runs."""
        edit = self._draft.edits.get(replaces or "")
        had_only_files = edit and not edit.original.strip()
        if self.phase != IDLE or not (text.strip() or files or had_only_files):
            return False
        self.problem, self.problem_at = None, replaces
        if self.reply and connected and not replaces:
            self.problem = REPLY_RUNNING
        elif any(file.uploading for file in files):
            typed = text if text in self._draft.text else ""  # A starter's words are not.
            self.problem, self._held = UPLOADING, (text, typed, files)
        return not self.problem

    def released(self) -> str | None:
        """The held question's text, once it may go. It never goes with less than it had."""
        if self.problem != UPLOADING:
            return None
        text, typed, files = self._held
        whole = all(file in self._draft.files and not file.problem for file in files)
        if not whole or typed not in self._draft.text:
            self.problem = None
        elif not any(file.uploading for file in files):
            self.problem = None
            return text
        return None

    def send(self, attempt: Attempt) -> bool:
        if self.phase != IDLE:
            return False
        self.phase, self.problem = POSTING if attempt.replaces else SEEKING, None
        self.problem_at = attempt.replaces
        if attempt.replaces:
            self._own_revision = self._revision + 1
        self._draft.attempting(attempt)
        return True

    def refused(self) -> None:
        self.problem = REFUSED

    def at_latest(self, attempt: Attempt) -> bool:
        """Whether to post it now. An earlier try may have turned up meanwhile."""
        if attempt is self._draft.attempt:
            self.phase = POSTING
        return attempt is self._draft.attempt

    def failed(self, attempt: Attempt, status: int) -> bool:
        """False if the question has been seen to arrive all the same. Status 0 is no answer."""
        if attempt is self._draft.attempt:
            self.phase, self.problem = IDLE, REFUSED if 400 <= status < 500 else UNANSWERED
            if self.problem == REFUSED:  # So the next cut is somebody else's.
                self._own_revision = -1
        return attempt is self._draft.attempt

    def stored(self, client_ids: list[str]) -> Attempt | None:
        attempt = self._draft.stored(client_ids)
        if attempt:
            self.phase = RESTORING if self.phase == RESTORING else IDLE
            self.problem, self.undo = None, attempt.replaces
        return attempt

    def restore(self) -> bool:
        if self.phase != IDLE:
            return False
        self.phase = RESTORING
        return True

    def restored(self, succeeded: bool) -> None:
        self.phase, self.undo = IDLE, None if succeeded else self.undo

    def dismiss_undo(self) -> None:
        self.undo = None

    def reconnected(self) -> None:
        if self.problem == UNANSWERED:
            self.problem = None

    def server_state(self, state: StateFrame) -> Attempt | None:
        """Returns this page's attempt, if the server now shows that it has it."""
        attempt = self.stored(state["client_ids"])
        self.reply, self.is_empty = state["reply"], not state["length"]
        if self.problem == REPLY_RUNNING and not self.reply:
            self.problem = None
        if state["revision"] > self._revision:
            self._revision = state["revision"]
            self._draft.cut(state["kept"])
            if self._revision != self._own_revision:
                self.undo = None
        if state["cut"] != self._end_cut:
            self._end_cut = state["cut"]
            self.undo = self._end_cut or (attempt.replaces if attempt else None)
        return attempt


def going(position: int, length: int) -> int:
    """How many messages resending the question at `position` sets aside."""
    return length - position + 1


def needs_warning(position: int, length: int) -> bool:
    return going(position, length) > LAST_EXCHANGE
