"""The pages. Their first HTML is complete: nobody waits for an interpreter to start reading."""

import base64
import hashlib
from typing import Annotated

from fastapi import APIRouter, Cookie, Query
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup as Safe

from steadychat.model import NotFound
from steadychat.render import to_html
from steadychat.server import landing
from steadychat.server.settings import TURN_NAV_MAX, TURN_NAV_PAGE_SIZE, Settings
from steadychat.server.visit import Visit
from steadychat.store import conversations, drafts, history, matching

router = APIRouter(include_in_schema=False)

SIDEBAR_PAGE_SIZE = 30


@router.get("/")
def home(visit: Visit) -> RedirectResponse:
    store = visit.services.store
    with store.snapshot() as connection:
        recent = conversations.listing(connection, visit.user, 1).items
    if not recent:
        with store.transaction() as connection:
            recent = [conversations.create(connection, visit.user).conversation]
    return RedirectResponse(f"c/{recent[0].id}", 303)


@router.get("/c/{session_id}")
def full_page(
    visit: Visit,
    session_id: str,
    m: str | None = None,
    q: Annotated[str, Query(max_length=matching.MAX_QUERY_CHARACTERS)] = "",
    steadychat_sidebar: Annotated[str, Cookie()] = "open",
) -> HTMLResponse:
    return _page(visit, session_id, m, q, embedded=False, sidebar=steadychat_sidebar != "closed")


@router.get("/embed/{session_id}")
def embedded_page(visit: Visit, session_id: str) -> HTMLResponse:
    return _page(visit, session_id, None, "", embedded=True, sidebar=False)


def _page(
    visit: Visit, session_id: str, m: str | None, q: str, embedded: bool, sidebar: bool
) -> HTMLResponse:
    settings, markup = visit.services.settings, visit.services.markup
    try:
        with visit.reading(session_id) as thread:
            draft_id = drafts.running(thread)
            pieces = drafts.pieces(thread, draft_id) if draft_id else []
            try:
                target = thread.find(m) if m and m != draft_id else None
            except NotFound:
                target = None
            page = history.page(thread, settings.page_size, around=m if target else None)
            if target:
                screen = landing.TALL_SCREEN
                page = landing.filled(thread, page, target.position, screen, settings.window_max)
            turns = history.questions(
                thread, TURN_NAV_PAGE_SIZE, number=target.turn if target else None
            )
            listing = conversations.listing(thread.connection, visit.user, SIDEBAR_PAGE_SIZE)
    except NotFound as error:
        return _respond(visit, "missing.html", embedded, 404, error=error)

    draft = ""
    if draft_id and page.newer_cursor is None:
        draft = markup.draft(draft_id, *map(to_html, drafts.assemble(pieces)))
    opens_at = m if target or (draft and m == draft_id) else None
    messages = markup.messages(page, {m: matching.Query(q)} if m and q else {})
    questions = markup.questions(turns)
    state = {
        "session_id": session_id,
        "length": thread.row.length,
        "reply": draft_id,
        "title": settings.title,
        "runtime": settings.runtime,
        "embedded": embedded,
        "opens_at": opens_at,
        "missed": bool(m and not opens_at),
        "page_size": settings.page_size,
        "window_max": settings.page_size if embedded else settings.window_max,
        "turn_page_size": TURN_NAV_PAGE_SIZE,
        "turn_max": TURN_NAV_MAX,
        "messages": {**messages, "markup": None},
        "questions": {**questions, "markup": None},
        "extension": settings.extension is not None,
        "wheels": visit.services.assets.wheels,
        "source": visit.services.assets.source,
        "pyscript": visit.services.assets.pyscript,
    }
    return _respond(
        visit,
        "page.html",
        embedded,
        200,
        state=state,
        conversation=thread.conversation,
        bubbles=Safe("".join(messages["markup"].values())),
        questions=Safe("".join(questions["markup"].values())),
        draft=Safe(draft),
        listing=listing,
        sidebar=sidebar,
    )


def _respond(
    visit: Visit, name: str, embedded: bool, status: int, **values: object
) -> HTMLResponse:
    services = visit.services
    style, script = services.assets.style, services.assets.script
    text = services.markup.templates.get_template(name).render(
        style=style, script=script, settings=services.settings, assets=services.assets, **values
    )
    policy = _policy(services.settings, style, script, embedded)
    # Not no-store, which would keep the page out of the back-forward cache.
    headers = {"content-security-policy": policy, "cache-control": "private, no-cache"}
    return HTMLResponse(text, status, headers)


def _policy(settings: Settings, style: str, script: str, embedded: bool) -> str:
    def allow(inline: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"

    framers = " ".join(["'self'", *settings.frame_origins]) if embedded else "'none'"
    return (
        f"default-src 'none'; script-src 'self' 'wasm-unsafe-eval' {allow(script)}; "
        f"style-src {allow(style)}; connect-src 'self'; font-src 'self'; "
        "img-src 'self' data: https: http:; "  # A message's HTML has no remote <img> until asked.
        f"base-uri 'none'; form-action 'none'; frame-ancestors {framers}"
    )
