"""Turns the markup that chat products leave in a message into Markdown and reasoning."""

import html
import re
from urllib.parse import quote

from steadychat.fences import missing_closer
from steadychat.model import shorten

# Code is matched too, and put back unchanged, so that a reply can talk about these tags.
CODE = r"^[ ]*+(?P<fence>`{3,}+)[^`\n]*+\n.*?(?:^[ ]*+(?P=fence)|\Z)|`[^`\n]*+`"
CODE_OR_TAG = re.compile(
    CODE
    + r"""
    | <(?P<tag>antThinking|antArtifact|xaiArtifact
        |details(?=\s+type="(?:reasoning|tool_calls|code_interpreter)"))
      (?P<attributes>(?:\s++[\w-]++="[^"<]*+")*+)\s*+>(?P<body>.*?)(?:</(?P=tag)>|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
THINK = re.compile(r"\s*+<(think|thinking|reasoning|thought)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)
SUMMARY = re.compile(r"\A\s*+<summary>.*?</summary>", re.DOTALL)
EMBEDDED_IMAGE = re.compile(r"!\[([^\[\]\n]*+)\]\(data:image/[\w.+-]++;base64,[\w+/=]++\)")
LANGUAGES = {
    "text/html": "html",
    "text/markdown": "markdown",
    "image/svg+xml": "svg",
    "application/vnd.ant.react": "jsx",
    "application/vnd.ant.mermaid": "mermaid",
}


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text and not text.isspace())


def fenced(body: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", body)), default=0) + 1)
    label = re.sub(r"[^\w+#-]", "", language)
    return "\n".join([fence + label, body.strip("\n"), fence])


def with_fences_closed(text: str) -> str:
    """A reply that was cut off inside a code block would swallow whatever is written after it."""
    return f"{text}\n{closer}" if (closer := missing_closer(text)) else text


def bold(title: str) -> str:
    return f"**{plain(title)}**" if title.strip() else ""


def link(url: str, title: str = "") -> str:
    address = quote(url, safe="%/:?#@!$&'()*+,;=[]", errors="replace")
    return f"[{plain(title)}](<{address}>)" if title.strip() else f"<{address}>"


def document(title: str, body: str, language: str = "") -> str:
    """An artifact, a canvas or an attached file, in full."""
    return paragraphs(bold(title), fenced(body, language)) if body.strip() else ""


def missing(name: str) -> str:
    """Marks the place of a picture or file whose bytes are not imported."""
    return f"*(Not imported: {plain(name)})*"


def plain(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<$]", r"\\\g<0>", shorten(name, 200))


def without_images(text: str) -> tuple[str, int]:
    """The text with a note for each embedded picture, and how many there were."""
    return EMBEDDED_IMAGE.subn(lambda image: missing(image[1] or "image"), text)


def attributes(markup: str) -> dict[str, str]:
    return dict(re.findall(r'(?<![\w-])([\w-]++)="([^"]*+)"', markup))


def split_reasoning(reply: str, artifact_tag: str = "antArtifact") -> tuple[str, str]:
    """A reply's text and its reasoning. One with no such markup comes back untouched."""
    thoughts = []
    if think := THINK.match(reply):
        thoughts.append(think[2].strip())
        reply = reply[think.end() :]
    if "<ant" not in reply and "<details" not in reply and "<xai" not in reply:
        return reply, paragraphs(*thoughts)
    pieces, start = [], 0
    for match in CODE_OR_TAG.finditer(reply):
        if match["tag"] not in (artifact_tag, "antThinking", "details"):
            continue
        pieces.append(reply[start : match.start()].strip())
        start = match.end()
        named = attributes(match["attributes"])
        if match["tag"] == artifact_tag:
            media_type = named.get("type") or named.get("contentType", "")
            language = named.get("language") or LANGUAGES.get(media_type, "")
            pieces.append(document(html.unescape(named.get("title", "")), match["body"], language))
        elif match["tag"] == "antThinking":
            thoughts.append(match["body"].strip())
        elif named.get("type") != "tool_calls":
            quoted = html.unescape(SUMMARY.sub("", match["body"]))
            thoughts.append(re.sub(r"(?m)^> ?", "", quoted).strip())
    text = paragraphs(*pieces, reply[start:].strip()) if start else reply
    return text, paragraphs(*thoughts)


def from_html(page: str) -> str:
    """A reply as ShareGPT scraped it, where a code block also holds its label and copy button."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(page, "html.parser")
    for block in soup.find_all("pre"):
        if code := block.code:
            language = re.search(r"language-([\w+#-]+)", str(code.get("class")))
            block["lang"], block.string = language[1] if language else "", code.get_text()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", code_language_callback=lambda block: block.get("lang")
    )
    return converter.convert_soup(soup).strip()
