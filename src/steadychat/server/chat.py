"""`Chat`, the public face of the server."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from starlette.types import Receive, Scope, Send

from steadychat.model import (
    LOCAL_USER,
    Conversation,
    Listing,
    Message,
    Role,
    Slice,
)
from steadychat.replies import posting
from steadychat.replies.responder import Responder
from steadychat.replies.turns import Recall
from steadychat.server import app, arguments, branding, failures
from steadychat.server.services import Services
from steadychat.server.settings import Identify, Runtime, Settings
from steadychat.store import conversations, hidden, history


class Chat:
    """The chat page as an ASGI app: serve it by itself, or mount it under any prefix.

    Its methods block on the database, and work from any thread or any process that shares it.
    Open pages see what they write at once. docs/library.md describes each setting.
    """

    def __init__(
        self,
        respond: Responder | Mapping[str, Responder],
        db: str | PathLike[str] = "chat.db",
        *,
        identify: Identify | None = None,
        login_url: str | None = None,
        title: str = "steadychat",
        logo: branding.File | None = None,
        links: branding.Labelled = (),
        starters: branding.Labelled = (),
        uploads: bool = False,
        on_feedback: Callable[..., object] | None = None,
        system_prompt: str = "",
        summarise: Responder | None = None,
        recall: bool | Recall = True,
        context_tokens: int | None = None,
        page_size: int = 10,
        window_max: int = 40,
        runtime: Runtime | None = None,
        extension: str | PathLike[str] | None = None,
        packages: Sequence[str | PathLike[str]] = (),
        language: str | None = None,
        strings: Mapping[str, str] | None = None,
        theme: Mapping[str, str] | None = None,
        css: branding.File | Sequence[branding.File] | None = None,
        origins: Sequence[str] = (),
        frame_origins: Sequence[str] = (),
        max_replies: int = 16,
        max_connections: int = 64,
    ) -> None:
        default, models = arguments.responders(respond)
        if not isinstance(db, str | PathLike):
            raise ValueError(f"`db` must be a path or a URL, not {type(db).__name__}.")
        settings = Settings(
            models=models,
            identify=identify,
            login_url=login_url,
            title=title,
            logo=branding.logo(logo),
            links=branding.links(links),
            starters=branding.starters(starters),
            uploads=uploads,
            on_feedback=on_feedback,
            system_prompt=system_prompt or "",
            summarise=summarise,
            recall=recall,
            context_tokens=context_tokens,
            page_size=page_size,
            window_max=window_max,
            runtime=runtime or ("pyodide" if packages else "micropython"),
            extension=extension,
            packages=packages,
            language=language,
            strings=strings or {},
            theme=theme or {},
            css=branding.sheets(css),
            origins=origins,
            frame_origins=frame_origins,
            max_replies=max_replies,
            max_connections=max_connections,
        )
        self._services = Services(default, db, settings)
        self._store = self._services.store
        self._app = app.build(self._services)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._services.start()
        await self._app(scope, receive, send)

    @failures.explained()
    def create(
        self, title: str = "", messages: Iterable[Mapping[str, Any]] = (), *, user: str = LOCAL_USER
    ) -> Conversation:
        """A new conversation, holding `messages` in OpenAI's form: {"role": …, "content": …}."""
        user, title = arguments.user(user), arguments.optional("title", title) or ""
        return hidden.create_whole(self._store, user, title, arguments.messages(messages))

    @failures.explained()
    def conversations(
        self, limit: int = 50, before: str | None = None, *, user: str = LOCAL_USER
    ) -> Listing[Conversation]:
        """The most recently active first. Pass a listing's `next_cursor` as `before` for more."""
        user, limit = arguments.user(user), arguments.limit(limit)
        before = arguments.optional("before", before)
        with self._store.snapshot() as connection:
            return conversations.listing(connection, user, limit, before)

    @failures.explained()
    def read(
        self,
        session_id: str,
        limit: int = 50,
        before: str | None = None,
        after: str | None = None,
        *,
        user: str = LOCAL_USER,
    ) -> Slice[Message]:
        """The latest messages, or those before or after a cursor, oldest first."""
        user, session_id = arguments.user(user), arguments.typed("session_id", session_id, str)
        before, after = arguments.optional("before", before), arguments.optional("after", after)
        with self._store.reading(user, session_id) as conversation:
            return history.page(
                conversation, arguments.limit(limit), before, after, max_characters=math.inf
            )

    @failures.explained()
    def append(
        self,
        session_id: str,
        content: arguments.Content,
        role: Role = "assistant",
        client_id: str | None = None,
        *,
        user: str = LOCAL_USER,
    ) -> Message:
        """Stores a message and starts no reply. A repeated `client_id` stores nothing twice."""
        user, session_id = arguments.user(user), arguments.typed("session_id", session_id, str)
        role, text = arguments.role(role), arguments.text(content)
        client_id = arguments.client_id(client_id)
        with self._store.writing(user, session_id) as conversation:
            return posting.post(conversation, role, text, client_id)[0]

    def close(self) -> None:
        """Stops the background threads and closes the database's connections."""
        self._services.close()
