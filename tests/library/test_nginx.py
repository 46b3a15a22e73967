"""Behind a real nginx."""

import re
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.library.nginx import nginx
from tests.library.visitor import ask, expect_last
from tests.server.clients import Api

HOST = "proxy_set_header Host $http_host;"
NEWER = "proxy_http_version 1.1;"
UPGRADE = f"{NEWER} proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection"


def curl(address):
    command = ["curl", "--silent", "--noproxy", "*", f"{address}/api/v1/chat/sessions"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "settings", ["", NEWER, f"{UPGRADE} upgrade;", f"{UPGRADE} $connection_upgrade;"]
)
def test_a_server_with_no_sign_in_refuses_what_comes_through_nginx(steady_serve, settings):
    served = steady_serve([])
    with nginx(served.address, settings) as public, Api(public) as api:
        assert "suggests a proxy" in curl(public)
        assert api.get(f"{public}/c/{served.session_id}").status_code == 403


def test_a_browser_is_refused_through_an_nginx_that_keeps_connections(
    steady_serve, steady_new_page
):
    served, page = steady_serve([]), steady_new_page(locale="en")
    with nginx(served.address, f"{NEWER} proxy_set_header Connection '';") as public:
        assert page.goto(public + "/").status == 403
    assert page.goto(served.address).status == 200


def test_curl_and_urllib_on_the_machine_need_no_set_up(steady_serve):
    served = steady_serve([])
    assert served.session_id in curl(served.address)
    with build_opener(ProxyHandler({})).open(served.url) as page:
        assert page.status == 200


def converse(page, served, public):
    page.goto(f"{public}/c/{served.session_id}")
    ask(page, "Hello")
    served.responder.send("The first half")
    expect(page.locator("[data-streaming]")).to_have_text("The first half")
    served.responder.send(" and the second")
    served.responder.finish()
    expect_last(page, "The first half and the second")


def test_the_guides_nginx_settings_carry_the_live_channel(steady_serve, steady_page):
    guide = (Path(__file__).parents[2] / "docs/deployment.md").read_text("utf-8")
    settings = " ".join(re.findall(r"(?m)^ +((?:proxy_(?!pass)|client_).*;)", guide))
    served, frames = steady_serve([], identify=lambda _: "local"), []
    steady_page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f))
    )
    with nginx(served.address, settings) as public:
        converse(steady_page, served, public)
    assert "The first half" in "".join(frames)


def test_the_page_names_a_proxy_with_no_websockets_and_still_shows_replies(
    steady_serve, steady_page
):
    served = steady_serve([], identify=lambda _: "local")
    with nginx(served.address, HOST) as public:
        converse(steady_page, served, public)
        expect(steady_page.get_by_text("WebSocket")).to_be_visible()


def test_the_page_names_a_proxys_size_limit_and_keeps_the_draft(steady_serve, steady_page):
    served, question = steady_serve([], identify=lambda _: "local"), "x" * 2000
    settings = f"{HOST} {UPGRADE} $connection_upgrade; client_max_body_size 1k;"
    with nginx(served.address, settings) as public:
        steady_page.goto(f"{public}/c/{served.session_id}")
        ask(steady_page, question)
        expect(steady_page.get_by_text("too large")).to_be_visible()
        expect(steady_page.locator("[data-composer]")).to_have_value(question)
