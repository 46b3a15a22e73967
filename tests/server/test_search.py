from steadychat.server.previews import previewed
from steadychat.store.search.hits import Hit
from steadychat.store.search.query import Query


def preview(content, q, role="assistant"):
    hit = previewed(Hit("m", "s", "", role, 1, content), Query(q))
    start, end = hit.match
    return f"{hit.preview[:start]}[{hit.preview[start:end]}]{hit.preview[end:]}".strip()


def test_a_preview_is_text_and_always_has_its_highlight():
    assert preview("## The **old** [man](https://a.example)", "old man") == "The [old man]"
    assert "a.example/[harbour]" in preview("[here](https://a.example/harbour)", "harbour")
    deep = preview("Some *filler* here.\n\n" * 5000 + "The `key`.", "key")
    assert deep == "The [key]."
    assert preview("2 *x* 3", "x", role="user") == "2 *[x]* 3"


def test_search_counts_hits_and_matches_and_offers_the_oldest_first(api, session):
    for content in ["Mira came", "Mira, Mira!", "Mira left"]:
        api.post("/messages", json={"session_id": session, "role": "assistant", "content": content})
    found = api.read("/search", q="mira", session_id=session, order="oldest", limit=2)
    assert [(hit["preview"], hit["matches"]) for hit in found["items"]] == [
        ("Mira came", 1),
        ("Mira, Mira!", 2),
    ]
    assert (found["total"], found["total_is_exact"]) == (3, True)
    lean = api.read("/search", q="mira", session_id=session, view="page")
    assert (lean["count"], lean["markup"]["rows"].count("<mark>Mira</mark>")) == ("3 messages", 3)
