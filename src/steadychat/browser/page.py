"""The parts that every page has, as they are handed to a feature that is loaded later."""

from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.platform.channel import Channel
from steadychat.browser.thread.thread import Thread
from steadychat.browser.thread.travel import Travel


class Page:
    def __init__(self, channel: Channel, thread: Thread, travel: Travel, outbox: Outbox) -> None:
        self.channel = channel
        self.thread = thread
        self.travel = travel
        self.outbox = outbox
