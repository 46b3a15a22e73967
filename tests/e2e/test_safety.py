"""Text stays text, and the page asks no other host for anything."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])

RAN = "import js; js.document.title = 'ran'"
MARKUP = (
    f"<mpy-script>{RAN}</mpy-script> <py-script>{RAN}</py-script> </script>"
    f'<script type="mpy">{RAN}</script> <b mpy-click="print" data-message-id="x">b</b>'
    "<img src=x onerror=\"document.title='ran'\"> ![picture](https://images.invalid/a.png)"
)


def test_markup_stays_text_stored_sent_and_streamed(new_tab):
    tab = new_tab([{"role": role, "content": MARKUP} for role in ("user", "assistant")]).open()
    tab.send(MARKUP)
    tab.responder.send(*MARKUP)
    tab.finish()
    expect(tab.bubbles).to_contain_text([f"<mpy-script>{RAN}</mpy-script>"] * 4)
    live = "mpy-script, py-script, img, [mpy-click], article script, nav script"
    expect(tab.page.locator(live)).to_have_count(0)
    assert tab.page.title() == "Test conversation · steadychat"
    assert [url for url in tab.requests if not url.startswith(tab.served.address)] == []


def test_the_policy_allows_neither_eval_nor_inline_script(new_tab):
    tab = new_tab([])
    policy = tab.page.goto(tab.served.url).headers["content-security-policy"]
    assert "'unsafe-" not in policy
    assert tab.ready().errors == []
    tab.page.evaluate("""() => document.body.append(
        Object.assign(document.createElement('script'), {text: 'document.title = "ran"'}))""")
    assert tab.page.title() != "ran"
    assert "Content Security Policy" in tab.errors.pop()
