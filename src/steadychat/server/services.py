"""The parts of a running `Chat`, and its background threads."""

import os
import threading
import weakref
from collections.abc import Callable

from steadychat.memory.budget import Budget
from steadychat.replies.heartbeat import beat_until
from steadychat.replies.responder import Responder
from steadychat.replies.runner import Replies
from steadychat.replies.summariser import Summariser
from steadychat.server.assets import Assets
from steadychat.server.live.hub import Hub
from steadychat.server.locale import Locale
from steadychat.server.markup import Markups
from steadychat.server.settings import Settings
from steadychat.store import Store, hidden


class Services:
    def __init__(self, respond: Responder, db: str | os.PathLike[str], settings: Settings) -> None:
        summarise = settings.summarise
        self.settings = settings
        self.budget = Budget(
            settings.context_tokens,
            settings.system_prompt,
            summarise is not None,
            bool(settings.recall),
        )
        self.assets = Assets(settings)
        self.markups = Markups(settings)
        self.markups.get(Locale(settings.wording.default))  # Compiles the templates now.
        self.store = Store(db)
        self.summariser = Summariser(self.store, self.budget, summarise) if summarise else None
        self.replies = Replies(
            self.store,
            settings.models or respond,
            self.budget,
            self.summariser,
            settings.max_replies,
            settings.recall if callable(settings.recall) else None,
        )
        self.hub = Hub(self.store, self.replies)
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._serving = False
        weakref.finalize(self, self._stop.set)
        self._watch()  # At once, since a mounted app hears nothing until its first request.
        _unused.add(self)

    def start(self) -> None:
        """Every request calls this, since a mounted app is sent no lifespan events."""
        if not self._serving:
            self._serving = True
            _unused.discard(self)
            self._watch()
            self._run(self.hub.listen)
            self._run(hidden.sweep_until, self.store)

    def close(self) -> None:
        _unused.discard(self)
        self._halt()

    def _watch(self) -> None:
        if not self._threads:
            self._stop.clear()
            self._run(beat_until, self.store, self.replies.running)

    def _run(self, work: Callable[..., None], *arguments: object) -> None:
        self._threads.append(
            threading.Thread(target=work, args=(*arguments, self._stop), daemon=True)
        )
        self._threads[-1].start()

    def _halt(self) -> None:
        self._stop.set()
        while self._threads:
            self._threads.pop().join()
        self.store.close()
        self._serving = False


_unused: weakref.WeakSet[Services] = weakref.WeakSet()
"""Those that have served nothing yet. A server such as `gunicorn --preload` forks them, and its
workers must inherit no open connection."""


def _before_fork() -> None:
    for services in list(_unused):
        services._halt()


def _after_fork() -> None:
    for services in list(_unused):
        services._watch()


if hasattr(os, "register_at_fork"):  # Windows does not fork.
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork)
