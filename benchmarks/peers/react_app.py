"""Serves the React peers: the latest page inside the HTML, and bundles compressed beforehand."""

import gzip
import json
import os
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from benchmarks.workload import conversation, paced, reply

PAGE = 10
MESSAGES = [{"id": i, **message} for i, message in enumerate(conversation())]
BUNDLES = {path.name: gzip.compress(path.read_bytes()) for path in Path("dist").iterdir()}
CSS = """
body{margin:0;font:16px/1.5 sans-serif}
#root{height:100vh;display:flex;flex-direction:column}
[data-chat-viewport]{flex:1;min-height:0;overflow-y:auto;contain:strict}
.row{max-width:768px;margin:0 auto;padding:6px 0}
[data-message-id]{display:flow-root;padding:8px 16px;border-radius:12px;background:#f4f4f5}
[data-role=user]{margin-left:20%;background:#dbeafe}
textarea{box-sizing:border-box;width:768px;height:56px;margin:8px auto;border:1px solid #999}
"""


async def page(request):
    peer = request.path_params["peer"]
    styles = '<link rel="stylesheet" href="/dist/streamdown.css">' * (peer in ("tanstack", "stick"))
    return HTMLResponse(
        f'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">{styles}'
        f'<style>{CSS}</style><script defer src="/dist/{peer}.js"></script><div id="root"></div>'
        f'<script type="application/json" id="latest">{json.dumps(MESSAGES[-PAGE:])}</script>'
    )


async def bundle(request):
    name = request.path_params["name"]
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(BUNDLES[name], media_type=kind, headers={"content-encoding": "gzip"})


async def messages(request):
    end = int(request.query_params["before"])
    return JSONResponse(MESSAGES[max(0, end - PAGE) : end])


async def stream(request):
    """With ?every=SECONDS the same text comes at the same speed, in fewer and larger events."""
    chunks = paced(reply(), every=float(request.query_params.get("every", 0.01)))
    events = (f"data: {json.dumps(chunk)}\n\n" async for chunk in chunks)
    return StreamingResponse(events, media_type="text/event-stream")


routes = [
    Route("/api/messages", messages),
    Route("/api/reply", stream, methods=["POST"]),
    Route("/dist/{name}", bundle),
    Route("/{peer}", page),
]
app = Starlette(routes=routes, middleware=[Middleware(GZipMiddleware, compresslevel=5)])
uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
