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
    assert (lean["total"], lean["markup"]["rows"].count("<mark>Mira</mark>")) == (3, 3)
