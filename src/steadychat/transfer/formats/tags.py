"""The tags in which chat products put thoughts, artifacts, steps and pictures into a text."""

import html
import re
from collections.abc import Iterator

from steadychat.events import Reasoning
from steadychat.transfer import markup
from steadychat.transfer.fields import decoded
from steadychat.transfer.formats.entries import Attachment, Call, Content, Result

CODE_OR_TAG = re.compile(
    markup.CODE
    + r"""
    | <(?P<tag>antThinking|antArtifact|xaiArtifact
        |details(?=\s+type="(?:reasoning|tool_calls|code_interpreter)"))
      (?P<attributes>(?:\s++[\w-]++="[^"<]*+")*+)\s*+>(?P<body>.*?)(?:</(?P=tag)>|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
THINK = re.compile(r"\s*+<(think|thinking|reasoning|thought)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)
SUMMARY = re.compile(r"\A\s*+<summary>.*?</summary>", re.DOTALL)
EMBEDDED_IMAGE = re.compile(r"!\[([^\[\]\n]*+)\]\((data:image/[\w.+-]++;base64,[\w+/=]++)\)")


def split(reply: str, artifact_tag: str = "antArtifact") -> list[Content]:
    """A reply with no such tags comes back untouched."""
    contents: list[Content] = []
    if think := THINK.match(reply):
        contents.append(Reasoning(think[2].strip()))
        reply = reply[think.end() :]
    if "<ant" not in reply and "<details" not in reply and "<xai" not in reply:
        return [*contents, reply]
    start = 0
    for match in CODE_OR_TAG.finditer(reply):
        if match["tag"] in (artifact_tag, "antThinking", "details"):
            contents += [reply[start : match.start()].strip(), *_tagged(match)]
            start = match.end()
    return [*contents, reply[start:].strip() if start else reply]


def _tagged(match: re.Match[str]) -> Iterator[Content]:
    named = {name: html.unescape(v) for name, v in markup.attributes(match["attributes"]).items()}
    if match["tag"] == "antThinking":
        yield Reasoning(match["body"].strip())
    elif match["tag"] != "details":
        media_type = named.get("type") or named.get("contentType", "")
        language = named.get("language") or markup.LANGUAGES.get(media_type, "")
        yield markup.document(named.get("title", ""), match["body"], language)
    else:
        body = html.unescape(SUMMARY.sub("", match["body"]))
        if named.get("type") == "tool_calls":
            call_id = named.get("id", "")
            yield Call(named.get("name", ""), decoded(named.get("arguments", "")), call_id)
            yield Result(decoded(named.get("result") or body.strip()), call_id)
        else:
            yield Reasoning(re.sub(r"(?m)^> ?", "", body).strip())


def split_pictures(text: str) -> Iterator[Content]:
    """As files, since a few photos would pass the limit of a message."""
    start = 0
    for image in EMBEDDED_IMAGE.finditer(text):
        yield from (text[start : image.start()].strip(), Attachment(image[1] or "image", image[2]))
        start = image.end()
    yield text[start:].strip() if start else text


def with_notes_for_pictures(text: str) -> str:
    return EMBEDDED_IMAGE.sub(lambda image: markup.missing(image[1] or "image"), text)
