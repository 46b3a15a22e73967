import json
import threading

import pytest
from playwright.sync_api import expect

from steadychat.transfer import jobs
from steadychat.transfer.sources import Sources

pytestmark = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
TALK = [{"role": "user", "content": "Q"}]
CHATS = json.dumps([{"id": title, "title": title, "messages": TALK} for title in "abc"]).encode()


def choose(tab, data):
    tab.action("open-import").click()
    file = {"name": "chats.json", "mimeType": "application/json", "buffer": data}
    tab.page.locator("#import input").set_input_files(file)


def test_an_import_stays_in_view_with_the_dialog_closed_and_on_the_next_page(new_tab, monkeypatch):
    go_on, prepare = threading.Event(), Sources.prepare

    def held(self, chat, scratch):
        assert chat.title == "a" or go_on.wait(30)
        return prepare(self, chat, scratch)

    monkeypatch.setattr(Sources, "prepare", held)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    tab = new_tab([]).open()
    choose(tab, CHATS)
    expect(tab.page.locator("#import [role=status]")).to_contain_text("It goes on if you leave")
    tab.page.keyboard.press("Escape")
    notice = tab.page.locator("#importing")
    expect(notice.locator("progress")).to_be_visible()
    tab.page.reload()
    expect(notice).to_have_text("Importing… chats.json")
    expect(notice.locator("progress")).not_to_have_js_property("value", 0)
    go_on.set()
    notice.get_by_role("button", name="Import finished").click()
    expect(tab.page.locator("#import [role=status]")).to_contain_text("New messages: 3")
    tab.page.keyboard.press("Escape")
    expect(notice).to_be_hidden()


def test_leaving_during_the_upload_asks_first(new_tab):
    tab = new_tab([]).open()
    tab.page.route("**/import?*", lambda route: None)  # The upload never arrives.
    choose(tab, CHATS)
    expect(tab.page.locator("#import [role=status]")).to_contain_text("Keep this page open")
    with tab.page.expect_event("dialog") as asked:
        tab.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
