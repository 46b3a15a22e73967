"""Serves an app, or a seeded chat, on a free loopback port for the length of a test."""

from __future__ import annotations

import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Any

from steadychat.testing.responder import SteppedResponder
from steadychat.testing.seed import conversation
from steadychat.testing.waiting import until

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from steadychat import Chat
    from steadychat.replies.responder import Responder


@contextmanager
def serve(app: ASGIApp, *, port: int = 0) -> Iterator[str]:
    """Run `app` in a thread, and give its address, such as `http://127.0.0.1:49152`."""
    import uvicorn  # Here, since pytest loads this package in every run.

    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)

    def run(listener: socket.socket) -> None:
        with suppress(SystemExit):  # How uvicorn ends a failed start, which is reported below.
            server.run([listener])

    with socket.create_server(("127.0.0.1", port)) as listener:
        # Or a response that is written in two pieces would wait 40 ms between them.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=run, args=(listener,), daemon=True)
        thread.start()
        try:
            until(
                lambda: server.started or not thread.is_alive(),
                lambda: thread.join(0.005),
                "the server to start",
            )
            if not server.started:
                raise RuntimeError("The app failed to start; its log says why")
            yield address
        finally:
            server.should_exit = True
            thread.join()


@dataclass(frozen=True, slots=True)
class ServedChat:
    chat: Chat
    responder: SteppedResponder
    address: str
    session_id: str

    @property
    def url(self) -> str:
        """The page of the seeded conversation."""
        return f"{self.address}/c/{self.session_id}"


@contextmanager
def serve_chat(
    messages: Sequence[Mapping[str, str]] | None = None,
    *,
    respond: Responder | None = None,
    **settings: Any,
) -> Iterator[ServedChat]:
    """Serve `Chat(respond, **settings)` with one conversation, of 1,000 rounds by default.

    Without `respond`, the test steps the replies. Without `db`, the database is temporary.
    """
    from steadychat import Chat

    responder = SteppedResponder()
    with TemporaryDirectory(prefix="steadychat-") as folder:
        chat = Chat(respond or responder, **{"db": Path(folder, "chat.db"), **settings})
        with closing(chat), serve(chat) as address, closing(responder):
            seeded = conversation() if messages is None else messages
            session_id = chat.create(title="Test conversation", messages=seeded).id
            yield ServedChat(chat, responder, address, session_id)
