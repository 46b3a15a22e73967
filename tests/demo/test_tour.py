import pytest
from playwright.sync_api import expect

from steadychat import Turn, demo
from steadychat.demo import tour
from tests.library.visitor import ask, ready


def scene(question):
    return tour.scene_for(Turn([{"role": "user", "content": question}], "user", "session"))


@pytest.mark.parametrize("question", [*demo.SETTINGS["starters"], "tour", "Sources.", "steps"])
def test_each_starter_and_name_has_a_scene(question):
    assert scene(question) in tour.SCENES.values()


@pytest.mark.parametrize("question", ["Hello", "What is the next step?", "A tour of the port"])
def test_any_other_question_gets_the_novel(question):
    assert scene(question) is None


def test_the_tour_shows_every_part_with_no_model(steady_page, steady_serve):
    page = steady_page
    page.goto(steady_serve([], respond=demo.respond, uploads=True, **demo.SETTINGS).url)
    ready(page).get_by_role("button", name="Take the tour").click()
    page.locator("[data-action=approve]").click()
    reply = page.locator("[data-message-id][data-role=assistant]")
    expect(reply).to_contain_text("You approved")
    expect(reply.locator("[data-tool-call][data-state=done]")).to_have_count(2)
    expect(reply.get_by_role("link", name="Packet boat").last).to_be_attached()
    expect(reply.locator("img")).to_have_js_property("naturalWidth", 370)
    reply.get_by_role("slider").press("ArrowRight")
    expect(reply.locator("output")).to_have_text("At 6 knots, 120 miles take 20.0 hours.")

    file = {"name": "log.txt", "mimeType": "text/plain", "buffer": b"Calm."}
    with page.expect_response("**/files?*"):
        page.locator("input[data-attach]").set_input_files(file)
    ask(page, "Read this")
    expect(reply.nth(1).get_by_role("link", name="log.txt")).to_be_visible()
