"""Imports that run in a server, to their end, whether or not anyone is still watching.

They take turns on one thread: more would only compete for the interpreter with everyone's requests.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from steadychat.store import Store
from steadychat.transfer.importing import Event, Imported, Skipped, import_file

TURN_SECONDS = 0.05
LISTED_SKIPS = 20

_thread = ThreadPoolExecutor(1, "steadychat-import")


@dataclass(slots=True)
class Report:
    name: str
    progress: float = 0
    conversations: int = 0
    added: int = 0
    set_aside: int = 0
    skipped: int = 0
    session_id: str | None = None
    reasons: list[str] = field(default_factory=list)


class ImportJob:
    """Starts at once, and closes `file` when it ends."""

    def __init__(self, store: Store, owner: str, file: IO[bytes], name: str) -> None:
        self.report = Report(name)
        self.error: Exception | None = None
        self.begun: Future[None] = Future()
        """Done once the file has proved to hold a conversation, or has failed."""
        self.ended: Future[None] = Future()
        self._file, self._events = file, import_file(store, owner, file, name)
        self._unlisted = 0
        _thread.submit(self._take_turn)

    def _take_turn(self) -> None:
        deadline = time.monotonic() + TURN_SECONDS
        try:
            for event in self._events:
                self._count(event)
                if time.monotonic() > deadline:
                    _thread.submit(self._take_turn)
                    return
        except Exception as error:
            self.error = error
        self._end()

    def _count(self, event: Event) -> None:
        report = self.report
        report.progress = max(report.progress, event.progress)
        if isinstance(event, Skipped):
            report.skipped += event.count
            if event.is_total or len(report.reasons) < LISTED_SKIPS:
                report.reasons.append(f"{event.what}: {event.why}")
            else:
                self._unlisted += event.count
            return
        if isinstance(event, Imported):
            report.conversations += 1
            report.added += event.added
            report.set_aside += event.set_aside
            report.session_id = event.conversation.id
        if not self.begun.done():
            self.begun.set_result(None)

    def _end(self) -> None:
        if self._unlisted:
            self.report.reasons.append(f"{self._unlisted:,} more conversations or records")
        with suppress(OSError):
            self._file.close()
        self.ended.set_result(None)
        if not self.begun.done():
            self.begun.set_result(None)
