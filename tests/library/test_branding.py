"""A team's logo, links, starters, style sheets and responders, in the forms that it may try."""

from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from steadychat import Chat
from steadychat.server import branding
from tests.e2e.tab import rounds

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'


def test_the_logo_links_and_css_show_under_the_policy(new_tab, tmp_path):
    (logo := tmp_path / "Logo.SVG").write_text(SVG)
    (sheet := tmp_path / "team.css").write_bytes(b"\xef\xbb\xbfh1 {\r\n color: rgb(1, 2, 3) }")
    css = [sheet, '.brand::after { content: "</style>é" }', "/host.css"]
    links = {"Help <b>": "https://help.example/?a&b", "Sign out": "/logout"}
    tab = new_tab(rounds(1), logo=str(logo), css=css, links=links)
    tab.page.route("**/host.css", lambda route: route.fulfill(body="h1 { top: 7px }"))
    page = tab.open().page
    expect(page.locator(".brand img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("h1")).to_have_css("top", "7px")
    after = page.locator(".brand").evaluate("e => getComputedStyle(e, '::after').content")
    assert after == '"</style>é"'
    for label, url in links.items():
        expect(page.get_by_role("link", name=label)).to_have_attribute("href", url)


@pytest.mark.parametrize("address", ["https://x.example/a", "/static/a.png", "data:image/png,x"])
def test_a_logo_may_be_an_address(address):
    assert branding.logo(address) == address


@pytest.mark.parametrize(
    "given",
    [
        {"Help": "/help"},
        [("Help", "/help")],
        [{"name": "Help", "url": "/help"}],
        iter([["Help", "/help"]]),
    ],
)
def test_links_may_be_a_mapping_pairs_or_dicts(given):
    assert branding.links(given) == (("Help", "/help"),)


def test_a_starter_without_a_label_is_its_own():
    assert branding.starters("Hi") == branding.starters(["Hi"]) == (("Hi", "Hi"),)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"respond": {}}, "`respond` is empty"),
        ({"respond": {"Fast": "gpt"}}, "must be a function, not str"),
        ({"respond": {1: iter}}, "name must be a line of text"),
        ({"uploads": "yes"}, "`uploads`"),
        ({"recall": "yes"}, "`recall`"),
        ({"on_feedback": True}, "`on_feedback`"),
        ({"starters": [1]}, "`starters`"),
        ({"logo": "missing.png"}, "`logo` names no file"),
        ({"logo": Path(__file__)}, "`logo` must be one of"),
        ({"links": {"Run": "javascript:alert(1)"}}, "`links` start with"),
        ({"links": {"Docs": "docs.example"}}, "`links` start with"),
        ({"css": "missing.css"}, "`css` names no file"),
        ({"css": 1}, "`css` must be"),
        ({"language": "Klingon"}, "`language` is one of en"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause, tmp_path):
    settings = {"respond": iter, "db": tmp_path / "chat.db", **settings}
    with pytest.raises(ValueError, match=cause), closing(Chat(**settings)):
        pass
