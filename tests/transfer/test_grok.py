import json

import pytest

from tests.transfer.helpers import picture, zipped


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


def test_a_card_and_its_result_are_a_step_and_a_picture_is_in_its_folder(reader):
    card = (
        "<xai:tool_usage_card><xai:tool_usage_card_id>c</xai:tool_usage_card_id>"
        "<xai:tool_name>web_search</xai:tool_name>"
        '<xai:tool_args><![CDATA[{"query": "tides"}]]></xai:tool_args></xai:tool_usage_card>'
    )
    steps = [{"tool_usage_results": [{"tool_usage_card_id": "c", "found": 2}]}]
    drawn = ["users/u/generated/f-1/image.jpg"]
    reply = response(
        "a", None, "grok", "A", thinking_trace=card, steps=steps, generated_image_urls=drawn
    )
    data = zipped({"backend.json": export(reply), "assets//f-1/content": picture()})
    step, _, image = reader.read(data)[0].parts
    assert (step.name, step.input, step.output) == ("web_search", {"query": "tides"}, {"found": 2})
    assert image.width == 3
