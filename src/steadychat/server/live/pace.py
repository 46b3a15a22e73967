"""How long a room waits between the frames of a running reply.

With many replies at once each gets fewer, larger frames, so that requests still find the event
loop free. How many the loop can take depends on the machine, so it is learnt from how late the
rooms wake.
"""

FRAME_SECONDS = 0.032
LEAST_FRAMES_PER_SECOND = 1000
"""In all. Fewer would not help a loop that is late for some other reason."""
LATE_SECONDS = 0.01
SLOWER, FASTER = 1.001, 0.9999
"""For each frame. They balance when one frame in eleven is late."""


class Pace:
    def __init__(self) -> None:
        self.replies = 0
        """How many are being sent."""
        self.interval = FRAME_SECONDS

    def woke(self, late: float) -> None:
        wanted = self.interval * (SLOWER if late > LATE_SECONDS else FASTER)
        self.interval = max(FRAME_SECONDS, min(wanted, self.replies / LEAST_FRAMES_PER_SECOND))
