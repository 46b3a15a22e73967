"""The one gate before every route, page, file and socket. It decides who is asking."""

import inspect
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from steadychat.model import LOCAL_USER, MAX_MESSAGE_CHARACTERS, ChatError, TooLarge
from steadychat.server.settings import Settings
from steadychat.transfer import MAX_FILE_BYTES

USER = "steadychat.user"
MAX_JSON_BYTES = 12 * MAX_MESSAGE_CHARACTERS + 10_000  # JSON may spell an emoji in 12 bytes.
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]


class Forbidden(ChatError):
    status = 403


class SignedOut(ChatError):
    status = 401


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host or "")
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = message["headers"] = [*message["headers"], *ALWAYS]
                if b"cache-control" not in dict(headers):
                    headers.append((b"cache-control", b"no-store"))
            await send(message)

        connection = HTTPConnection(scope)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        limit = MAX_FILE_BYTES if path == "/api/v1/chat/import" else MAX_JSON_BYTES
        app: ASGIApp = RequestBodyLimitMiddleware(self.app, limit)
        try:
            self._check_origin(connection)
            if not (path == "/health" and self.settings.identify):  # A monitor cannot sign in.
                scope[USER] = await self._identify(connection)
            if int(connection.headers.get("content-length", 0)) > limit:
                raise TooLarge(f"This request may have {limit:,} bytes at most.")
        except ChatError as error:
            app = _refusal(scope, HTTPException(error.status, str(error)))
        except HTTPException as error:  # How a FastAPI app's own sign-in code refuses.
            app = _refusal(scope, error)
        return await app(scope, receive, send_marked)

    def _check_origin(self, connection: HTTPConnection) -> None:
        origin, host = connection.headers.get("origin"), connection.headers.get("host")
        if origin not in (None, f"http://{host}", f"https://{host}", *self.settings.origins):
            raise Forbidden("The request's Origin is neither this host nor a listed origin.")

    async def _identify(self, connection: HTTPConnection) -> str:
        identify = self.settings.identify
        if identify is None:
            _require_local(connection)
            return LOCAL_USER
        if inspect.iscoroutinefunction(identify):
            user = await identify(connection)
        else:
            user = await run_in_threadpool(identify, connection)
            user = await user if inspect.isawaitable(user) else user
        if user is None or user == "":
            raise SignedOut("Sign in first.")
        if not isinstance(user, str):  # False, or an anonymous user object, must not become an id.
            raise TypeError(f"`identify` must return a str or None, not {type(user).__name__}.")
        return user


def _refusal(scope: Scope, error: HTTPException) -> ASGIApp:
    if scope["type"] == "websocket":
        return WebSocketClose(1008)
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def _require_local(connection: HTTPConnection) -> None:
    # A proxy on this machine connects from loopback on behalf of anyone.
    proxied = any(name in connection.headers for name in PROXY_HEADERS)
    if proxied or not is_loopback(connection.client and connection.client.host):
        raise Forbidden("Without sign-in, only this machine is served. See `identify`.")
    with suppress(ValueError):
        if is_loopback(urlsplit("//" + connection.headers.get("host", "")).hostname):
            return
    raise Forbidden("Without sign-in, the Host must be localhost or a loopback address.")
