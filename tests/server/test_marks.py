import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.render import to_html
from steadychat.server.marks import marked
from steadychat.store.search.query import Query
from tests.render.dom import FRAGMENTS, parse


@pytest.mark.parametrize(
    ("text", "query", "marks"),
    [
        ("Le CAFÉ, la Straße", "strasse cafe", ["CAFÉ", "Straße"]),
        ("我们在北京大学", "北京", ["北京"]),
        ("a **light**house here", "lighthouse", ["light", "house"]),
        ("light\n\nhouse", "lighthouse", []),
        ("[harbour](https://a.example/href)", "href", ["harbour"]),
        ("[harbour](https://a.example/x)", "href", []),
        ("R&D <amp> x", "amp", ["amp"]),
        ("```py\nlamp = 1 < 2\n```", "lamp", ["lamp"]),
        ("word " * 6000 + "needle", "needle", ["needle"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_matches_are_marked_in_the_text_and_never_in_the_markup(text, query, marks):
    assert [mark.text for mark in parse(marked(to_html(text), Query(query))).all("mark")] == marks


def test_the_rest_of_a_match_and_the_best_match_are_flagged():
    html = marked(to_html("a **lan**tern, a lantern, a quokka"), Query("quokka lantern "))
    marks = [(mark.text, sorted(dict(mark.attributes))) for mark in parse(html).all("mark")]
    assert marks == [
        ("lan", []),
        ("tern", ["data-continued"]),
        ("lantern", []),
        ("quokka", ["data-best"]),
    ]


@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join),
    st.sampled_from(["word", "two words", "x 7", "你", "a b"]),
)
def test_marking_changes_no_text_and_no_other_element(text, query):
    def outline(html):
        nodes = [n for n in parse(html).walk() if n.tag not in ("mark", "#text")]
        return [(node.tag, node.attributes, node.text) for node in nodes]

    html = to_html(text)
    assert outline(marked(html, Query(query))) == outline(html)
