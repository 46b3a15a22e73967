"""The command line's sign-in: a token in the printed address, exchanged for a cookie."""

import hashlib
import secrets

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from steadychat.model import LOCAL_USER


class Token:
    def __init__(self, secret: str) -> None:
        self._secret = secret
        # Cookies ignore ports, so two servers on one host need different names.
        self._cookie = f"steadychat-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"

    def identify(self, connection: HTTPConnection) -> str | None:
        bearer = connection.headers.get("authorization", "").removeprefix("Bearer ")
        offered = [bearer, connection.cookies.get(self._cookie, "")]
        return LOCAL_USER if any(map(self._is_right, offered)) else None

    def exchange(self, app: ASGIApp) -> ASGIApp:
        async def exchanging(scope: Scope, receive: Receive, send: Send) -> None:
            target = app
            if scope["type"] == "http":
                request = HTTPConnection(scope)
                if self._is_right(request.query_params.get("token", "")):
                    url = request.url.remove_query_params("token")
                    onward = f"./{url.path.rpartition('/')[2]}?{url.query}".removesuffix("?")
                    target = response = RedirectResponse(onward, 303)
                    secure = url.scheme == "https"
                    response.set_cookie(self._cookie, self._secret, httponly=True, secure=secure)
            await target(scope, receive, send)

        return exchanging

    def _is_right(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self._secret.encode())
