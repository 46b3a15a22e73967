import http.client
from contextlib import closing

import pytest

from steadychat import OpenAIResponder
from steadychat.core.uploads import MAX_BYTES
from tests.documents.samples import pdf, picture
from tests.replies.mock_model import MockModel
from tests.server.clients import PREFIX

BOB = {"x-user": "bob"}
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def names_files(turn):
    yield repr([(file.name, file.media_type, file.data) for file in turn.files])


@pytest.fixture
def api(launch):
    return launch(names_files, uploads=True, identify=lambda c: c.headers.get("x-user", "ann"))[1]


def upload(api, session, name="a.txt", data=b"Hi", **options):
    return api.post("/files", params={"session_id": session, "name": name}, content=data, **options)


def test_uploads_are_off_unless_asked_for(launch):
    _, api = launch(names_files)
    refused = upload(api, api.new())
    assert (refused.status_code, "uploads=True" in refused.text) == (403, True)


def test_a_file_is_its_owners_alone_and_goes_with_its_conversation(api, session):
    file_id = upload(api, session).json()["id"]
    path, mine = f"/files/{file_id}", api.get(f"/files/{file_id}")
    cached = {"if-none-match": mine.headers["etag"]}
    theirs = api.post("/sessions", headers=BOB).json()["id"]
    question = {"session_id": theirs, "content": "Q", "files": [file_id]}
    refused = [
        upload(api, session, headers=BOB),
        api.get(path, headers=BOB | cached),
        api.delete(path, headers=BOB),
        api.post("/messages", json=question, headers=BOB),
    ]
    assert [each.status_code for each in refused] == [404] * 4
    assert (mine.content, api.get(path, headers=cached).status_code) == (b"Hi", 304)
    api.delete(f"/sessions/{session}")
    assert api.get(path, headers=cached).status_code == 404


@pytest.mark.parametrize(
    ("name", "data", "media_type", "disposition"),
    [
        ("a.html", b"<script>alert(1)</script>", "application/octet-stream", "attachment"),
        ("a.js", b"alert(1)", "application/octet-stream", "attachment"),
        ("a.png", b"<script>alert(1)</script>", "application/octet-stream", "attachment"),
        ("a.svg", SVG, "image/svg+xml", "attachment"),
        ("a.html", picture(), "image/png", "inline"),
    ],
    ids=["HTML", "script", "false image", "SVG", "image"],
)
def test_no_file_is_served_as_something_that_runs(
    api, session, name, data, media_type, disposition
):
    got = api.get("/files/" + upload(api, session, name, data).json()["id"])
    assert (got.content, got.headers["content-type"]) == (data, media_type)
    assert got.headers["content-disposition"].startswith(disposition)
    assert got.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert got.headers["x-content-type-options"] == "nosniff"


def test_a_name_stays_a_name_in_the_header(api, session):
    got = api.get("/files/" + upload(api, session, '../é"\r\nx: 1\u202e.txt').json()["id"])
    expected = "attachment; filename=\"e x 1.txt\"; filename*=UTF-8''%C3%A9%20x%201.txt"
    assert got.headers["content-disposition"] == expected


def test_a_file_past_the_limit_is_refused_before_its_body(api, session):
    with closing(http.client.HTTPConnection(api.address.removeprefix("http://"))) as connection:
        path = f"{PREFIX}/files?session_id={session}&name=a"
        connection.request("POST", path, headers={"content-length": str(MAX_BYTES + 1)})
        answer = connection.getresponse()
        assert (answer.status, b"500,000,000" in answer.read()) == (413, True)


def test_a_sent_file_cannot_be_removed_and_stays_with_its_question_when_resent(api, session):
    sent, unsent = (upload(api, session).json()["id"] for _ in range(2))
    question = api.say(session, "", files=[sent])
    first = api.reply(session)["content"]
    for file_id in (sent, unsent):
        assert api.delete(f"/files/{file_id}").status_code == 204
    assert [api.head(f"/files/{each}").status_code for each in (sent, unsent)] == [200, 404]
    api.say(session, "Reworded", replaces=question["id"])
    assert api.reply(session)["content"] == first == "[('a.txt', 'text/plain', b'Hi')]"


def test_a_model_gets_images_as_images_and_documents_as_text_and_says_what_it_cannot_take(launch):
    with MockModel() as mock:
        _, api = launch(OpenAIResponder("m", mock.url, api_key=""), uploads=True)
        session = api.new()

        def ask(files):
            ids = [upload(api, session, *file).json()["id"] for file in files.items()]
            api.say(session, "What is this?", files=ids)
            return api.reply(session)

        ask({"a.png": picture(), "b.pdf": pdf("Tide tables"), "c.csv": b"moon,full", "e.svg": SVG})
        [request] = mock.requests
        sent = str(request.body["messages"])
        assert all(
            words in sent for words in ("'data:image/png", "Tide tables", "moon,full", "<svg")
        )
        assert "cannot read d.zip. It takes images" in ask({"d.zip": bytes(100)})["reason"]
        assert "damaged" in ask({"cut.jpg": picture("JPEG", (3000, 900))[:2000]})["reason"]
        assert len(mock.requests) == 1
        assert ask({})["status"] == "complete"
