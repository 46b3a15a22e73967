from hypothesis import given
from hypothesis import strategies as st

from steadychat.store import cuts, search, terms
from steadychat.store.matching import Query
from tests.store.helpers import seed

TEXTS = [
    "Le CAFÉ de la Straße, à Łódź",
    "我们在北京大学见面",
    "大学北京，京大",
    "call foo.bar() or NOT near: 100% END-A12",
    "filler " * 5000 + "Crème brûlée " + "filler " * 50,
    "END-A120 lanterns",
]
FINDS = {
    "cafe": ["CAFÉ"],
    "STRASSE lodz": ["Łódź"],
    "北京": ["北京", "北京"],
    "北京大学": ["北京大学"],
    "面": ["面"],
    'foo.bar("': ["foo.bar"],
    "or NOT near:": ["or NOT near"],
    "creme BRULEE": ["Crème brûlée"],
    "END-A12": ["END-A12"],
    "lant": ["lant"],
    "lant ": [],
    "* ' \\ % _ & | ! \0": [],
    "_c1": [],
}


def find(store, text, owner="ann", limit=10, before=None):
    with store.snapshot() as connection:
        return search.find(connection, owner, Query(text), limit, before)


def test_case_accents_and_punctuation_do_not_matter(store):
    seed(store, TEXTS)
    found = {q: [hit.preview[slice(*hit.match)] for hit in find(store, q).items] for q in FINDS}
    assert found == FINDS


def test_hits_are_paged_newest_first_and_scoped(store):
    mine, other = seed(store, [f"word {n}" for n in range(5)]), seed(store, ["word other"])
    seed(store, ["word secret"], owner="bob")
    first = find(store, "word", limit=4)
    rest = find(store, "word", limit=4, before=first.next_cursor)
    assert [hit.session_id for hit in first.items + rest.items] == [other] + [mine] * 5
    assert rest.next_cursor is None
    with store.reading("ann", other) as conversation:
        hits = search.find(
            conversation.connection, "ann", Query("word"), 9, within=conversation
        ).items
    assert [hit.preview for hit in hits] == ["word other"]


def test_search_follows_cuts_and_restores(store):
    session = seed(store, ["needle"])
    with store.writing("ann", session) as conversation:
        cut = cuts.truncate(conversation, conversation.tail().id)
    assert find(store, "needle").items == []
    with store.writing("ann", session) as conversation:
        cuts.restore(conversation, cut)
    assert len(find(store, "needle").items) == 1


@given(st.text(), st.data())
def test_every_word_of_a_text_is_indexed_and_located(text, data):
    words = terms.WORD.findall(terms.fold(text))
    if words and terms.fold(word := data.draw(st.sampled_from(words))) == word:
        query = Query(word + " ")
        assert set(query.terms) <= terms.distinct_terms(text)
        assert query.locate(text)


def test_a_rare_word_is_previewed_and_marked_first_among_common_ones():
    text, query = "lantern and " * 500 + "\nquokka by a lantern", Query("lantern quokka")
    assert text[slice(*query.locate(text))] == "quokka"
    assert [text[slice(*span)] for span in query.highlights(text)] == ["quokka", "lantern"]
