"""Who gets in, and what they can reach."""

import asyncio
import re
from contextlib import closing

import httpx
import pytest
from fastapi import HTTPException
from fastapi.routing import iter_route_contexts
from websockets.exceptions import InvalidStatus

from steadychat import Chat, ToolCall, ToolResult, Widget
from steadychat.core.connection import NOT_FOUND, NOT_SIGNED_IN
from tests.server.clients import PREFIX, Api, close_code

# The routes that take no conversation. A new one is tried as if it did until it is listed here.
UNSCOPED = {
    ("GET", "/"),
    ("GET", "/health"),
    ("GET", "/openapi.json"),
    ("GET", "/static/{name}"),
    ("GET", f"{PREFIX}/me"),
    ("GET", f"{PREFIX}/sessions"),
    ("POST", f"{PREFIX}/sessions"),
    ("GET", f"{PREFIX}/import"),
    ("POST", f"{PREFIX}/import"),
}
NO_THINGS = {"file_id": "x", "pin_id": "x"}
FIELDS = {
    "content": "Q",
    "title": "T",
    "text": "m2",
    "summary": "S",
    "approved": True,
    "rating": "up",
    "part": 1,
    "state": {},
}


def routes(chat):
    return {
        (method, route.path_format)
        for route in iter_route_contexts(chat._app.routes)
        for method in set(route.methods or ["SOCKET"]) - {"HEAD"}
    }


def furnished(site, api, user, seed):
    """A conversation, and the id of everything in it that a route can name."""
    session = seed(1)
    content = ["m2", Widget("form", {}), ToolCall("call", "find", {}), ToolResult("call")]
    message = site.chat.append(session, content, user=user).id
    upload = api.post("/files", params={"session_id": session, "name": "a.txt"}, content=b"A")
    pin = api.done("/pins", session, message_id=message, text="m2")
    return session, message, {"file_id": upload.json()["id"], "pin_id": pin["id"]}


def attempt(api, method, path, session, message="x", things=NO_THINGS, **query):
    """The status of a request that is valid for any route, or what the socket does."""
    if method == "SOCKET":
        assert path == f"{PREFIX}/live"
        try:
            return close_code(api.socket(session))
        except InvalidStatus as refusal:
            return refusal.response.status_code
    ids = {"session_id": session, "message_id": message, "cut_id": message, "call_id": "call"}
    url = api.address + path.format(**ids, **things, name="x")
    if path.endswith("/changed"):
        query |= {"since": 0, "first": message, "last": message}
    params = {**ids, "q": "m1", "name": "a.txt", **query}
    return api.request(method, url, params=params, json={**ids, **FIELDS}).status_code


def test_every_route_of_a_conversation_is_404_to_anyone_but_its_owner(site, api, user, seed):
    scoped = routes(site.chat) - UNSCOPED
    assert {("SOCKET", f"{PREFIX}/live"), ("GET", "/embed/{session_id}")} < scoped
    with Api(site.address, {"x-user": "stranger"}) as stranger:
        for method, path in scoped:
            session, *inside = furnished(site, api, user, seed)
            before = api.items(session)
            request = method, path, session, *inside
            refusals = {attempt(stranger, *request), attempt(stranger, *request, view="page")}
            assert refusals == {NOT_FOUND if method == "SOCKET" else 404}, request
            assert api.items(session) == before
            if method != "SOCKET":  # The same request does work for the owner.
                assert attempt(api, *request) in (200, 204, 409), request
                api.do("/stop", session)


def test_lists_search_import_and_borrowed_ids_show_nothing_of_another_user(site, api, user, seed):
    session = seed(2)
    message, export = api.items(session)[0], api.get(f"/sessions/{session}/export").content
    with Api(site.address, {"x-user": f"not-{user}"}, follow_redirects=True) as stranger:
        assert (
            stranger.read("/sessions")["items"] == stranger.read("/search", q="m1")["items"] == []
        )
        assert session not in stranger.get(site.address).text
        own = stranger.new()
        for path in ("/truncate", "/restore", "/fork", "/feedback", "/pins", "/widgets"):
            assert attempt(stranger, "POST", PREFIX + path, own, message["id"]) == 404
        for method, path in routes(site.chat):
            if "{message_id}" in path or path.endswith(("/steps", "/recalled", "/changed")):
                assert attempt(stranger, method, path, own, message["id"]) == 404, path
        assert attempt(stranger, "GET", f"{PREFIX}/history", own, around=message["id"]) == 404
        assert message["id"] not in stranger.get(f"{site.address}/c/{own}?m={message['id']}").text
        assert session not in stranger.post("/import", content=export.replace(b'"m2"', b'"x"')).text
    assert api.contents(session) == ["m1", "m2"]


