"""Signing out, as the server sees it."""

from contextlib import suppress

import pytest
from fastapi import FastAPI, HTTPException
from websockets.exceptions import ConnectionClosed

from steadychat.core.connection import NOT_SIGNED_IN, TRY_AGAIN
from steadychat.server import sign_in
from steadychat.server.token import Token
from steadychat.testing.waiting import TIMEOUT
from tests.server.clients import close_code


def silent(turn):
    return []


class Sessions:
    """An `identify` that caches its answer on the request, as frameworks do."""

    def __init__(self):
        self.user, self.asked = "ann", 0

    def __call__(self, connection):
        self.asked += 1
        if isinstance(self.user, Exception):
            raise self.user
        connection.scope["state"].setdefault("user", self.user)
        return connection.scope.setdefault("cached", connection.state.user)


@pytest.mark.parametrize(
    ("then", "code"),
    [
        (None, NOT_SIGNED_IN),
        ("bob", NOT_SIGNED_IN),
        (HTTPException(403), NOT_SIGNED_IN),
        (HTTPException(503), TRY_AGAIN),
    ],
)
def test_a_socket_is_sent_nothing_once_its_user_has_gone(launch, monkeypatch, then, code):
    monkeypatch.setattr(sign_in, "TRUSTED_SECONDS", 0)
    chat, api = launch(silent, identify=(sessions := Sessions()))
    tab = api.tab(session := api.new())
    chat.append(session, "Seen", user="ann")
    tab.settles(1)
    sessions.user = then
    chat.append(session, "Secret", user="ann")
    assert not any("Secret" in frame for frame in frames(tab.socket))
    assert close_code(tab.socket) == code


@pytest.mark.parametrize(("then", "code"), [(None, NOT_SIGNED_IN), (OSError(), TRY_AGAIN)])
def test_an_idle_socket_is_closed_too(launch, monkeypatch, then, code):
    monkeypatch.setattr(sign_in, "TRUSTED_SECONDS", 0)
    monkeypatch.setattr(sign_in, "IDLE_SECONDS", 0.01)
    _, api = launch(silent, identify=(sessions := Sessions()))
    tab = api.tab(api.new())
    sessions.user = then
    assert close_code(tab.socket) == code


def frames(socket):
    with suppress(ConnectionClosed):
        while True:
            yield socket.recv(TIMEOUT)


def test_frames_soon_after_a_check_do_not_ask_identify_again(launch, monkeypatch):
    monkeypatch.setattr(sign_in, "TRUSTED_SECONDS", 1000)
    chat, api = launch(silent, identify=(sessions := Sessions()))
    tab = api.tab(session := api.new())
    asked = sessions.asked
    chat.append(session, "Seen", user="ann")
    tab.settles(1)
    assert sessions.asked == asked


def test_the_key_tells_users_and_tokens_apart_and_outlasts_a_restart(launch):
    def key(identify, token=""):
        _, api = launch(silent, identify=identify)
        return api.read("/me", token=token)["user"]

    one, two = "1" * 16, "2" * 16
    keys = [key(lambda _: "ann"), key(lambda _: "bob")]
    keys += [key(Token(token).identify, token) for token in (one, two)]
    assert (len(set(keys)), key(None)) == (4, "")
    assert [key(lambda _: "ann"), key(Token(one).identify, one)] == keys[::2]


def mounted(chat):
    app = FastAPI()
    app.mount("/chat", chat)
    return app


@pytest.mark.parametrize(
    ("login_url", "location"),
    [
        ("/in", "/in?next=/chat/c/1%3Fm%3D2%26q%3Da%2520b"),
        ("/in?app=chat#form", "/in?app=chat&next=/chat/c/1%3Fm%3D2%26q%3Da%2520b#form"),
        ("https://id.example/", "https://id.example/?next=http%3A//here/chat/c/1%3Fm%3D2%26q"),
    ],
)
def test_a_signed_out_visitor_is_sent_to_sign_in_with_a_way_back(launch, login_url, location):
    _, api = launch(silent, mounted, "/chat", identify=lambda _: None, login_url=login_url)
    page = api.get(f"{api.address}/c/1?m=2&q=a%20b", headers={"host": "here"})
    assert (page.status_code, page.headers["cache-control"]) == (303, "no-store")
    assert page.headers["location"].startswith(location)
    assert api.get("/me").json() == {"detail": "Sign in first."}


def test_the_way_back_never_names_another_site(launch):
    _, api = launch(silent, identify=lambda _: None, login_url="/in")
    page = api.get(f"{api.address}//foe.example", headers={"accept": "text/html"})
    assert page.headers["location"] == "/in?next=/foe.example"


def test_a_frame_gets_a_link_to_sign_in_and_no_redirect(launch):
    settings = {"login_url": "/in", "frame_origins": ["https://friend.example"]}
    _, api = launch(silent, identify=lambda _: None, **settings)
    page = api.get(f"{api.address}/embed/1")
    assert (page.status_code, 'href="/in?next=/embed/1"' in page.text) == (401, True)
    assert page.headers["content-security-policy"].endswith("'self' https://friend.example")


def test_without_a_login_url_a_page_says_so_and_keeps_the_apps_challenge(launch):
    def identify(connection):
        raise HTTPException(401, headers={"www-authenticate": "Basic"})

    _, api = launch(silent, identify=identify, strings={"signed_out": "Abgemeldet <"})
    page = api.get(api.address)
    assert (page.status_code, page.headers["www-authenticate"]) == (401, "Basic")
    assert "<h1>Abgemeldet &lt;</h1>" in page.text
