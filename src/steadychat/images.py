"""Images that a message carries in its own text, as `data:` addresses."""

import re

_DATA = r"data:image/[\w.+-]{1,40}+(?:;[\w=-]{1,40}+){0,4}+,"
_IMAGE = re.compile(
    rf"""!\[ (?P<alt> (?: [^\[\]] | \[[^\[\]]*+\] )*+ ) \]
         \( \s*+ <? {_DATA} (?: [^()] | \([^()]*+\) )*+ (?: \) | \Z )
       | {_DATA} [\w+/=%-]*+""",
    re.X | re.A,
)


def without_image_data(text: str) -> str:
    """The text with each `data:` image replaced by its alt text.

    An image's address that stands elsewhere (in a link definition, in HTML, bare) is left out.
    """
    return _IMAGE.sub(lambda image: image["alt"] or "", text) if "data:image/" in text else text
