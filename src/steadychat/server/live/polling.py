"""The live channel over plain HTTP, for a page behind a proxy that passes no WebSockets."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from steadychat.core.protocol import Frame
from steadychat.server.live import snapshot
from steadychat.server.visit import Visit
from steadychat.store import conversations

router = APIRouter(include_in_schema=False)


@router.get("/live/now")
def poll(visit: Visit, session_id: str) -> JSONResponse:
    with visit.reading(session_id) as conversation:
        now = snapshot.read(conversation, visit.services.replies)
        version = conversations.versions(conversation.connection, [visit.user])[visit.user]
    frames: list[Frame] = [now.state, {"type": "list", "version": version}]
    markup = None
    if bubble := now.bubble(visit.markup):
        frame, markup = bubble.whole(now.widget_states)
        frames.append(frame)
    return JSONResponse({"user": visit.user_key, "frames": frames, "markup": markup})