def test_every_route_but_health_needs_sign_in(site, session):
    with Api(site.address) as nobody:
        for method, path in routes(site.chat):
            expected = 200 if path == "/health" else NOT_SIGNED_IN if method == "SOCKET" else 401
            assert attempt(nobody, method, path, session) == expected, path


@pytest.mark.parametrize("backend", ["sqlite"])
def test_an_origin_must_be_the_host_or_listed_on_every_route(site, user, session):
    for origin in (
        "https://foe.example",
        "null",
        "http://127.0.0.1:1",
        f"{site.address}.foe.example",
    ):
        with Api(site.address, {"x-user": user, "origin": origin}) as foe:
            assert {attempt(foe, *route, session) for route in routes(site.chat)} == {403}
    for origin in (site.address, "https://friend.example"):
        with Api(site.address, {"x-user": user, "origin": origin}) as friend:
            assert friend.tab(session).state["length"] == len(friend.items(session))


def ask(chat, client="127.0.0.1", **headers):
    """Calls the app in this process, as a server would for a client at that address."""

    async def get():
        transport = httpx.ASGITransport(chat, client=(client, 1), raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            return await http.get(f"{PREFIX}/sessions", headers=headers)

    return asyncio.run(get())


def test_without_sign_in_only_loopback_clients_that_name_a_loopback_host_are_served(tmp_path):
    with closing(Chat(lambda turn: [], tmp_path / "chat.db")) as chat:
        for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
            assert ask(chat, host=host).status_code == 200
        for host in ("foe.example", "localhost.foe.example", "127.0.0.1.foe.example", "[", ""):
            assert "Host" in ask(chat, host=host).json()["detail"]
        assert ask(chat, "::ffff:127.0.0.1").status_code == 200
        assert ask(chat, "192.0.2.1").status_code == 403
        assert ask(chat, **{"x-forwarded-for": "192.0.2.1"}).status_code == 403


BROWSER = {"user-agent": "Mozilla/5.0", "accept-language": "en"}


def test_without_sign_in_what_proxies_add_or_take_away_is_refused(tmp_path):
    with closing(Chat(lambda turn: [], tmp_path / "chat.db")) as chat:
        for name in ("via", "x-forwarded-proto", "cf-connecting-ip", "tailscale-user-login"):
            assert name in ask(chat, **{name: "1"}).json()["detail"]
        assert ask(chat, **BROWSER, connection="").status_code == 403
        assert ask(chat, **BROWSER).status_code == ask(chat, connection="close").status_code == 200


def test_a_foreign_host_is_refused_on_every_route_and_the_live_channel(launch):
    chat, api = launch(lambda turn: [])
    session, port = api.new(), api.base_url.port
    with Api(api.address, {"host": f"foe.example:{port}"}) as foe:
        handshake = {"upgrade": "websocket", "connection": "upgrade", "sec-websocket-version": "13"}
        handshake["sec-websocket-key"] = "A" * 22 + "=="
        for method, path in routes(chat):
            if method != "SOCKET":
                assert attempt(foe, method, path, session) == 403, path
        for client, status in [(foe, 403), (api, 101)]:
            live = {"params": {"session_id": session}, "headers": handshake}
            with client.stream("GET", "/live", **live) as response:
                assert response.status_code == status


async def signed_in(connection):
    return "ann"


def refusing(connection):
    raise HTTPException(402, "Pay first.")


@pytest.mark.parametrize(
    ("identify", "status"),
    [
        (signed_in, 200),
        (lambda connection: signed_in(connection), 200),
        (lambda connection: "", 401),
        (lambda connection: False, 500),
        (refusing, 402),
    ],
)
def test_only_a_user_id_from_identify_lets_a_request_in(tmp_path, identify, status):
    with closing(Chat(lambda turn: [], tmp_path / "chat.db", identify=identify)) as chat:
        assert ask(chat, "192.0.2.1", host="chat.example").status_code == status


@pytest.mark.parametrize("backend", ["sqlite"])
def test_pages_forbid_eval_and_framing_and_answers_are_not_cached(api, session):
    page = api.get(f"{api.address}/c/{session}")
    policy = page.headers["content-security-policy"]
    assert ("'unsafe-" in policy, "frame-ancestors 'none'" in policy) == (False, True)
    assert api.get("/sessions").headers["cache-control"] == "no-store"
    script = re.search(r"static/[^\"]+core\.js", page.text)[0]
    assert "immutable" in api.get(f"{api.address}/{script}").headers["cache-control"]
    assert api.get(f"{api.address}/static/%2e%2e/model.py").status_code == 404
