"""Grok: a list of responses, each in a wrapper, which newer exports link into a tree."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from steadychat.events import Reasoning, Source
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields, decoded, parse
from steadychat.transfer.formats import tags
from steadychat.transfer.formats.chat import ExportedChat, branch, conversation, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Item,
    Omitted,
    Result,
)

PARENT = "parent_response_id"
CODE_OR_CARD = re.compile(
    markup.CODE + r"|<(?P<tag>grok:render|grok-card|xai:tool_usage_card)\b(?P<attributes>[^<>]*+)>"
    r".*?(?:</(?P=tag)>|\Z)",
    re.DOTALL | re.MULTILINE,
)
CARD_FIELD = re.compile(
    r"<xai:(tool_usage_card_id|tool_name|tool_args)>\s*+(?:<!\[CDATA\[)?(.*?)(?:(?:\]\]>\s*+)?</xai:\1>|\Z)",
    re.DOTALL,
)


class _Responses(Mapping[str, object]):
    """The responses by id, out of their wrappers. A long list stays on disk."""

    def __init__(self, record: Fields) -> None:
        self._wrappers = record.by_name(
            "responses", lambda item: _unwrapped(item).text("_id", "response_id")
        )

    def __getitem__(self, name: str) -> object:
        return _unwrapped(Fields(self._wrappers[name])).raw

    def __iter__(self) -> Iterator[str]:
        return iter(self._wrappers)

    def __len__(self) -> int:
        return len(self._wrappers)


def read(record: Fields) -> ExportedChat:
    about, responses = record.child("conversation"), _Responses(record)
    nodes: Iterator[Fields | Omitted] = map(Fields, responses.values())
    if any(Fields(node).text(PARENT) in responses for node in responses.values()):
        nodes = branch(responses, PARENT, about.text("leaf_response_id"), _time)
    return ExportedChat(
        conversation(nodes, _message),
        key=key("grok", about.text("id", "conversation_id")),
        title=about.text("title"),
        created_at=_time(about),
        updated_at=_time(about, "modify_time"),
    )


def _unwrapped(item: Fields) -> Fields:
    return item.child("response") if "response" in item else item


def _time(node: Fields, name: str = "create_time") -> datetime | None:
    """Plain, or in either of MongoDB's forms."""
    date = node.child(name)
    return node.time(name) or date.time("$date") or date.child("$date").time("$numberLong")


def _message(node: Fields) -> Item:
    sender = node.text("sender").lower()
    if not sender:
        return Omitted.ROLE
    files = [Attachment("file", str(name)) for name in node.array("file_attachments")]
    files += map(_generated, node.array("generated_image_urls"))
    if sender in ("human", "user"):
        return Entry("user", [node.text("message"), *files], _time(node))
    cards = (Fields(parse(str(card))) for card in node.array("card_attachments_json"))
    urls = {card.text("id"): card.text("url") for card in cards}

    def without_card(match: re.Match[str]) -> str:
        if not match["tag"]:
            return match[0]
        url = urls.get(markup.attributes(match["attributes"]).get("card_id", ""))
        return f" ({markup.link(url)})" if url else ""

    reply = tags.split(CODE_OR_CARD.sub(without_card, node.text("message")), "xaiArtifact")
    agents = [agent.text("thinking_trace") for agent in node.children("agent_thinking_traces")]
    thoughts = dict.fromkeys([node.text("thinking_trace"), *agents])
    parts: list[Content] = [Reasoning(CODE_OR_CARD.sub(without_card, each)) for each in thoughts]
    parts += [*_steps(node, *thoughts, node.text("message")), *reply, *files]
    pages = [*node.children("cited_web_search_results")] or node.children("web_search_results")
    parts += (Source(page.text("url"), page.text("title")) for page in pages)
    return Entry(
        "assistant", parts, _time(node), "stopped" if node.raw.get("partial") else "complete"
    )


def _generated(address: object) -> Attachment:
    """The folder in its address is its id."""
    return Attachment("image", str(address).rpartition("/")[0] or str(address))


def _steps(node: Fields, *texts: str) -> Iterator[Call | Result]:
    """A call is a card in the text of a thought or a step. Only its result is JSON."""
    tagged = [step.child("tagged_text") for step in node.children("steps")]
    calls = {}
    for text in (*texts, *(each.text(tag) for each in tagged for tag in each.raw)):
        for card in CODE_OR_CARD.finditer(text):
            if card["tag"] == "xai:tool_usage_card":
                named = Fields(dict(CARD_FIELD.findall(card[0])))
                given, call_id = decoded(named.text("tool_args")), named.text("tool_usage_card_id")
                calls[call_id or card[0]] = Call(named.text("tool_name"), given, call_id)
    yield from calls.values()
    for step in node.children("steps"):
        for found in step.children("tool_usage_results"):
            output = {name: found.value(name) for name in found.raw if name != "tool_usage_card_id"}
            yield Result(output, found.text("tool_usage_card_id"))
