"""Import and export over HTTP."""

import errno
import json
import tempfile
import threading
from urllib.parse import unquote

import pytest

from steadychat.server import guard
from steadychat.server.api.files import disposition
from steadychat.transfer import jobs
from steadychat.transfer.sources import Sources
from tests.server.clients import Api

TALK = [{"role": "user", "content": "Q 雪"}, {"role": "assistant", "content": "A"}]


def upload(api, content):
    response = api.post("/import", content=content).raise_for_status()
    return json.loads(response.text.splitlines()[-1])


def test_an_export_imports_back_whole_and_only_once(api):
    session = upload(api, json.dumps(TALK))["session_id"]
    api.done("/truncate", session, message_id=api.items(session)[1]["id"])
    api.say(session, "B", role="assistant")
    export = api.get(f"/sessions/{session}/export")
    assert export.headers["content-disposition"].endswith("''Q%20%E9%9B%AA.json")
    assert api.get(f"/sessions/{session}/export?format=markdown").text.startswith("# Q 雪")
    api.delete(f"/sessions/{session}")
    report = upload(api, export.content)
    assert (report["done"], report["progress"], report["added"]) == (True, 1, 3)
    last = api.items(report["session_id"])[-1]
    assert (last["content"], len(last["versions"])) == ("B", 2)
    assert upload(api, export.content)["added"] == 0


def test_a_broken_file_is_a_400_that_stores_nothing(api):
    for content in (b"", b"[{", b"\xff\0\x01", b"PK\x03\x04", b"[" * 100_000):
        response = api.post("/import", content=content)
        assert (response.status_code, list(response.json())) == (400, ["detail"]), content[:9]
    assert api.read("/sessions")["items"] == []


def test_a_fault_after_the_first_conversation_is_in_the_last_line(api):
    lines = [
        json.dumps({"messages": messages}) for messages in (TALK, [{"role": "user", "content": ""}])
    ]
    report = upload(api, "\n".join([*lines, '{"messages": [']))
    assert (report["conversations"], report["done"]) == (1, True)
    assert "no text" in report["reasons"][0]
    assert "cannot be read" in report["error"]


def test_skipped_counts_what_was_left_out_and_totals_are_always_listed(api):
    blank = [{"messages": [{"role": "system", "content": "S"}]}] * 30
    report = upload(api, json.dumps([*blank, {"messages": TALK}]))
    assert report["skipped"] == 60
    assert [line[:11] for line in report["reasons"][-2:]] == ["30 messages", "10 more con"]


def before_each_conversation(monkeypatch, act):
    prepare = Sources.prepare

    def prepared(self, chat, scratch):
        act(chat.title)
        return prepare(self, chat, scratch)

    monkeypatch.setattr(Sources, "prepare", prepared)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    return json.dumps([{"title": title, "messages": TALK} for title in "abc"])


def test_an_import_outlasts_its_client_and_only_its_user_can_watch(site, api, monkeypatch):
    left = threading.Event()
    data = before_each_conversation(monkeypatch, lambda title: title == "a" or left.wait(10))
    with api.stream("POST", "/import?name=mine.json", content=data) as response:
        assert json.loads(next(response.iter_lines()))["conversations"] == 1
    left.set()
    last = json.loads(api.get("/import").text.splitlines()[-1])
    assert (last["name"], last["conversations"], last["done"]) == ("mine.json", 3, True)
    assert len(api.read("/sessions")["items"]) == 3
    with Api(site.address, {"x-user": "someone else"}) as other:
        assert other.get("/import").status_code == 404


def test_a_disk_that_fills_is_named_in_the_last_line(api, monkeypatch):
    def fill(title):
        if title == "b":
            raise OSError(errno.ENOSPC, "No space left on device")

    report = upload(api, before_each_conversation(monkeypatch, fill))
    assert (report["conversations"], report["done"]) == (1, True)
    assert "disk is full" in report["error"]


def test_an_upload_to_a_full_disk_is_told_so(api, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open("/dev/full", "wb"))  # noqa: SIM115
    response = api.post("/import", content=json.dumps(TALK))
    assert response.status_code in (503, 507)
    assert "disk is full" in response.json()["detail"]


@pytest.mark.parametrize(
    ("title", "plain", "full"),
    [
        ("Café à deux", "Cafe a deux", "Café à deux"),
        ('../a"\r\nb: c\\100%;', "a b c 100", "a b c 100%;"),
        ("雪" * 200, "conversation", "雪" * 66),
        ("a\u202egpj.exe", "a gpj.exe", "a gpj.exe"),
        ("nul", "_nul", "_nul"),
        ("", "conversation", "conversation"),
    ],
)
def test_a_download_is_safely_named_after_its_title(title, plain, full):
    expected = f"attachment; filename=\"{plain}.md\"; filename*=UTF-8''{full}.md"
    named = disposition(f"{title}.md", unnamed="conversation")
    assert named.isascii()
    assert unquote(named) == expected


def test_an_upload_has_a_limit_of_its_own(api, monkeypatch):
    monkeypatch.setattr(guard, "MAX_JSON_BYTES", 10)
    monkeypatch.setitem(guard.BODY_LIMITS, "/api/v1/chat/import", 200)
    assert upload(api, json.dumps(TALK))["added"] == 2
    for body in (b" " * 201, iter([b" " * 201])):
        assert api.post("/import", content=body).status_code == 413


def test_the_printable_page_is_its_owners_and_can_run_nothing(api, site):
    reply = {"role": "assistant", "content": "# <script>1</script>\n\n![x](https://example.org/x)"}
    session = upload(api, json.dumps([TALK[0], reply]))["session_id"]
    address = f"{site.address}/manuscript/{session}"
    page = api.get(address)
    assert "&lt;script&gt;" in page.text
    assert not any(text in page.text for text in ("<script", "<img", "雪"))
    assert page.headers["content-security-policy"].startswith("default-src 'none'; style-src 'sha")
    assert api.get(address + "?first=2&last=1").status_code == 400
    assert api.get(address, headers={"x-user": "other"}).status_code == 404


def test_an_imported_call_cannot_be_approved(api):
    step = {"type": "tool", "id": "c", "name": "pay", "state": "needs_approval"}
    reply = {"number": 1, "role": "assistant", "status": "complete", "parts": [step]}
    session = upload(api, json.dumps({"format": "steadychat", "messages": [reply]}))["session_id"]
    answer = {"session_id": session, "call_id": "c", "approved": True}
    assert api.post("/approvals", json=answer).status_code in (404, 409)
    assert api.items(session)[0]["parts"][0]["state"] == "denied"
