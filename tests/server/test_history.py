"""The routes that read, as a program that knows only the contract uses them."""

from datetime import datetime, timedelta

import pytest


def numbers(page):
    return [int(item["content"][1:]) for item in page["items"]]


def test_the_latest_page_has_the_documented_shape(api, seed):
    session = seed(25)
    page = api.read("/history", session_id=session)
    assert numbers(page) == list(range(16, 26))
    assert (page["session_id"], page["newer_cursor"], page["at_live_edge"]) == (session, None, True)
    assert page["next_cursor"] == page["older_cursor"] == page["items"][0]["cursor"]
    item = page["items"][-1]
    assert (item["role"], item["status"]) == ("user", "complete")
    assert item["html"].startswith("<p")
    assert datetime.fromisoformat(item["created_at"]).utcoffset() == timedelta(0)


def test_cursors_are_null_exactly_at_the_ends(api, seed):
    session = seed(4)
    for n, item in enumerate(api.items(session), 1):
        before = api.read("/history", session_id=session, limit=2, before=item["cursor"])
        after = api.read("/history", session_id=session, limit=2, after=item["cursor"])
        around = api.read("/history", session_id=session, limit=1, around=item["id"])
        assert numbers(before) == list(range(max(1, n - 2), n))
        assert numbers(after) == list(range(n + 1, min(4, n + 2) + 1))
        assert numbers(around) == [n]
        pages = before, after, around
        assert [p["older_cursor"] is None for p in pages] == [n <= 3, False, n == 1]
        assert [p["newer_cursor"] is None for p in pages] == [False, n >= 2, n == 4]
        assert [p["at_live_edge"] for p in pages] == [False, n >= 2, n == 4]


@pytest.mark.parametrize("path", ["/history", "/history/turns"])
def test_an_empty_conversation_is_at_the_live_edge(api, session, path):
    page = api.read(path, session_id=session)
    assert (page["items"], page["older_cursor"], page["at_live_edge"]) == ([], None, True)


def test_turns_page_back_through_the_questions(api, seed):
    session = seed(30)
    latest = api.read("/history/turns", session_id=session)
    rest = api.read("/history/turns", session_id=session, before=latest["next_cursor"])
    turns = rest["items"] + latest["items"]
    assert [(t["number"], t["preview"]) for t in turns] == [
        (n + 1, f"m{2 * n + 1}") for n in range(15)
    ]
    assert [turn["id"] for turn in turns] == [item["id"] for item in api.items(session)[::2]]
    assert (len(latest["items"]), rest["older_cursor"]) == (12, None)


def test_a_bad_request_is_a_4xx_that_names_its_cause(api, seed):
    session, other = seed(3), api.items(seed(3))[0]
    own = api.items(session)[0]
    for query, status, cause in [
        ({"session_id": "nope\0"}, 404, "no such conversation"),
        ({"around": "nope\0"}, 404, "no such message"),
        ({"around": other["id"]}, 404, "no such message"),
        ({"before": "%%%"}, 400, "malformed"),
        ({"after": ""}, 400, "malformed"),
        ({"before": own["cursor"] + "f" * 14}, 400, "no message"),
        ({"before": other["cursor"]}, 400, "another conversation"),
        ({"before": own["cursor"], "after": own["cursor"]}, 400, "only one"),
        ({"after": own["cursor"], "around": own["id"]}, 400, "only one"),
        ({"limit": 0}, 422, "limit"),
        ({"limit": 201}, 422, "limit"),
        ({"limit": "ten"}, 422, "limit"),
    ]:
        response = api.get("/history", params={"session_id": session, **query})
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), query
    assert api.get("/history").json() == {"detail": "session_id: Field required"}
    for path in ("/sessions", "/search", "/history/turns"):
        query = {"session_id": session, "q": "m1", "before": other["cursor"]}
        assert api.get(path, params=query).status_code == 400


def test_sessions_are_created_renamed_paged_and_deleted(api):
    first, second = api.post("/sessions", json={"title": "One"}).json(), api.new()
    third = api.post("/sessions", json={}).json()["id"]
    api.say(second, "\nWhat is  a tide?\nAnd why?")
    assert api.patch(f"/sessions/{third}", json={"title": "雪"}).json()["title"] == "雪"
    for title, status in [(" ", 400), ("x" * 201, 422)]:
        assert api.patch(f"/sessions/{third}", json={"title": title}).status_code == status
    page = api.read("/sessions", limit=2)
    rest = api.read("/sessions", limit=2, before=page["next_cursor"])
    assert [item["title"] for item in page["items"]] == ["What is a tide?", "雪"]
    assert (rest["items"], rest["next_cursor"]) == ([first], None)
    assert api.read("/sessions", after=rest["previous_cursor"])["items"] == page["items"]
    assert [api.delete(f"/sessions/{third}").status_code for _ in range(2)] == [204, 404]
    assert api.get("/history", params={"session_id": third}).status_code == 404


def test_search_finds_hits_that_open_through_around(api, session):
    other = api.new()
    deep = api.say(session, "filler " * 5000 + "Crème 北京大学", role="assistant")
    api.say(other, "creme", role="assistant")
    page = api.read("/search", q="CREME", limit=1)
    rest = api.read("/search", q="CREME", limit=1, before=page["next_cursor"])
    assert [hit["session_id"] for hit in page["items"] + rest["items"]] == [other, session]
    [hit] = api.read("/search", q='"北京', session_id=session)["items"]
    assert hit["preview"][slice(*hit["match"])] == "北京"
    assert api.read("/history", session_id=session, around=hit["id"])["items"] == [deep]
    opened = api.get(f"{api.address}/c/{session}", params={"m": hit["id"], "q": "北京"})
    assert "<mark>北京</mark>大学" in opened.text
    assert api.read("/search", q="")["items"] == []
    assert api.get("/search", params={"q": "x" * 501}).status_code == 422
