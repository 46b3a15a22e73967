from contextlib import closing
from importlib import import_module

import pytest
from playwright.sync_api import expect

from tests.examples.sites import ROOT
from tests.library.visitor import ask, expect_last, ready


@pytest.fixture(params=["micropython", "pyodide"])
def widget(request, steady_page, steady_serve):
    """Asks the example of that name a question, and gives the widget in its finished reply."""

    def widget(name):
        app = import_module(f"examples.{name}_app")
        with closing(app.chat):
            settings = {"extension": ROOT / f"examples/{name}_widget.py", "runtime": request.param}
            steady_page.goto(steady_serve([], respond=app.respond, **settings).url)
        ask(steady_page, "Hello")
        return steady_page.locator(f"[data-message-id] [data-widget={name}]")

    return widget


def test_the_form_answers_the_agent_and_stays_answered(widget, steady_page):
    form = widget("form")
    form.get_by_label("Name").fill("Mara")
    form.get_by_label("Port").select_option("Saltmarsh")
    with steady_page.expect_response(lambda response: "sent" in (response.request.post_data or "")):
        form.get_by_role("button", name="Answer").click()
    expect_last(steady_page, "Booked. Name: Mara, Port: Saltmarsh")
    steady_page.reload()
    ready(steady_page)
    expect(form.get_by_label("Name")).to_have_value("Mara")
    expect(form.get_by_label("Port")).to_have_value("Saltmarsh")
    expect(form.get_by_role("button", name="Answer")).to_be_disabled()


def test_the_table_sorts_and_filters_with_no_server(widget, steady_page):
    table = widget("table")
    letters = table.locator("td:last-child")
    expect(letters).to_have_text(["61", "184", "9", "47"])
    steady_page.context.set_offline(True)
    table.get_by_role("button", name="Letters").click()
    expect(letters).to_have_text(["9", "47", "61", "184"])
    table.get_by_role("button", name="Letters").click()
    expect(letters).to_have_text(["184", "61", "47", "9"])
    table.get_by_label("Filter").press_sequentially("U")
    expect(letters).to_have_text(["184", "47"])
