import pytest
from playwright.sync_api import expect

from steadychat import Widget
from tests.e2e.tab import PARAGRAPH, rounds

EXTENSION = """
import sys

CSS = ".count { font-weight: 800 }"


def counter(widget):
    def add(event):
        widget.state["n"] = widget.state.get("n", widget.props["start"]) + 1
        widget.save()
        counter(widget)

    count = widget.state.get("n", widget.props["start"])
    widget.show(
        widget.make("button", f"Count {count}", class_="count", on_click=add, style="width:99px"),
        widget.make("button", "Tell", on_click=lambda event: widget.send(f"It is {count}")),
    )


def broken(widget):
    widget.show("half")
    raise ValueError("no luck")


WIDGETS = {"counter": counter, "broken": broken}
"""


@pytest.fixture
def serve(new_tab, tmp_path):
    (path := tmp_path / "extension.py").write_text(EXTENSION)
    return lambda messages, **settings: new_tab(messages, extension=path, **settings).open()


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_a_widget_runs_in_mid_reply_keeps_its_state_and_answers(serve):
    tab = serve(rounds(30, PARAGRAPH * 3), page_size=4, window_max=8)
    assert tab.asked("widgets.json") == []
    tab.send("Go on.")
    tab.responder.send(Widget("counter", {"start": 5}))
    count = tab.page.locator('[data-widget="counter"] .count')
    with tab.page.expect_response("**/widgets"):
        count.click()
    expect(count).to_have_css("font-weight", "800")
    expect(count).to_have_css("width", "99px")
    tab.say("After it.")
    tab.finish()
    with tab.page.expect_response("**/widgets"):
        count.click()
    tab.go_to(1)
    expect(count).to_have_count(0)
    tab.action("latest").click()
    expect(count).to_have_text("Count 7")
    tab.page.reload()
    tab.ready().composer.fill("My draft")
    tab.page.get_by_role("button", name="Tell").click()
    expect(tab.bubbles.last).to_contain_text("It is 7")
    expect(tab.composer).to_have_value("My draft")


def test_an_unknown_or_failing_widget_shows_its_data(serve):
    tab = serve(rounds(1))
    tab.send("Go on.")
    tab.responder.send(Widget("unknown", {"a": "<b>"}), Widget("broken", [1]))
    expect(tab.page.locator("#notice")).to_contain_text("broken: ValueError: no luck")
    expect(tab.page.locator("[data-widget] summary")).to_contain_text(["unknown", "broken"])
    expect(tab.page.locator('[data-widget="unknown"]')).to_contain_text('"a": "<b>"')
    tab.errors.clear()
