"""Runs `Chat` under uvicorn, in one process or several."""

import gc
import json
import logging
import os
import secrets
import socket
from contextlib import closing, suppress
from functools import partial
from typing import Any

import click
import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from steadychat import demo
from steadychat.cli import shutdown
from steadychat.cli.options import default_db
from steadychat.model import LOCAL_USER, ChatError
from steadychat.replies.openai import OpenAIResponder
from steadychat.server.chat import Chat
from steadychat.server.local import is_loopback
from steadychat.server.token import HINT, Token
from steadychat.store import Store, conversations

HANDOVER = "STEADYCHAT_SERVE"
"""Workers are new processes, and learn the flags from this variable."""


def serve(host: str, port: int, workers: int, db: str | None, **flags: Any) -> None:
    seed = flags.pop("demo")
    flags["db"] = db or default_db("demo" if seed else "chat")
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        token = os.environ.get("STEADYCHAT_TOKEN") or None
        if token is None and not is_loopback(address):
            token = secrets.token_urlsafe(24)
        os.environ[HANDOVER] = json.dumps({**flags, "token": token})
        try:
            chat, app = _build(token, **flags)
        except ValueError as error:
            raise ChatError(str(error)) from error
        with closing(Store(flags["db"])) as store:
            click.echo(f"Database: {store.location}")
            path = f"c/{_seed_demo(store)}" if seed else ""
        config = uvicorn.Config(
            partial(_ready, app) if workers == 1 else f"{__name__}:worker",
            factory=True,
            workers=workers,
            log_level="warning",
            timeout_graceful_shutdown=shutdown.REQUEST_SECONDS,
            timeout_worker_healthcheck=30,  # A busy machine is slow to start several at once.
            ws_max_size=1024,  # A page sends nothing on its socket.
            ws_per_message_deflate=False,  # Most frames are shorter than a packet.
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        click.echo(f"Open http://{shown}:{port}/{path}" + (f"?token={token}" if token else ""))
        with closing(chat), suppress(KeyboardInterrupt):  # Raised again after a clean shutdown.
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                chat.close()  # It has checked the settings, and each worker makes its own.
                Multiprocess(config, sockets=[listener]).run()


def worker() -> ASGIApp:
    return _ready(_build(**json.loads(os.environ[HANDOVER]))[1])


def _ready(app: ASGIApp) -> ASGIApp:
    shutdown.set_deadline()
    return app


def _build(
    token: str | None, base_url: str | None, models: list[str], timeout: float, **settings: Any
) -> tuple[Chat, ASGIApp]:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    gate = Token(token) if token else None
    settings |= {"identify": gate and gate.identify, "uploads": True}
    strings = {"signed_out_hint": HINT}
    if models:
        named = {name: OpenAIResponder(name, base_url=base_url, timeout=timeout) for name in models}
        first = named[models[0]]
        chat = Chat(
            named if len(named) > 1 else first, summarise=first, strings=strings, **settings
        )
    else:
        settings |= {name: settings.get(name) or value for name, value in demo.SETTINGS.items()}
        chat = Chat(demo.respond, strings={**strings, "notice": demo.LABEL}, **settings)
    gc.freeze()  # Or each full collection would stall every request to walk the imported libraries.
    return chat, gate.exchange(chat) if gate else chat


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ChatError(
            f"Cannot listen on {host}:{port}: {cause}. See --host and --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.set_inheritable(True)
    return listener


def _seed_demo(store: Store) -> str:
    with store.transaction() as connection:
        conversation = conversations.locked(connection, LOCAL_USER, source_key="demo")
        if conversation is None:
            conversation = conversations.create(
                connection, LOCAL_USER, demo.TITLE, source_key="demo"
            )
            conversation.append(list(demo.conversation()))
        return conversation.info.id
