"""Behind a real nginx."""

import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.library.nginx import nginx
from tests.server.clients import Api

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
