"""Asks `identify` who is there, and asks again for as long as a socket stays open."""

import asyncio
import hashlib
import inspect
import json
import time

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Scope

from steadychat.model import LOCAL_USER
from steadychat.server.settings import Identify

SIGN_IN = "steadychat.sign_in"
"""Where the guard leaves a request's `SignIn` in its scope."""
KEY_SALT = "steadychat.key_salt"
"""Where the token tells its holders apart from those of another token, who are the same user."""
TRUSTED_SECONDS = 2
IDLE_SECONDS = 3


class SignedOut(HTTPException):
    def __init__(self, detail: str = "Sign in first.") -> None:
        super().__init__(401, detail)


class SignIn:
    """Who made one request or opened one socket."""

    user = LOCAL_USER

    def __init__(self, identify: Identify | None, scope: Scope) -> None:
        self._identify = identify
        self._scope = scope
        self._as_it_arrived = _copy(scope)
        self._asked_at = time.monotonic()

    @property
    def key(self) -> str:
        """Names the user to their browser, the same on every worker and after a restart."""
        if self._identify is None:
            return ""
        named = json.dumps([self.user, self._scope.get(KEY_SALT)])
        return hashlib.sha256(named.encode()).hexdigest()[:24]

    async def establish(self) -> None:
        self.user = await self._ask(self._scope)

    async def confirm(self) -> None:
        """Raises HTTPException if the user has since gone, or become another."""
        if (now := time.monotonic()) - self._asked_at >= TRUSTED_SECONDS:
            # A new scope, since what `identify` cached on the last one would hide a sign-out.
            if await self._ask(_copy(self._as_it_arrived)) != self.user:
                raise SignedOut
            self._asked_at = now

    async def watch(self) -> None:
        """Confirms the user for as long as it runs, so that a page at rest is told too."""
        while self._identify:
            await asyncio.sleep(IDLE_SECONDS)
            await self.confirm()

    async def _ask(self, scope: Scope) -> str:
        if self._identify is None:
            return LOCAL_USER
        if inspect.iscoroutinefunction(self._identify):
            user = await self._identify(HTTPConnection(scope))
        else:
            user = await run_in_threadpool(self._identify, HTTPConnection(scope))
            user = await user if inspect.isawaitable(user) else user
        if user is None or user == "":
            raise SignedOut
        if not isinstance(user, str):  # False, or an anonymous user object, must not become an id.
            raise TypeError(f"`identify` must return a str or None, not {type(user).__name__}.")
        return user


def _copy(scope: Scope) -> Scope:
    return {**scope, "state": dict(scope.get("state", {}))}
