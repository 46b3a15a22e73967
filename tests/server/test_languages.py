"""The page, the API's causes and live frames in the reader's language."""

import json
import re

import pytest

from steadychat import ReplyError, Status
from steadychat.server.strings import STRINGS, Wording, Wordings, translation
from steadychat.testing import SteppedResponder
from tests.server.clients import Api

GERMAN = translation("de")
LOST = "The model server cannot be reached."


def reader(api, language):
    return Api(api.address, {"accept-language": language})


@pytest.mark.parametrize(
    ("accepted", "chosen"),
    [
        ("de-CH,de;q=0.9,en;q=0.8", "de"),
        ("en-GB, de", "en"),
        ("fr, ja;q=0.2, es;q=0.7", "es"),
        ("ZH-Hans-CN", "zh"),
        ("de;q=0", "en"),
        ("*", "en"),
        ("", "en"),
        (";q=x,,de;q=", "de"),
    ],
)
def test_the_browsers_best_language_is_chosen(accepted, chosen):
    assert Wordings(None, {}).choose(accepted) == chosen


@pytest.mark.parametrize(
    ("settings", "tag", "composer"),
    [
        ({}, 'lang="ar" dir="rtl"', translation("ar")["composer"]),
        ({"language": "de_AT"}, 'lang="de-AT" dir="ltr"', GERMAN["composer"]),
        ({"strings": {"language": "de"}}, 'lang="de" dir="ltr"', STRINGS["composer"]),
        ({"language": "de", "strings": {"composer": LOST}}, 'lang="de"', GERMAN[LOST]),
        ({"language": "he", "strings": {"composer": "הודעה"}}, 'lang="he" dir="rtl"', "הודעה"),
    ],
)
def test_the_first_html_is_in_the_teams_language_or_else_the_browsers(
    launch, settings, tag, composer
):
    chat, api = launch(iter, **settings)
    page = api.get(f"{api.address}/c/{chat.create().id}", headers={"accept-language": "ar"}).text
    assert tag in page
    assert f'placeholder="{composer}"' in page


def test_the_pages_python_gets_only_its_own_strings_in_only_its_language(launch):
    chat, api = launch(iter)
    with reader(api, "de") as german:
        page = german.get(f"{api.address}/c/{chat.create().id}").text
    folder = re.search(r'"python": "\.\.(.*?)"', page)[1]
    sent = json.loads(api.get(f"{api.address}{folder}boot.json").json()["steadychat/strings.json"])
    assert sent["unreachable"] == GERMAN["unreachable"]
    assert "import_help" not in sent


def test_causes_are_translated_whether_the_guard_or_a_route_refuses(launch):
    _, api = launch(iter, identify=lambda connection: connection.query_params.get("user"))
    with reader(api, "de") as german:
        assert german.get("/sessions").json() == {"detail": GERMAN["Sign in first."]}
        assert GERMAN["signed_out"] in german.get(f"{api.address}/").text
        missing = GERMAN["There is no such conversation."]
        assert german.get("/history?user=ann&session_id=x").json() == {"detail": missing}
        assert missing in german.get(f"{api.address}/c/x?user=ann").text
    assert api.get("/sessions").json() == {"detail": "Sign in first."}


def test_an_imports_reasons_are_translated(launch):
    _, api = launch(iter, language="de")
    lines = api.post("/import", json=[[{"role": "user", "content": "Q"}], {"messages": []}]).text
    [reason] = json.loads(lines.splitlines()[-1])["reasons"]
    assert reason.startswith(GERMAN["conversation {}:"].format(2))
    assert reason.partition(": ")[2] in GERMAN.values()


def test_each_reader_of_one_reply_gets_its_status_and_stored_reason_in_their_language(launch):
    _, api = launch(model := SteppedResponder())
    with reader(api, "de") as german:
        tabs = {LOST: api.tab(session := api.new()), GERMAN[LOST]: german.tab(session)}
        api.say(session)
        model.wait()
        model.send(Status(LOST))
        for said, tab in tabs.items():
            tab.until(lambda: tab.reply and tab.status == said)  # noqa: B023
        model.fail(ReplyError(LOST))
        for said, tab in tabs.items():
            assert said in tab.settles(2).bubbles[-1].text
        assert german.reply(session)["reason"] == LOST


def test_a_team_replaces_a_message_by_its_english(launch):
    _, api = launch(iter, identify=lambda _: None, strings={"Sign in first.": "Who are you?"})
    assert api.get("/sessions").json() == {"detail": "Who are you?"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("It broke. Try again.", "A"),
        ("It broke. Try again. Waited 3 of 1,000 s.", "A 1,000/3"),
        ("It broke. Try again. It said: No {way}. None.", "A B No {way}. None."),
        ("x.zip: it is empty", "x.zip: C"),
        ("A responder's own words. It broke.", "A responder's own words. It broke."),
        ("It said: " * 100_000, "It said: "),
    ],
    ids=lambda text: text[:20],
)
def test_messages_are_found_in_a_longer_text_and_the_rest_is_kept(text, said):
    messages = {
        "It broke. Try again.": "A",
        "Waited {} of {} s.": "{1}/{0}",
        "{} It said: {}": "{} B {}",
        "it is empty": "C",
    }
    assert Wording("en", messages).say(text).startswith(said)


def test_a_released_name_still_labels_its_control(launch):
    chat, api = launch(iter, strings={"export_json": "As data", "export_markdown": "As text"})
    page = api.get(f"{api.address}/c/{chat.create().id}").text
    assert ">As data</a>" in page
    assert ">As text</a>" in page
