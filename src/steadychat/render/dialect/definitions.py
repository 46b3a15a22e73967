"""Link definitions and named footnotes: all in a message that acts at a distance."""

import re

# CommonMark would also take the dialogue "[Ann]: Hello" for a definition, and hide it.
LINK_DEFINITION = re.compile(
    r"""^\ {0,3} \[ ([^\[\]\n^]{1,100}) \]:\ + <? (?:https?://|data:image/|/(?=\w+[/.]))\S{1,2000}
        (?:\ +["'(].{0,300})? \ *$""",
    re.M | re.X,
)
_DEFINITION = re.compile(
    rf"{LINK_DEFINITION.pattern} | ^\ {{0,3}} \[ (\^(?!\d+\])[\w-]{{1,40}}) \]:", re.M | re.X
)
_LABEL = re.compile(r"\[([^\[\]]{1,100})\]")


class Definitions:
    def __init__(self, text: str = "") -> None:
        matches = _DEFINITION.finditer(text) if "]:" in text else ()
        self.lines: dict[str, str] = {}
        for match in matches:
            self.lines.setdefault(_key(match[1] or match[2]), match[0])

    def __contains__(self, label: str) -> bool:
        return _key(label) in self.lines

    def links_for(self, text: str) -> str:
        """Markdown that defines the links that `text` uses, and shows nothing."""
        if not self.lines:
            return ""
        keys = dict.fromkeys(map(_key, _LABEL.findall(text)))
        return "".join(f"{self.lines[k]}\n\n" for k in keys if k in self.lines and k[:1] != "^")


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
