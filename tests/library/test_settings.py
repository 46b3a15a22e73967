import pytest
from playwright.sync_api import expect

from steadychat import Chat, Reasoning, Status
from tests.e2e.tab import rounds
from tests.library.visitor import ask, expect_last


def test_the_title_strings_and_theme_are_settings(new_tab):
    strings = {"language": "de", "composer": "Nachricht", "unseen": "{} <neu> ✓"}
    theme = {"--paper": "rgb(1, 2, 3)", "--reading-font": '"Some Face", monospace'}
    tab = new_tab(rounds(30), title="Desk <&>", strings=strings, theme=theme).open()
    expect(tab.page).to_have_title("Test conversation · Desk <&>")
    expect(tab.page.locator("html")).to_have_attribute("lang", "de")
    expect(tab.composer).to_have_attribute("placeholder", "Nachricht")
    expect(tab.viewport).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(tab.bubbles.last.locator(".prose")).to_have_css("font-family", theme["--reading-font"])
    tab.go_to(1)
    tab.post("News")
    expect(tab.action("latest")).to_contain_text("1 <neu> ✓")  # Written by the page's Python.


def test_the_window_sizes_are_settings(new_tab):
    tab = new_tab(rounds(50, "Answer {}.\n\n" + "More.\n\n" * 40), page_size=4, window_max=12)
    newest = tab.open().ids()[-1]
    with tab.watch() as view:
        view.reader.wheel_until(lambda: newest not in tab.ids(), -600)
        assert {frame["count"] for frame in view.frames} == {4, 8, 12}


def test_a_plain_generator_answers_with_the_system_prompt_in_its_context(new_tab):
    def respond(turn):
        yield Status("Searching…")
        yield Reasoning("Hmm.")
        yield turn.messages[0]["content"]

    tab = new_tab([], respond=respond, system_prompt="Be brief.").open()
    ask(tab.page, "Hello")
    expect_last(tab.page, "Be brief.")
    expect(tab.bubbles.last.locator(".reasoning")).to_contain_text("Hmm.")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"strings": {"sned": "Go"}}, "sned"),
        ({"strings": {"unseen": "{count} new"}}, "unseen"),
        ({"theme": {"paper": "red"}}, "paper"),
        ({"theme": {"--paper": "red}</style>"}}, "--paper"),
        ({"page_size": 30}, "twice the page size"),
        ({"frame_origins": ["*"]}, "An origin looks like"),
        ({"packages": ["six"], "runtime": "micropython"}, "need the pyodide runtime"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        Chat(iter, tmp_path / "chat.db", **settings)
