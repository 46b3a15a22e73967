import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.model import ChatError
from steadychat.store import cuts
from steadychat.store.search import hits, words
from steadychat.store.search.hits import Search
from steadychat.store.search.query import Query
from tests.store.helpers import seed

TEXTS = [
    "Le CAFÉ de la Straße, à Łódź, l’œuvre entière",
    "我们在北京**大学**见面",
    "大学北京，京大。南，海",
    "call foo.bar() or NOT near: 100% END-A12",
    "filler " * 20_000 + "Crème brûlée " + "filler " * 50,
    "END-A120 lanterns",
    "I don’t know. Send Anna's e-mail to me",
    "a wellknown way",
    "کیک می\u200cخواهم ۱۹۸۴",
    "यह काम है",
    "мой дом",
    "done👍🏽 ❤️",
    unicodedata.normalize("NFD", "아버지가 방에 がっこう"),
    "![a heron](data:image/png;base64,AAAA/zebra+AAAA)",
    "x" * 3000,
]
FINDS = {
    "cafe": ["CAFÉ"],
    "STRASSE lodz": ["Łódź"],
    '"oeuvre entiere"': ["œuvre entière"],
    "北京": ["北京", "北京"],
    "北京大学": ["北京**大学"],
    "面": ["面"],
    "南海": [],
    "南，海": ["南，海"],
    'foo.bar("': ["foo.bar"],
    "or NOT near:": ["or NOT near"],
    "creme BRULEE": ["Crème brûlée"],
    '"filler creme"': ["filler Crème"],
    '"brulee creme"': [],
    "END-A12": ["END-A12"],
    "lant": ["lant"],
    "lant ": [],
    '"lant"': [],
    "dont": ["don’t"],
    "don't": ["don’t"],
    "“i dont know”": ["I don’t know"],
    "email": ["e-mail"],
    '"send anna"': ["Send Anna"],
    "well-known": ["wellknown"],
    '"me i"': [],
    "كيك": ["کیک"],
    "میخواهم": ["می\u200cخواهم"],
    "1984": ["۱۹۸۴"],
    "काम": ["काम"],
    "कीमा": [],
    "мои": [],
    "👍": ["👍🏽"],
    "❤": ["❤️"],
    "👎": [],
    "가방": [],
    "방에": [unicodedata.normalize("NFD", "방에")],
    "がっこう": [unicodedata.normalize("NFD", "がっこう")],
    "heron": ["heron"],
    "zebra": [],
    "x" * 50: ["x" * 50],
    "x" * 50 + " ": [],
    "* ' \\ % _ & | ! \0": [],
    "_c1": [],
}


def find(store, text, limit=10, cursor=None, **order):
    with store.snapshot() as connection:
        return Search(connection, "ann", Query(text)).page(limit, cursor, **order)


def every_hit(store, text, **order):
    page = find(store, text, 2, **order)
    found = page.items
    while page.next_cursor:
        page = find(store, text, 2, page.next_cursor, **order)
        found += page.items
    return [hit.content for hit in found]


def test_spellings_that_read_the_same_match_and_others_do_not(store):
    seed(store, TEXTS)
    found = {
        q: [text[slice(*Query(q).matches(text).best)] for text in every_hit(store, q)]
        for q in FINDS
    }
    assert found == FINDS


def test_the_exact_phrase_comes_first_in_either_order_and_quotes_demand_it(store):
    texts = ["old man 1", "man old 2", "old, man 3", "old mansion 4", "old man 5", "old 6"]
    seed(store, texts)

    def numbers(text, **order):
        return [int(hit[-1]) for hit in every_hit(store, text, **order)]

    assert numbers("old man") == [5, 3, 1, 4, 2]
    assert numbers("old man", oldest_first=True) == [1, 3, 5, 2, 4]
    assert numbers('"old man"') == [5, 3, 1]
    assert numbers('3 "old man"') == [3]


def test_hits_and_their_count_are_scoped(store, monkeypatch):
    mine, other = seed(store, [f"word {n}" for n in range(5)]), seed(store, ["word other"])
    seed(store, ["word secret"], owner="bob")
    assert [hit.session_id for hit in find(store, "word").items] == [other] + [mine] * 5
    with store.reading("ann", other) as conversation:
        here = Search(conversation.connection, "ann", Query("word"), conversation)
        everywhere = Search(conversation.connection, "ann", Query("word"))
        assert [hit.content for hit in here.page(9).items] == ["word other"]
        assert (here.count, everywhere.count) == ((1, True), (6, True))
        monkeypatch.setattr(hits, "MAX_COUNT", 5)
        assert Search(conversation.connection, "ann", Query("word")).count == (5, False)


def test_a_cursor_names_only_the_last_hit_and_serves_one_order(store):
    seed(store, ["word"] * 3)
    page = find(store, "word", 1)
    assert page.next_cursor == f"newest_0_{page.items[0].id}"
    with pytest.raises(ChatError, match="another"):
        find(store, "word", 1, page.next_cursor, oldest_first=True)


def test_a_page_of_long_hits_is_shorter_and_loses_none(store, monkeypatch):
    monkeypatch.setattr(hits, "PAGE_CHARACTERS", 3)
    seed(store, ["word 1", "word 2", "word 3"])
    assert len(find(store, "word").items) == 1
    assert every_hit(store, "word") == ["word 3", "word 2", "word 1"]


def test_search_follows_cuts_and_restores(store):
    session = seed(store, ["needle"])
    with store.writing("ann", session) as conversation:
        cut = cuts.truncate(conversation, conversation.tail().id)
    assert find(store, "needle").items == []
    with store.writing("ann", session) as conversation:
        cuts.restore(conversation, cut)
    assert len(find(store, "needle").items) == 1


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("ab '-.*1北京👍é")), st.data())
def test_every_run_of_indexed_words_is_highlighted(text, data):
    indexed = words.of_message(text)
    start = data.draw(st.integers(0, len(indexed)))
    run = indexed[start : start + 2]
    query = Query(f'"{" ".join(run)}"'.replace("北 京", "北京"))
    if query.parts and query.parts[0].spellings[0] == run:
        first, last = query.matches(text).best
        assert first < last


def test_a_rare_word_is_the_best_match_among_common_ones():
    text = "lantern and " * 2000 + "\nquokka by a lantern"
    matches = Query("lantern quokka").matches(text)
    assert text[slice(*matches.best)] == "quokka"
    assert matches.best in matches.spans
