from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from steadychat.server import appearance, days
from steadychat.server.locale import Locale
from tests.server.clients import Api


def post(api, session, content):
    body = {"session_id": session, "role": "assistant", "content": content}
    return api.post("/messages", json=body).json()["id"]


def test_the_outline_is_paged_like_the_history_and_is_its_owners_alone(api, session, site):
    first, second = post(api, session, "# *One*\n\n## Two"), post(api, session, "Three\n===\nx")
    latest = api.read("/outline", session_id=session, limit=2)
    older = api.read("/outline", session_id=session, before=latest["next_cursor"])
    assert [
        (item["title"], item["level"], item["message_id"], item["words"])
        for item in older["items"] + latest["items"]
    ] == [("One", 1, first, 2), ("Two", 2, first, 1), ("Three", 1, second, 2)]
    assert older["next_cursor"] is None
    for query, status in [
        ({"before": "nonsense"}, 400),
        ({"around": "gone-3"}, 404),
        ({"around": first, "after": latest["next_cursor"]}, 400),
        ({"after": f"{session}_{'f' * 15}_{first}"}, 200),
    ]:
        assert api.get("/outline", params={"session_id": session, **query}).status_code == status
    with Api(site.address, {"x-user": "another"}) as other:
        for path in ("/outline", "/search/marked"):
            asked = {"session_id": session, "q": "one", "message_id": first}
            assert other.get(path, params=asked).status_code == 404


def test_the_next_hit_follows_the_conversation_and_starts_over(api, session):
    ids = [post(api, session, text) for text in ("door, red", "no", "red door", "red", "red door")]
    api.post("/truncate", json={"session_id": session, "message_id": ids[4]})

    def step(start, step):
        query = {"session_id": session, "q": "red door", "message_id": ids[start], "step": step}
        return ids.index(api.read("/search/marked", **query)["id"])

    assert [step(0, 1), step(2, 1), step(1, -1), step(0, -1)] == [2, 0, 0, 2]


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        (Locale("de", "Europe/Berlin"), ("Mittwoch, 5. März 2025", "00:30", True)),
        (Locale("zh-CN", "Asia/Shanghai"), ("2025年3月5日星期三", "07:30", False)),
        (Locale("x-own", "UTC"), ("Tuesday, March 4, 2025", "11:30\u202fPM UTC", False)),
    ],
)
def test_a_day_begins_in_the_readers_zone_and_language(locale, expected):
    previous, at = (datetime(2025, 3, 4, hour, 30, tzinfo=UTC) for hour in (22, 23))
    assert days.when(SimpleNamespace(created_at=at, previous_at=previous), locale)[1:] == expected


def test_a_date_at_the_calendars_end_still_shows():
    message = SimpleNamespace(created_at=datetime.max.replace(tzinfo=UTC), previous_at=None)
    assert "9999" in days.when(message, Locale("en", "Asia/Tokyo")).day


def test_an_import_from_the_year_1_does_not_stop_the_list(api):
    chat = {"updated_at": "0001-01-01T00:00:00Z", "messages": [{"role": "user", "content": "Old"}]}
    api.post("/import", json=chat).raise_for_status()
    zone = {"cookie": "steadychat_zone=America/Lima"}
    assert "Old" in api.get("/sessions", params={"view": "page"}, headers=zone).text


def test_only_known_choices_of_appearance_reach_the_page():
    assert appearance.read('size:huge/scheme:dark/onload:x/width:"/') == {"data-scheme": "dark"}
