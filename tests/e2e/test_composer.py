"""The composer's files, models and starters."""

import pytest
from playwright.sync_api import expect

from steadychat.testing import Gate
from tests.documents.samples import picture
from tests.e2e.tab import rounds

PHOTO = {"name": "photo.png", "mimeType": "image/png", "buffer": picture()}
EMPTY = {"name": "<b>empty.txt", "mimeType": "text/plain", "buffer": b""}
BRING = """([type, name, texts]) => {
  const data = new DataTransfer(), options = { bubbles: true, cancelable: true };
  data.items.add(new File(["Hi"], name));
  for (const text of texts) data.setData(text, "A1");
  const event = type === "paste"
    ? new ClipboardEvent(type, { clipboardData: data, ...options })
    : new DragEvent(type, { dataTransfer: data, ...options });
  return !document.querySelector("[data-composer]").dispatchEvent(event);
}"""


def names_files(turn):
    yield "Got " + ", ".join(file.name for file in turn.files) + "."


@pytest.fixture
def tab(new_tab):
    return new_tab(rounds(1), respond=names_files, uploads=True)


def attach(tab, *files):
    tab.page.set_input_files("[data-attach]", files)


def bring(tab, how, name, *texts):
    """Whether the page took the event for itself."""
    return tab.page.evaluate(BRING, [how, name, texts])


def cards(tab, phase=None):
    return tab.page.locator(f'[data-attachment="{phase}"]' if phase else "[data-attachment]")


def uploads(tab):
    return Gate(tab.page, lambda url: "/files?" in url)


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_files_outlast_a_reload_go_without_words_and_stay_with_their_question(tab):
    assert not tab.open().asked("attachments")
    attach(tab, PHOTO, EMPTY)
    assert bring(tab, "drop", "dropped.txt")
    assert bring(tab, "paste", "pasted.txt")
    assert not bring(tab, "paste", "cells.png", "text/plain", "text/html")
    expect(cards(tab, "attached")).to_have_count(4)
    tab.page.get_by_label("Remove <b>empty.txt").click()
    tab.page.reload()
    expect(cards(tab.ready()).locator("img").first).to_have_js_property("naturalWidth", 40)
    tab.composer.press("Enter")
    answer = "Got photo.png, dropped.txt, pasted.txt."
    expect(tab.bubbles.last).to_contain_text(answer)
    expect(cards(tab)).to_have_count(0)
    first = tab.bubble(tab.ids()[-1])
    tab.action("regenerate").last.click()
    expect(first).to_have_count(0)
    expect(tab.bubbles.last).to_contain_text(answer)


def test_files_and_a_send_from_before_python_are_not_lost(tab):
    boot = Gate(tab.page, lambda url: url.endswith("boot.json"))
    tab.page.goto(tab.served.url, wait_until="domcontentloaded")
    attach(tab, PHOTO)
    assert bring(tab, "drop", "dropped.txt")
    bring(tab, "paste", "pasted.txt")
    tab.composer.fill("Early")
    tab.composer.press("Enter")
    boot.release()
    expect(tab.ready().bubbles.last).to_contain_text("Got photo.png, dropped.txt, pasted.txt.")


def test_send_waits_for_an_upload_and_does_not_go_without_one_that_fails(tab):
    gate = uploads(tab.open())
    attach(tab, PHOTO)
    tab.composer.fill("Look")
    tab.composer.press("Enter")
    expect(cards(tab, "uploading").locator("progress")).to_be_visible()
    expect(tab.page.locator("#send-error")).to_contain_text("will be sent")
    gate.fail()
    expect(cards(tab, "failed")).to_contain_text("Not attached.")
    expect(tab.page.locator("#send-error")).to_be_empty()
    expect(tab.composer).to_have_value("Look")
    tab.action("retry-file").click()
    tab.composer.press("Enter")
    gate.release()
    expect(tab.bubbles.last).to_contain_text("Got photo.png.")
    assert len(tab.stored()) == 4


def test_a_file_that_is_too_large_interrupted_or_swept_up_says_so(tab, tmp_path):
    attach(tab.open(), PHOTO)
    address = cards(tab, "attached").locator("img").evaluate("image => image.src")
    uploads(tab)
    with (tmp_path / "film").open("wb") as film:
        film.truncate(500_000_001)
    attach(tab, tmp_path / "film")
    expect(cards(tab, "failed")).to_contain_text("500 MB at most")
    attach(tab, EMPTY)
    expect(cards(tab, "uploading")).to_have_count(1)
    tab.page.request.delete(address)
    tab.page.reload()
    expect(cards(tab.ready(), "failed")).to_contain_text(["no longer has", "left during"])


def test_the_chosen_model_is_remembered_and_regenerate_uses_the_current_one(new_tab):
    models = {name: lambda turn: [f"I am {turn.model}."] for name in ("Fast", "Deep")}
    tab = new_tab([], respond=models, starters=["Who are you?"]).open()
    picker = tab.page.get_by_label("Model", exact=True)
    picker.select_option("Deep")
    tab.page.reload()
    tab.ready().composer.fill("A draft")
    tab.action("starter").click()
    expect(tab.bubbles).to_contain_text(["Who are you?", "I am Deep."])
    expect(tab.action("starter")).to_be_hidden()
    expect(tab.composer).to_have_value("A draft")
    picker.select_option("Fast")
    tab.action("regenerate").click()
    expect(tab.bubbles.last).to_contain_text("I am Fast.")
