"""The command line's sign-in: a token in the printed address, exchanged for a cookie."""

import hashlib
import re
import secrets

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from steadychat.model import LOCAL_USER
from steadychat.server.sign_in import KEY_SALT, SignedOut

HINT = "Open the address that the server printed, with its token."


class Token:
    def __init__(self, secret: str) -> None:
        if not re.fullmatch(r"[\w.~-]{16,}", secret, re.ASCII):
            raise ValueError("A token needs at least 16 letters, digits, dashes or underscores.")
        self._secret = secret
        self._digest = hashlib.sha256(secret.encode()).hexdigest()
        # Cookies ignore ports, so two servers on one host need different names.
        self._cookie = f"steadychat-{self._digest[:8]}"

    async def identify(self, connection: HTTPConnection) -> str:
        offered = [
            connection.cookies.get(self._cookie, ""),
            connection.headers.get("authorization", "").partition(" ")[2],
            connection.query_params.get("token", ""),
        ]
        if not any(map(self._is_right, offered)):
            raise SignedOut(HINT)
        connection.scope[KEY_SALT] = self._digest
        return LOCAL_USER

    def exchange(self, app: ASGIApp) -> ASGIApp:
        """Takes the token out of a page's address. A program keeps no cookies, so not the API's."""

        async def exchanging(scope: Scope, receive: Receive, send: Send) -> None:
            target = app
            if scope["type"] == "http" and not scope["path"].startswith("/api/"):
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
