import json

import pytest


def response(name, parent, sender, message, second=0, **fields):
    time = {"$date": {"$numberLong": str(1_700_000_000_000 + second * 1000)}}
    own = {"_id": name, "parent_response_id": parent, "sender": sender, "message": message}
    return {"response": {**own, "create_time": time, **fields}}


def export(*responses, **about):
    chat = {"conversation": {"id": "one", "title": "Tides", **about}, "responses": responses}
    return {"conversations": [chat], "projects": []}


@pytest.mark.parametrize(("about", "text"), [({}, "new"), ({"leaf_response_id": "a"}, "old")])
def test_the_named_leaf_or_else_the_newest_is_taken(reader, about, text):
    replies = response("b", "q", "ASSISTANT", "new", 2), response("a", "q", "grok-3", "old", 1)
    stored = reader.read(export(response("q", None, "human", "Q"), *replies, **about))
    assert [(m.role, m.content) for m in stored] == [("user", "Q"), ("assistant", text)]
    assert stored[0].created_at.timestamp() == 1_700_000_000


def test_without_links_the_list_is_kept_and_markup_becomes_markdown(reader):
    marked = (
        'Calm.<grok:render card_id="1"><argument name="citation_id">0</argument></grok:render>\n'
        '<xaiArtifact title="a.html" contentType="text/html"><p></xaiArtifact>'
    )
    cards = [json.dumps({"id": "1", "url": "https://example.com"})]
    reply = response(
        "a", None, "assistant", marked, card_attachments_json=cards, thinking_trace="Hm"
    )
    stored = reader.read(export(response("q", None, "human", "Q"), reply))[1]
    assert stored.content == "Calm. (<https://example.com>)\n\n**a.html**\n\n```html\n<p>\n```"
    assert stored.reasoning == "Hm"
