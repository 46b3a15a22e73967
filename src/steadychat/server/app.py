"""Assembles the FastAPI app and gives every error one shape."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules

import sqlalchemy as sa
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from steadychat.model import ChatError, Unavailable
from steadychat.server import api, failures, manuscript, pages
from steadychat.server.api.shapes import Error
from steadychat.server.guard import Guard
from steadychat.server.live import polling, socket
from steadychat.server.services import Services
from steadychat.server.translating import Translating
from steadychat.server.visit import Visit


def build(services: Services) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        services.start()
        yield
        await services.replies.shut_down()
        await asyncio.to_thread(services.close)

    # FastAPI's documentation pages load their scripts from another host, so they are off.
    app = FastAPI(
        title="steadychat",
        version=version("steadychat"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses={"4XX": {"model": Error}},
        exception_handlers={
            ChatError: _refused,
            RequestValidationError: _malformed,
            ClientDisconnect: _cut_short,
            OSError: _unavailable,
            sa.exc.OperationalError: _unavailable,
            sa.exc.TimeoutError: _unavailable,
        },
    )
    app.state.services = services
    app.include_router(pages.router)
    app.include_router(manuscript.router)
    modules = [import_module(each.name) for each in iter_modules(api.__path__, f"{api.__name__}.")]
    for module in (*(each for each in modules if hasattr(each, "router")), socket, polling):
        app.include_router(module.router, prefix="/api/v1/chat")
    app.routes.append(Route("/static/{name:path}", services.assets, methods=["GET"]))

    @app.get("/api/v1/chat/me")
    async def me(visit: Visit) -> dict[str, str]:
        """An opaque key for whoever is signed in. An open page checks that it is still the same."""
        return {"user": visit.user_key}

    @app.get("/health")
    def health() -> dict[str, str]:
        """200 while the database answers and has room, else 503. It needs no sign-in."""
        try:
            services.store.check_health()
        except ChatError as error:  # Monitors know 503, and not 507.
            raise Unavailable(str(error)) from error
        return {"status": "ok"}

    app.add_middleware(Guard, services=services)
    app.add_middleware(Translating, wordings=services.settings.wording)
    as_they_are = (*DEFAULT_EXCLUDED_CONTENT_TYPES, "application/octet-stream", "application/pdf")
    app.add_middleware(GZipMiddleware, compresslevel=5, exclude_content_types=as_they_are)
    return app


async def _refused(_: Request, error: ChatError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, error.status)


async def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
    causes = []
    for problem in error.errors():
        field = [step for step in problem["loc"] if isinstance(step, str)][-1]
        cause = "Send a JSON object, as application/json" if field == "body" else problem["msg"]
        causes.append(f"{field}: {cause}")
    return JSONResponse({"detail": "; ".join(causes)}, 422)


async def _cut_short(_: Request, error: ClientDisconnect) -> JSONResponse:
    return JSONResponse({"detail": "The upload was cut short."}, 400)


async def _unavailable(request: Request, error: Exception) -> JSONResponse:
    return await _refused(request, failures.explain(error))
