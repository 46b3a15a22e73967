"""`Chat`, the public face of the server."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any

from starlette.types import Receive, Scope, Send

from steadychat.model import (
    LOCAL_USER,
    Conversation,
    Listing,
    Message,
    NewMessage,
    Role,
    Slice,
)
from steadychat.parts import ToolPart
from steadychat.replies import posting
from steadychat.replies.responder import Responder
from steadychat.replies.turns import Recall
from steadychat.server import app, arguments, branding, failures, given, previews
from steadychat.server.services import Services
from steadychat.server.settings import Identify, Runtime, Settings
from steadychat.store import OpenConversation, conversations, corrections, forks, hidden, history
from steadychat.store.feedback import OnFeedback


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
        on_feedback: OnFeedback | None = None,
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
        self,
        title: str = "",
        messages: Iterable[Mapping[str, Any] | Message] = (),
        *,
        user: str = LOCAL_USER,
    ) -> Conversation:
        """A new conversation, holding `messages` in OpenAI's form: {"role": …, "content": …}."""
        user, title = arguments.user(user), arguments.optional("title", title) or ""

        def run(session_id: Callable[[], str]) -> Iterable[NewMessage]:
            return given.messages(messages, partial(given.keep_file, self._store, user, session_id))

        return hidden.create_whole(self._store, user, title, run)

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
        user, session_id = arguments.conversation(user, session_id)
        before, after = arguments.optional("before", before), arguments.optional("after", after)
        limit = arguments.limit(limit)
        with self._store.reading(user, session_id) as opened:
            return history.page(opened, limit, before, after, max_characters=math.inf, whole=True)

    @failures.explained()
    def append(
        self,
        session_id: str,
        content: given.Content,
        role: Role = "assistant",
        client_id: str | None = None,
        *,
        user: str = LOCAL_USER,
    ) -> Message:
        """Stores a message and starts no reply. A repeated `client_id` stores nothing twice."""
        user, session_id = arguments.conversation(user, session_id)
        role, client_id = arguments.role(role), arguments.client_id(client_id)

        def owned() -> str:
            with self._store.reading(user, session_id):
                return session_id

        keep = partial(given.keep_file, self._store, user, owned)
        parts = given.parts(role, content, keep)
        with self._store.writing(user, session_id) as conversation:
            message, _ = posting.post(conversation, role, parts, client_id)
            return _whole(conversation, message)

    @failures.explained()
    def update(
        self, session_id: str, message_id: str, content: str, *, user: str = LOCAL_USER
    ) -> Message:
        """Corrects a message's text in place. Its other parts, and all that follows it, stay."""
        message_id = arguments.typed("message_id", message_id, str)
        content = arguments.typed("content", content, str)
        with self._store.writing(*arguments.conversation(user, session_id)) as conversation:
            return _whole(conversation, corrections.correct(conversation, message_id, content))

    @failures.explained()
    def fork(self, session_id: str, message_id: str, *, user: str = LOCAL_USER) -> Conversation:
        """A new conversation that ends with that message. The original is untouched."""
        message_id = arguments.typed("message_id", message_id, str)
        return forks.fork(self._store, *arguments.conversation(user, session_id), message_id)

    @failures.explained()
    def delete(self, session_id: str, *, user: str = LOCAL_USER) -> None:
        """Deletes a conversation and all that belongs to it, for good."""
        with self._store.writing(*arguments.conversation(user, session_id)) as conversation:
            hidden.hide(conversation)
        hidden.purge(self._store, session_id)

    @failures.explained()
    def search(
        self,
        query: str,
        session_id: str | None = None,
        limit: int = 20,
        before: str | None = None,
        *,
        user: str = LOCAL_USER,
    ) -> previews.Found:
        """Messages that hold every word of `query`, in one conversation or in all."""
        user, query = arguments.user(user), arguments.typed("query", query, str)
        within = arguments.optional("session_id", session_id)
        limit, before = arguments.limit(limit), arguments.optional("before", before)
        return previews.search(self._store, user, query, within, limit, before)

    def close(self) -> None:
        """Stops the background threads and closes the database's connections."""
        self._services.close()


def _whole(conversation: OpenConversation, message: Message) -> Message:
    abridged = any(isinstance(part, ToolPart) for part in message.parts)
    return history.one(conversation, message.id, whole=True) if abridged else message
