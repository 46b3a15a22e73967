"""`Chat`, the public face of the server."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from os import PathLike

from starlette.types import Receive, Scope, Send

from steadychat.model import (
    LOCAL_USER,
    ChatError,
    Conversation,
    Listing,
    Message,
    NewMessage,
    Role,
    Slice,
)
from steadychat.replies import runner
from steadychat.replies.responder import Responder
from steadychat.server import app
from steadychat.server.services import Services
from steadychat.server.settings import Identify, Runtime, Settings
from steadychat.store import conversations, history

BATCH = 1000


class Chat:
    """The chat page as an ASGI app: serve it by itself, or mount it under any prefix.

    Its methods block on the database, and work from any thread or any process that shares it.
    Open pages see what they write at once. docs/library.md describes each setting.
    """

    def __init__(
        self,
        respond: Responder,
        db: str | PathLike[str] = "chat.db",
        *,
        identify: Identify | None = None,
        login_url: str | None = None,
        title: str = "steadychat",
        system_prompt: str = "",
        summarise: Responder | None = None,
        context_tokens: int = 8000,
        page_size: int = 10,
        window_max: int = 40,
        runtime: Runtime | None = None,
        extension: str | PathLike[str] | None = None,
        packages: Sequence[str | PathLike[str]] = (),
        strings: Mapping[str, str] | None = None,
        theme: Mapping[str, str] | None = None,
        origins: Sequence[str] = (),
        frame_origins: Sequence[str] = (),
        max_replies: int = 16,
        max_connections: int = 64,
    ) -> None:
        settings = Settings(
            identify=identify,
            login_url=login_url,
            title=title,
            system_prompt=system_prompt,
            summarise=summarise,
            context_tokens=context_tokens,
            page_size=page_size,
            window_max=window_max,
            runtime=runtime or ("pyodide" if packages else "micropython"),
            extension=extension,
            packages=packages,
            strings=strings or {},
            theme=theme or {},
            origins=origins,
            frame_origins=frame_origins,
            max_replies=max_replies,
            max_connections=max_connections,
        )
        self._services = Services(respond, db, settings)
        self._store = self._services.store
        self._app = app.build(self._services)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._services.start()
        await self._app(scope, receive, send)

    def create(
        self, title: str = "", messages: Iterable[Mapping[str, str]] = (), *, user: str = LOCAL_USER
    ) -> Conversation:
        """A new conversation, holding `messages` of the form {"role": …, "content": …}."""
        remaining = (NewMessage(_role(m["role"]), m["content"]) for m in messages)
        with self._store.transaction() as connection:
            thread = conversations.create(connection, user, title)
            while batch := list(islice(remaining, BATCH)):
                thread.append(batch)
            return thread.conversation

    def conversations(
        self, *, user: str = LOCAL_USER, limit: int = 50, before: str | None = None
    ) -> Listing[Conversation]:
        """The most recently active first. Pass a listing's `next_cursor` as `before` for more."""
        with self._store.snapshot() as connection:
            return conversations.listing(connection, user, _limit(limit), before)

    def read(
        self,
        session_id: str,
        *,
        user: str = LOCAL_USER,
        limit: int = 50,
        before: str | None = None,
        after: str | None = None,
    ) -> Slice[Message]:
        """The latest messages, or those before or after a cursor, oldest first."""
        with self._store.reading(user, session_id) as thread:
            return history.page(thread, _limit(limit), before, after)

    def append(
        self,
        session_id: str,
        content: str,
        *,
        role: Role = "assistant",
        user: str = LOCAL_USER,
        client_id: str | None = None,
    ) -> Message:
        """Stores a message and starts no reply. A repeated `client_id` stores nothing twice."""
        with self._store.writing(user, session_id) as thread:
            return runner.post(thread, _role(role), content, client_id)[0]

    def close(self) -> None:
        """Stops the background threads and closes the database's connections."""
        self._services.close()


def _role(role: str) -> Role:
    if role not in ("user", "assistant"):
        raise ChatError(f"A message's role is user or assistant, not {role!r}.")
    return "user" if role == "user" else "assistant"


def _limit(limit: int) -> int:
    if limit < 1:
        raise ChatError("The limit must be at least 1.")
    return limit
