"""The WebSocket that carries a room's frames to one page."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from steadychat.core.connection import NOT_FOUND, TOO_MANY, TRY_AGAIN
from steadychat.model import NotFound
from steadychat.server.guard import close_code
from steadychat.server.live.outlet import STALLED_SECONDS, Outlet
from steadychat.server.sign_in import SignIn
from steadychat.server.visit import Visit
from steadychat.store import workers

log = logging.getLogger("steadychat")
router = APIRouter()


@router.websocket("/live")
async def live(visit: Visit, socket: WebSocket, session_id: str) -> None:
    def check() -> int | None:
        try:
            with visit.reading(session_id):
                return None
        except (NotFound, SQLAlchemyError) as error:
            return NOT_FOUND if isinstance(error, NotFound) else TRY_AGAIN

    # Accepted even to be refused: a browser shows its page the close code, but no HTTP status.
    await socket.accept()
    hub, code = visit.services.hub, await workers.read(check)
    if hub.connections[visit.user] >= visit.services.settings.max_connections:
        code = code or TOO_MANY
    with suppress(WebSocketDisconnect, TimeoutError):
        if code is None:
            with hub.attend(visit.user, session_id, visit.markup) as outlet:
                code = await _forward(outlet, socket, visit.sign_in)
        if code is not None:
            await asyncio.wait_for(socket.close(code), STALLED_SECONDS)


async def _forward(outlet: Outlet, socket: WebSocket, sign_in: SignIn) -> int | None:
    """Returns the code to close with, or None if the page has gone."""

    async def until_gone() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
        outlet.close(TRY_AGAIN)

    async def passes(check: Awaitable[None]) -> bool:
        try:
            await check
            return True
        except HTTPException as refusal:
            outlet.close(close_code(refusal))
        except Exception:
            log.exception("`identify` failed for an open page")
            outlet.close(TRY_AGAIN)
        return False

    async def until_signed_out() -> None:
        await passes(sign_in.watch())

    async def send(frame: str) -> None:
        if await passes(sign_in.confirm()):
            await socket.send_text(frame)

    gone, signed_out = asyncio.create_task(until_gone()), asyncio.create_task(until_signed_out())
    try:
        code = await outlet.forward(send)
        return None if gone.done() else code
    finally:
        gone.cancel()
        signed_out.cancel()
