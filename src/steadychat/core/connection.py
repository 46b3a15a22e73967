"""The live channel's health, and whether its frames are still this user's to see.

    phase       means                                              then
    CONNECTING  a socket has been opened                           LIVE at its first frame
    LIVE        frames come
    LOST        the socket has closed                              wait, ask the server, connect
    POLLING     the server answers, but sockets do not get there   ask for frames over HTTP
    SIGNED_OUT  nobody, or somebody else, is signed in             ask again on a return to the tab
    GONE        the conversation has been deleted

A socket keeps the cookies of its handshake, so the server cannot tell when only the browser's
cookie has gone. The page therefore asks who is signed in while frames come, and never at rest.
"""

CONNECTING, LIVE, LOST, POLLING = "connecting", "live", "lost", "polling"
SIGNED_OUT, GONE = "signed out", "gone"

# WebSocket close codes. A browser gives NO_HANDSHAKE for any socket that ends without one.
NO_HANDSHAKE, TRY_AGAIN, NOT_SIGNED_IN, NOT_FOUND, TOO_MANY = 1006, 1013, 4401, 4404, 4429

WAITS_MS = (250, 500, 1000, 2000, 3000)
POLL_REPLY_MS, POLL_IDLE_MS, POLLS_PER_SOCKET = 400, 3000, 10
REFUSALS_OF_A_PROXY = 2
ASK_AFTER_MS, HOLD_AFTER_MS = 2000, 4000


class Connection:
    def __init__(self, user: str) -> None:
        self.phase = CONNECTING
        self.troubled = False
        """The connection has been lost, and nothing has come since."""
        self._user = user
        self._checked_at = 0.0  # The page itself was served to this user.
        self._failures = 0
        self._refusals = 0
        """Sockets in a row that failed straight after the server had answered over HTTP."""
        self._polls = 0

    def should_ask(self, now: float) -> bool:
        return bool(self._user) and now - self._checked_at > ASK_AFTER_MS

    def should_hold(self, now: float) -> bool:
        return bool(self._user) and now - self._checked_at > HOLD_AFTER_MS

    def wait_ms(self, reply_running: bool) -> int:
        if self.phase == POLLING:
            return POLL_REPLY_MS if reply_running or not self._polls else POLL_IDLE_MS
        return WAITS_MS[min(self._failures, len(WAITS_MS)) - 1]

    def framed(self) -> None:
        self.phase, self.troubled, self._failures, self._refusals = LIVE, False, 0, 0

    def closed(self, code: int) -> None:
        if code in (NOT_FOUND, NOT_SIGNED_IN):
            self.phase = GONE if code == NOT_FOUND else SIGNED_OUT
        elif self.phase in (CONNECTING, LIVE):
            refused = code == NO_HANDSHAKE and self.phase == CONNECTING
            self._refusals = self._refusals + 1 if refused else 0
            self._lose()

    def answered(self, status: int, user: str | None, asked_at: float) -> bool:
        """The server's answer over HTTP, where status 0 is none. True to open a socket now."""
        if status in (401, 403) or (status == 200 and user != self._user):
            self.phase = SIGNED_OUT
        elif (status, self.phase) == (404, POLLING):
            self.phase = GONE
        elif status == 200:
            self._checked_at = asked_at
            return self._reached()
        elif self.phase not in (SIGNED_OUT, GONE):
            self._refusals = 0
            self._lose()
        return False

    def _reached(self) -> bool:
        if self.phase == POLLING:
            self._polls += 1
            return self._polls % POLLS_PER_SOCKET == 0
        if self.phase == LOST and self._refusals >= REFUSALS_OF_A_PROXY:
            self.phase, self.troubled, self._polls = POLLING, False, 0
        elif self.phase in (LOST, SIGNED_OUT):
            self.phase = CONNECTING
            return True
        return False

    def _lose(self) -> None:
        self.phase, self.troubled, self._failures = LOST, True, self._failures + 1
