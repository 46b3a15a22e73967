"""Import and export over HTTP."""

import json

from steadychat.server import guard

TALK = [{"role": "user", "content": "Q 雪"}, {"role": "assistant", "content": "A"}]


def upload(api, content):
    response = api.post("/import", content=content).raise_for_status()
    return json.loads(response.text.splitlines()[-1])


def test_an_export_imports_back_whole_and_only_once(api):
    session = upload(api, json.dumps(TALK))["session_id"]
    api.done("/truncate", session, message_id=api.items(session)[1]["id"])
    api.say(session, "B", role="assistant")
    export = api.get(f"/sessions/{session}/export")
    assert export.headers["content-disposition"].startswith("attachment")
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


def test_an_upload_has_a_limit_of_its_own(api, monkeypatch):
    monkeypatch.setattr(guard, "MAX_JSON_BYTES", 10)
    monkeypatch.setattr(guard, "MAX_FILE_BYTES", 200)
    assert upload(api, json.dumps(TALK))["added"] == 2
    for body in (b" " * 201, iter([b" " * 201])):
        assert api.post("/import", content=body).status_code == 413
