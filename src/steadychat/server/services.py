"""The parts of a running `Chat`, and the background threads that it starts on first use."""

import os
import threading

from steadychat.replies.context import Budget
from steadychat.replies.keeper import keep
from steadychat.replies.responder import Responder
from steadychat.replies.runner import Replies
from steadychat.replies.summary import Summariser
from steadychat.server.assets import Assets
from steadychat.server.live.hub import Hub
from steadychat.server.markup import Markup
from steadychat.server.settings import Settings
from steadychat.store import Store


class Services:
    def __init__(self, respond: Responder, db: str | os.PathLike[str], settings: Settings) -> None:
        summarise = settings.summarise
        self.settings = settings
        self.budget = Budget(settings.context_tokens, settings.system_prompt, summarise is not None)
        self.assets = Assets(settings)
        self.markup = Markup(settings)
        self.store = Store(db)
        self.summariser = Summariser(self.store, self.budget, summarise) if summarise else None
        self.replies = Replies(
            self.store, respond, self.budget, self.summariser, settings.max_replies
        )
        self.hub = Hub(self.store, self.replies, self.markup)
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        """Every request calls this, since a mounted app is sent no lifespan events."""
        if not self._threads:
            self._stop.clear()
            keeping = (self.store, self.replies.running, self._stop)
            self._threads = [
                threading.Thread(target=keep, args=keeping, daemon=True),
                threading.Thread(target=self.hub.listen, args=(self._stop,), daemon=True),
            ]
            for thread in self._threads:
                thread.start()

    def close(self) -> None:
        self._stop.set()
        while self._threads:
            self._threads.pop().join()
        self.store.close()
