"""The outline, dates, stepping through matches, and the "Aa" menu."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from steadychat import Source, ToolCall, ToolResult
from steadychat.model import NewMessage
from steadychat.store import Store
from tests.e2e.conftest import DESKTOP, PHONE
from tests.e2e.tab import PARAGRAPH, rounds

BOTH = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
CHAPTER = "# Chapter {0}\n\n" + PARAGRAPH * 12 + "## Scene {0}\n\n" + PARAGRAPH * 12


def outline(tab):
    tab.page.get_by_role("tab", name="Outline").click()
    return tab.page.locator("#outline a span"), tab.page.locator("#outline [aria-current] span")


def heading(tab, name):
    return tab.viewport.get_by_role("heading", name=name, exact=True)


def call(tab, method, path, **fields):
    address = tab.served.url.partition("/c/")[0] + "/api/v1/chat" + path
    fields["session_id"] = tab.served.session_id
    response = tab.page.request.fetch(address, method=method, data=fields)
    assert response.ok, response.text()
    return response.json()


@BOTH
def test_the_outline_jumps_to_a_heading_and_marks_the_chapter_being_read(new_tab):
    tab = new_tab(rounds(150, CHAPTER)).open()
    assert not tab.asked("outline")
    entries, current = outline(tab)
    expect(current).to_have_text("Scene 150")
    entries.get_by_text("Scene 130").click()
    expect(current).to_have_text("Scene 130")
    assert 0 <= tab.offset(heading(tab, "Scene 130")) < 20
    tab.viewport.hover()
    tab.page.mouse.wheel(0, -200)
    expect(current).to_have_text("Chapter 130")
    tab.page.keyboard.press("Home")
    expect(entries.first).to_have_text("Chapter 1")
    for last in (60, 90, 120):
        tab.page.locator("#outline .turns").evaluate("list => list.scrollTo(0, 1e6)")
        expect(entries.last).to_have_text(f"Scene {last}")
    assert entries.count() <= 120
    tab.page.go_back()
    expect(current).to_have_text("Chapter 130")
    expect(current).to_be_in_viewport()
    tab.page.reload()
    expect(current).to_have_text("Chapter 130", timeout=90_000)


def test_the_outline_follows_replies_cuts_undo_and_corrections(new_tab):
    tab = new_tab(rounds(1)).open()
    outline(tab)
    entries = tab.page.locator("#outline a")
    expect(tab.page.locator("#outline .nothing")).to_be_visible()
    first = tab.post("# One\n\na b")
    expect(entries).to_have_text(["One 3 words"])
    second = tab.post("c\n\n# 第二章")
    expect(entries).to_have_text(["One 4 words", "第二章 3 words"])
    cut = call(tab, "POST", "/truncate", message_id=second.id)
    expect(entries).to_have_text(["One 3 words"])
    call(tab, "POST", "/restore", cut_id=cut["cut_id"])
    expect(entries).to_have_count(2)
    call(tab, "PATCH", f"/messages/{first.id}", content="# <First>")
    expect(entries).to_have_text(["<First> 2 words", "第二章 3 words"])


def test_an_outline_that_cannot_be_had_waits_for_a_retry(new_tab):
    tab = new_tab(rounds(2, CHAPTER)).open()
    tab.page.route("**/outline?*", lambda route: route.fulfill(status=404, json={}))
    entries, _ = outline(tab)
    retry = tab.action("retry", tab.page.locator("#outline"))
    expect(retry).to_be_visible()
    with tab.watch() as view:
        view.next_frames(10)
    assert len(tab.asked("/outline?")) <= 2  # The first word of the live channel may ask again.
    tab.page.unroute_all()
    retry.click()
    expect(entries).to_have_count(4)


def test_a_new_reply_does_not_move_an_outline_that_is_being_browsed(new_tab):
    tab = new_tab(rounds(100, "# Chapter {}\n\n" + PARAGRAPH)).open()
    entries, current = outline(tab)
    entries.get_by_text("Chapter 70").click()
    expect(current).to_have_text("Chapter 70")
    before = current.bounding_box()
    with tab.page.expect_response("**/outline?*"):
        tab.post("More.")
    expect(tab.page.locator("#outline [data-edge=elsewhere]")).to_have_attribute(
        "data-state", "end"
    )
    assert current.bounding_box() == pytest.approx(before, abs=1)


def test_on_a_phone_a_heading_closes_the_sheet(new_tab):
    tab = new_tab(rounds(20, CHAPTER), device=PHONE).open()
    tab.page.locator("#questions-toggle").tap()
    entries, current = outline(tab)
    expect(current).to_be_in_viewport()
    entries.get_by_text("Scene 14").tap()
    expect(heading(tab, "Scene 14")).to_be_in_viewport()
    expect(current).to_be_hidden()


def test_days_and_times_are_the_readers_own_from_the_first_visit(new_tab, tmp_path):
    db = str(tmp_path / "chat.db")
    tab = new_tab([], device={**DESKTOP, "timezone_id": "Asia/Tokyo"}, db=db)
    with closing(Store(db)) as store, store.writing("local", tab.served.session_id) as conversation:
        times = [datetime(2025, 3, 4, hour, 30, tzinfo=UTC) for hour in range(24)]
        ids = conversation.append([NewMessage("user", "Go on.", created_at=at) for at in times])
    time = tab.open().bubble(ids[15]).locator("footer time")
    day = tab.bubble(ids[15]).locator(".day time")
    expect(day).to_have_attribute("data-label", "Wednesday, March 5, 2025")
    expect(time).to_have_attribute("data-label", "12:30\u202fAM")
    expect(tab.bubble(ids[15])).to_have_text("Go on.")
    assert tab.page.locator("[data-message-list] > *").count() == tab.bubbles.count()
    # A page's first message has a line only if it begins a day.
    address = tab.served.url.partition("/c/")[0] + "/api/v1/chat/history"
    for number, message_id in enumerate(ids):
        query = {"session_id": tab.served.session_id, "around": message_id, "view": "page"}
        page = tab.page.request.get(address, params={**query, "limit": 1}).json()
        assert ('class="day"' in page["markup"][message_id]) == (number in (0, 15))


def test_a_hit_in_a_folded_step_or_a_source_is_shown(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.send("Look it up.")
    tab.responder.send(ToolCall("1", "lookup", {"place": "lighthouse"}))
    tab.responder.send(ToolResult("1", "Found."))
    tab.responder.send(Source("https://a.example", "Almanac"))
    tab.finish()
    for word in ("lighthouse", "Almanac"):
        tab.action("open-search").click()
        tab.page.get_by_role("searchbox").fill(word)
        tab.page.keyboard.press("Enter")
        expect(tab.page.locator("mark[aria-current]")).to_have_text(word)
        expect(tab.page.locator("mark[aria-current]")).to_be_in_viewport()


@BOTH
def test_each_match_is_a_place_that_back_and_reload_keep(new_tab):
    long = PARAGRAPH * 30 + "Mirela one.\n\nMirela two.\n\n" + PARAGRAPH * 30 + "Mirela three."
    told = [{"role": "assistant", "content": text} for text in (long, "Mirela four.")]
    tab = new_tab([*rounds(2), told[0], *rounds(60), told[1], *rounds(60)]).open()
    page, loads = tab.page, []
    page.on("load", loads.append)

    def expect_at(text):
        current = page.locator("article p:has(> mark[aria-current])")
        expect(current).to_have_text(f"Mirela {text}.")
        expect(current).to_be_in_viewport()

    page.keyboard.press("Control+k")
    page.keyboard.type("mirela")
    expect(page.locator("#search output")).to_have_text("2 messages")
    page.get_by_label("Oldest first").check()
    expect(page.locator("#search a").first).to_contain_text("Mirela one")
    page.locator("#search a").first.click()
    expect_at("one")
    tab.action("next-match").focus()
    for text in ("two", "three", "four", "one"):
        page.keyboard.press("Enter")
        expect_at(text)
    tab.action("previous-match").click()
    expect_at("four")
    for text in ("one", "four", "three", "two", "one"):
        page.go_back()
        expect_at(text)
    page.go_forward()
    expect_at("two")
    assert not loads
    page.reload()
    tab.ready()
    expect_at("two")
    expect(page.locator(".matches > span")).to_have_text("2 of 3 here · 2 messages")
    page.keyboard.press("Control+k")
    expect(page.get_by_role("searchbox")).to_have_value("mirela")
    expect(page.get_by_label("Oldest first")).to_be_checked()
    page.keyboard.press("Escape")
    line = tab.top_line()
    tab.action("close-matches").click()
    expect(page.locator("article mark")).to_have_count(0)
    assert tab.top_line() == line
    assert "q=" not in page.url


def test_every_kind_of_hit_shows_a_highlight(new_tab):
    found = {
        "كيك": "کیک",
        "dont": "don't",
        "email": "e-mail",
        "🗝": "🗝",
        "कीमा": "कीमा",
        '"red door"': "red door",
    }
    texts = [f"A **{text}** here." for text in found.values()] + ["काम", "The door is red."]
    tab = new_tab([{"role": "assistant", "content": text} for text in texts]).open()
    for query, text in found.items():
        tab.action("open-search").click()
        tab.page.get_by_role("searchbox").fill(query)
        expect(tab.page.locator("#search a span")).to_have_text([f"A {text} here."])
        expect(tab.page.locator("#search mark")).to_have_text([text])
        tab.page.keyboard.press("Enter")
        expect(tab.page.locator("article mark")).to_have_text([text])
    tab.action("open-search").click()
    tab.page.get_by_role("searchbox").fill("red door")
    expect(tab.page.locator("#search a span")).to_have_text(["A red door here.", texts[-1]])


@BOTH
def test_appearance_holds_the_line_scales_the_theme_and_is_in_the_first_paint(new_tab):
    tab = new_tab(rounds(20, CHAPTER), theme={"--reading-size": "20px", "--column": "500px"}).open()
    tab.open(f"?m={tab.stored()[21].id}&at=p1c1500y0")
    paragraph = tab.page.evaluate_handle(
        """() => {
          const box = document.querySelector('[data-chat-viewport]').getBoundingClientRect();
          const prose = document.querySelector('[data-role=assistant] > .prose');
          const left = prose.getBoundingClientRect().left;
          const range = document.caretRangeFromPoint(left + 1, box.top + 10);
          range.setEnd(range.startContainer, range.startOffset + 1);
          return range;
        }"""
    )
    top = "range => range.getClientRects()[0].top"
    before = paragraph.evaluate(top)
    tab.header_action("open-appearance")
    prose = tab.page.locator("[data-role=assistant] > .prose").last
    for choice in ("Larger", "Mono", "Wide", "Dark"):
        tab.page.get_by_label(choice, exact=True).check()
        expect(prose).to_have_css("font-size", "26px")
        assert paragraph.evaluate(top) == pytest.approx(before, abs=2)
    tab.page.route("**/static/**", lambda route: None)  # Python never arrives.
    tab.page.reload(wait_until="domcontentloaded")
    expect(prose).to_have_css("font-size", "26px")
    expect(prose).to_have_css("width", "675px")
    expect(tab.page.locator("html")).to_have_css("color-scheme", "dark")
    expect(tab.page.get_by_label("Mono")).to_be_checked()
    tab.page.unroute_all(behavior="ignoreErrors")


def test_the_bar_of_matches_closes_on_back_from_a_hit_and_on_a_send(new_tab):
    told = {"role": "assistant", "content": "Mirela."}
    tab = new_tab([*rounds(2), told, *rounds(60)], device=PHONE).open()
    page, bar = tab.page, tab.page.locator(".matches")
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill("mirela")
    page.locator("#search a").first.tap()
    page.wait_for_url("**q=mirela")
    page.go_back()
    expect(bar).to_have_count(0)
    tab.expect_flags(live=True, following=True)
    page.go_forward()
    expect(page.locator("article mark")).to_be_in_viewport()
    expect(bar).to_be_visible()
    tab.composer.fill("Go on.")
    tab.action("send").tap()
    expect(bar).to_have_count(0)
