"""The elements that replies and questions share: links, images and the frame of a code block."""

import re
from html import escape
from urllib.parse import quote

from steadychat.render.dialect.inline import ADDRESS, LINKABLE, OWN_PATH, trimmed
from steadychat.render.tree import Element, Node, Opaque

_EMAIL = (
    r"(?<![a-zA-Z0-9._+:/-])[a-zA-Z0-9._+-]{1,64}+@[a-zA-Z0-9-]++(?:\.[a-zA-Z][a-zA-Z0-9-]++)++"
)
BARE_ADDRESS = f"{ADDRESS.pattern}|{_EMAIL}"
"""A verbose pattern."""

_FETCHABLE = re.compile(rf"https?://(?:[^/?#]*@)?(?P<host>[^/?#]+)|{OWN_PATH}", re.I)
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp|avif|bmp)[;,]", re.I)
# The page holds the buttons' words, in its own language, in hidden elements with these ids.
_COPY = Opaque(
    '<button type="button" data-action="copy-code" aria-labelledby="copy-code-label"></button>'
)
_SHOW = 'type="button" data-action="show-image" aria-describedby="show-image-label"'


def attribute(name: str, value: str) -> str:
    return value and f' {name}="{escape(value)}"'


def link(address: str, children: list[Node], title: str = "") -> Element:
    attributes = attribute("href", _encoded(address)) + attribute("title", title)
    return Element("a", attributes + ' target="_blank" rel="noopener noreferrer"', children)


def bare_address(text: str) -> list[Node]:
    """A match of `BARE_ADDRESS` as a link, and the punctuation after it."""
    address = trimmed(text)
    is_web = address.startswith(("http://", "https://"))
    scheme = "" if is_web else "http://" if address.startswith("www.") else "mailto:"
    return [link(scheme + address, [address]), text[len(address) :]]


def image(address: str, alt: str, in_link: bool = False) -> Node:
    if _EMBEDDED.match(address):
        return Opaque(f'<img src="{escape(address)}" alt="{escape(alt)}">', alt)
    fetchable = LINKABLE.match(address) and _FETCHABLE.match(_encoded(address))
    if not fetchable or in_link:  # A button cannot be inside a link.
        return alt or address[:200]
    # The host is always named, since showing the image tells it the whole address.
    place = fetchable["host"] or address
    label = escape(f"{alt} ({place})" if alt else place)
    return Opaque(
        f'<span class="image"><button {_SHOW} data-src="{escape(_encoded(address))}" '
        f'data-alt="{escape(alt)}">{label}</button></span>',
        alt,
    )


def code_block(language: str, tokens: list[Node]) -> Element:
    pre = Element("pre", ' tabindex="0"', [Element("code", "", tokens)])
    return Element("div", f' class="code" data-language="{escape(language[:40])}"', [_COPY, pre])


def _encoded(address: str) -> str:
    """Browsers drop tabs and read a backslash as a slash, which could change the host."""
    return quote(address, safe="!#$%&'()*+,/:;=?@[]")
