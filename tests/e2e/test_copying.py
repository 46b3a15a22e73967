import pytest
from playwright.sync_api import expect

from steadychat.testing import launch_chromium
from tests.e2e.tab import Tab, rounds

SOURCE = "Some **code** for $x^2$:\n\n```python\nif a < b:\n    pass\n```"


def pasted(tab):
    tab.composer.fill("")
    tab.composer.press("Control+v")
    return tab.composer.input_value()


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_a_message_its_link_and_its_code_are_copied(new_tab):
    tab = new_tab(rounds(1, SOURCE)).open()
    for name, text in (("copy", SOURCE), ("copy-code", "if a < b:\n    pass")):
        tab.action(name).last.click()
        expect(tab.action(name).last).to_have_attribute("data-said", "Copied")
        assert pasted(tab) == text
    tab.copy_link(tab.bubbles.last)
    assert pasted(tab) == f"{tab.served.url}?m={tab.ids()[-1]}"


def test_copying_works_on_plain_http(steady_playwright, steady_serve):
    served = steady_serve(rounds(1, SOURCE), identify=lambda _: "local")
    alias = "--host-resolver-rules=MAP chat.test 127.0.0.1"
    with launch_chromium(steady_playwright, alias) as browser:
        tab = Tab(browser.new_page(), served)
        tab.page.goto(served.url.replace("127.0.0.1", "chat.test"))
        assert not tab.ready().page.evaluate("isSecureContext")
        tab.action("copy").last.click()
        expect(tab.action("copy").last).to_have_attribute("data-said", "Copied")
        assert pasted(tab) == SOURCE


def test_a_selection_gives_its_formulas_as_tex(new_tab):
    tab = new_tab(rounds(1, "Take $x^2$ and\n\n$$\\sqrt{{16}}$$\n\nnow.")).open()
    tab.bubbles.last.locator(".prose").select_text()
    tab.page.keyboard.press("Control+c")
    assert pasted(tab).split() == ["Take", "$x^2$", "and", "$$\\sqrt{16}$$", "now."]
