"""The one gate before every route, page, file and socket. It decides who is asking."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

from steadychat.core.connection import NOT_SIGNED_IN, TRY_AGAIN
from steadychat.core.uploads import MAX_BYTES
from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.server import signed_out
from steadychat.server.local import require_local
from steadychat.server.services import Services
from steadychat.server.sign_in import SIGN_IN, SignIn
from steadychat.transfer import MAX_FILE_BYTES

MAX_JSON_BYTES = 12 * MAX_MESSAGE_CHARACTERS + 10_000  # JSON may spell an emoji in 12 bytes.
BODY_LIMITS = {"/api/v1/chat/import": MAX_FILE_BYTES, "/api/v1/chat/files": MAX_BYTES}
ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]


class Guard:
    def __init__(self, app: ASGIApp, services: Services) -> None:
        self.app = app
        self.services = services
        self.settings = services.settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        unanswered = scope["type"] == "http"

        async def send_marked(message: Message) -> None:
            nonlocal unanswered
            if message["type"] == "http.response.start":
                unanswered = False
                headers = message["headers"] = [*message["headers"], *ALWAYS]
                if b"cache-control" not in dict(headers):
                    headers.append((b"cache-control", b"no-store"))
            await send(message)

        app = await self._choose(HTTPConnection(scope))
        try:
            return await app(scope, receive, send_marked)
        except asyncio.CancelledError:  # How uvicorn ends a request that outlasts its shutdown.
            if unanswered:
                stopping = HTTPException(503, "The server is stopping. Try again shortly.")
                await _json(stopping)(scope, receive, send_marked)
            raise

    async def _choose(self, connection: HTTPConnection) -> ASGIApp:
        """The app, or what answers in its place."""
        scope = connection.scope
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        try:
            self._check_source(connection)
        except HTTPException as error:
            return WebSocketClose(1008) if scope["type"] == "websocket" else _json(error)
        try:
            if path != "/health":  # A monitor cannot sign in.
                sign_in = SignIn(self.settings.identify, scope)
                await sign_in.establish()
                scope[SIGN_IN] = sign_in
        except HTTPException as error:  # Also how a FastAPI app's own sign-in code refuses.
            return self._refuse(connection, path, error)
        limit = BODY_LIMITS.get(path, MAX_JSON_BYTES)
        if int(connection.headers.get("content-length", 0)) > limit:
            return _json(HTTPException(413, f"This request may have {limit:,} bytes at most."))
        return RequestBodyLimitMiddleware(self.app, limit)

    def _check_source(self, connection: HTTPConnection) -> None:
        if self.settings.identify is None:
            require_local(connection)
        origin, host = connection.headers.get("origin"), connection.headers.get("host")
        if origin not in (None, f"http://{host}", f"https://{host}", *self.settings.origins):
            raise HTTPException(
                403, "The request's Origin is neither this host nor a listed origin."
            )

    def _refuse(self, connection: HTTPConnection, path: str, error: HTTPException) -> ASGIApp:
        async def close(scope: Scope, receive: Receive, send: Send) -> None:
            # A browser shows its page the close code, but no HTTP status.
            socket = WebSocket(scope, receive, send)
            await socket.accept()
            await socket.close(close_code(error))

        if connection.scope["type"] == "websocket":
            return close
        if error.status_code == 401 and signed_out.wants_a_page(connection, path):
            return signed_out.respond(self.services, connection, path, error.headers or {})
        return _json(error)


def close_code(refusal: HTTPException) -> int:
    """A sign-in service that is busy or down has signed nobody out."""
    return TRY_AGAIN if refusal.status_code == 429 or refusal.status_code >= 500 else NOT_SIGNED_IN


def _json(error: HTTPException) -> ASGIApp:
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
