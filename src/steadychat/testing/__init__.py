"""Checks that a chat page, in any framework, holds still. Importing this needs no Playwright."""

from steadychat.testing.chromium import find_chromium, launch_chromium, resize
from steadychat.testing.faults import Fault, blanks, excesses, jumps, overlaps
from steadychat.testing.following import assert_following
from steadychat.testing.frames import Frame, probe_script
from steadychat.testing.gate import Gate
from steadychat.testing.report import Unsteady, check
from steadychat.testing.responder import SteppedResponder
from steadychat.testing.seed import conversation
from steadychat.testing.serving import ServedChat, serve, serve_chat
from steadychat.testing.watching import Watch, watch

__all__ = [
    "Fault",
    "Frame",
    "Gate",
    "ServedChat",
    "SteppedResponder",
    "Unsteady",
    "Watch",
    "assert_following",
    "blanks",
    "check",
    "conversation",
    "excesses",
    "find_chromium",
    "jumps",
    "launch_chromium",
    "overlaps",
    "probe_script",
    "resize",
    "serve",
    "serve_chat",
    "watch",
]
