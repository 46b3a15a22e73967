"""Sending, and the cuts that this page makes. One of them is under way at a time.

    phase      means                                        ends with
    IDLE       nothing is under way
    SEEKING    a send waits for the latest page             POSTING, or IDLE and a problem
    POSTING    a question, new or edited, is on its way     IDLE, at any word of its fate
    RESTORING  an earlier version is being brought back     IDLE

Nothing is sent again by itself. The reader retries, with the text that is still in the draft.
"""

from __future__ import annotations

from steadychat.core.draft import Attempt, Draft
from steadychat.core.protocol import StateFrame

IDLE, SEEKING, POSTING, RESTORING = "idle", "seeking", "posting", "restoring"
REPLY_RUNNING, REFUSED, UNANSWERED = "reply running", "refused", "unanswered"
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
        self._draft = draft
        self._revision = state["revision"]
        self._own_revision = -1
        self._end_cut = state["cut"]

    def may_send(self, text: str, replaces: str | None, connected: bool) -> bool:
        """Without the live channel, only the server knows whether a reply still runs."""
        if self.phase != IDLE or not text.strip():
            return False
        self.problem_at = replaces
        self.problem = REPLY_RUNNING if self.reply and connected and not replaces else None
        return not self.problem

    def send(self, typed: str, content: str, replaces: str | None, new_id: str) -> Attempt | None:
        if self.phase != IDLE:
            return None
        self.phase, self.problem = POSTING if replaces else SEEKING, None
        self.problem_at = replaces
        if replaces:
            self._own_revision = self._revision + 1
        return self._draft.attempting(typed, content, replaces, new_id)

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
        self.reply = state["reply"]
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
