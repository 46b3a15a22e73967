"""The pages. Their first HTML is complete: nobody waits for an interpreter to start reading."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup as Safe

from steadychat.core import keys, place
from steadychat.core.protocol import Boot, Opening
from steadychat.model import NotFound
from steadychat.server import appearance, landing
from steadychat.server.live import snapshot
from steadychat.server.policy import policy
from steadychat.server.settings import TURN_NAV_MAX, TURN_NAV_PAGE_SIZE
from steadychat.server.visit import Visit
from steadychat.store import OpenConversation, conversations, history
from steadychat.store.search.query import MAX_QUERY_CHARACTERS, Query

router = APIRouter(include_in_schema=False)

LIST_PAGE_SIZE = 30


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the address and the cookies ask of a page. None of it can be wrong enough to refuse."""

    m: str = ""
    at: str = ""
    q: str = ""
    steadychat_sidebar: Annotated[str, Cookie()] = "open"
    steadychat_appearance: Annotated[str, Cookie()] = ""
    steadychat_list: Annotated[str, Cookie()] = ""


@router.get("/")
def home(visit: Visit) -> RedirectResponse:
    store = visit.services.store
    with store.snapshot() as connection:
        recent = conversations.listing(connection, visit.user, 1).items
    if not recent:
        with store.transaction() as connection:
            recent = [conversations.create(connection, visit.user).info]
    return RedirectResponse(f"c/{recent[0].id}", 303)


@router.get("/c/{session_id}")
def full_page(visit: Visit, session_id: str, wishes: Annotated[Wishes, Depends()]) -> HTMLResponse:
    return _page(visit, session_id, wishes, embedded=False)


@router.get("/embed/{session_id}")
def embedded_page(visit: Visit, session_id: str) -> HTMLResponse:
    return _page(visit, session_id, Wishes(), embedded=True)


def _page(visit: Visit, session_id: str, wishes: Wishes, embedded: bool) -> HTMLResponse:
    services, m = visit.services, wishes.m
    settings, markup = services.settings, visit.markup
    try:
        with visit.reading(session_id) as conversation:
            now = snapshot.read(conversation, services.replies)
            target = None
            with suppress(NotFound):
                target = conversation.find(m) if m else None
            page = history.page(conversation, settings.page_size, around=m if target else None)
            if target:
                screen, maximum = landing.TALL_SCREEN, settings.window_max
                page = landing.filled(conversation, page, target.position, screen, maximum)
            number = target.turn if target else None
            turns = history.questions(conversation, TURN_NAV_PAGE_SIZE, number=number)
            listing = None if embedded else _listing(conversation)
            list_version = conversations.versions(conversation.connection, [visit.user])[visit.user]
    except NotFound as error:
        return _respond(visit, "missing.html", embedded, 404, error=str(error))

    reply = now.bubble(markup) if page.newer_cursor is None else None
    found = bool(target or (reply and m == reply.id))
    query = wishes.q[:MAX_QUERY_CHARACTERS]
    messages = markup.messages(page, {m: Query(query)} if query else {})
    questions = markup.questions(turns)
    pressed = re.fullmatch(rf"{conversation.info.id}:(\d{{1,4}})", wishes.steadychat_list)
    state: Boot = {
        "session_id": session_id,
        "user": visit.user_key,
        "site_title": settings.title,
        "embedded": embedded,
        "opening": _opening(place.read(m, wishes.at)) if found else None,
        "opens_at_hit": found and bool(query) and not wishes.at,
        "missed": bool(m) and not found,
        "conversation": now.state,
        "messages": messages.data,
        "questions": questions.data,
        "list_version": list_version,
        "list_y": int(pressed[1]) if pressed else None,
        "zone": markup.locale.zone_name,
        "page_size": settings.page_size,
        "window_max": settings.page_size if embedded else settings.window_max,
        "turn_page_size": TURN_NAV_PAGE_SIZE,
        "turn_max": TURN_NAV_MAX,
        "runtime": settings.runtime,
        "extension": settings.extension is not None,
        "wheels": services.assets.wheels,
        "python": services.assets.python[markup.locale.language],
        "pyscript": services.assets.pyscript,
        "early_keys": keys.early_keys(),
    }
    return _respond(
        visit,
        "page.html",
        embedded,
        200,
        state=state,
        conversation=conversation.info,
        bubbles=messages.html(),
        questions=questions.html(),
        reply=Safe(reply.html(now.widget_states) if reply else ""),
        listing=listing and markup.conversations(listing, session_id),
        sidebar=wishes.steadychat_sidebar != "closed",
        appearance=appearance.read(wishes.steadychat_appearance),
    )


def _opening(at: place.Place) -> Opening:
    return {"message_id": at.message_id, "part": at.part, "offset": at.offset, "y": at.y}


def _listing(conversation: OpenConversation) -> conversations.ConversationListing:
    """The top of the list, or a screenful to each side of a conversation that is further down."""
    connection, row = conversation.connection, conversation.row
    top = conversations.listing(connection, row.owner, LIST_PAGE_SIZE)
    if row.id in [listed.id for listed in top.items[: LIST_PAGE_SIZE // 2]]:
        return top
    return conversations.listing(connection, row.owner, 2 * LIST_PAGE_SIZE, around=row.id)


def _respond(
    visit: Visit, name: str, embedded: bool, status: int, **values: object
) -> HTMLResponse:
    settings, assets = visit.services.settings, visit.services.assets
    text = visit.markup.templates.get_template(name).render(
        style=assets.style,
        script=assets.script,
        settings=settings,
        assets=assets,
        embedded=embedded,
        **values,
    )
    headers = {
        "content-security-policy": policy(settings, assets.style, embedded, assets.script),
        # With sign-in, Back must never show one user's page to the next.
        "cache-control": "no-store" if settings.identify else "private, no-cache",
    }
    return HTMLResponse(text, status, headers)
