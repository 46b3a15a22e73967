"""Writes Markdown in which other people's titles and text stay text."""

import re
from urllib.parse import quote

from steadychat.fences import missing_closer
from steadychat.model import shorten

# Code is matched too, and put back unchanged, so that a reply can talk about these tags.
CODE = r"^[ ]*+(?P<fence>`{3,}+)[^`\n]*+\n.*?(?:^[ ]*+(?P=fence)|\Z)|`[^`\n]*+`"
MISSING = re.compile(r"\*\(Not imported: .*\)\*")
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


def without_missing(text: str) -> str:
    if "*(Not imported: " not in text:
        return text
    return "\n\n".join(each for each in text.split("\n\n") if not MISSING.fullmatch(each))


def plain(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<$]", r"\\\g<0>", shorten(name, 200))


def attributes(markup: str) -> dict[str, str]:
    return dict(re.findall(r'(?<![\w-])([\w-]++)="([^"]*+)"', markup))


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
