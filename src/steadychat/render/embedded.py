"""Keeps the data of `data:` images out of the text that is cut and parsed, whatever its size."""

import re

from steadychat.render.dialect.masks import IMAGE_KEY

_START = re.compile(r"data:image/[\w.+-]{1,20}(?:;[\w=.-]{1,40})?;base64,")
_LONGEST_START = 80
_DATA_END = re.compile(r"[^A-Za-z0-9+/=%_-]")
_KEY = re.compile(rf"{IMAGE_KEY}(?:([0-9]{{1,9}}){IMAGE_KEY})?")


class EmbeddedImages:
    """Swaps each image's data for a short key, in text that may arrive in any chunks."""

    def __init__(self) -> None:
        self._data: dict[str, str] = {}
        self._arriving: list[str] | None = None
        self._recent = ""
        """Text already passed on, which may hold the first part of an address."""

    def feed(self, text: str) -> str:
        parts, done, searched = [], len(self._recent), 0
        text = self._recent + text
        while True:
            if self._arriving is not None:
                end = _DATA_END.search(text, done)
                searched = end.start() if end else len(text)
                self._arriving.append(text[done:searched])
                done = searched
                if end:
                    parts.append(self.finish())
            if not (start := _START.search(text, searched)):
                self._recent = text[max(searched, len(text) - _LONGEST_START) :]
                return "".join(parts) + text[done:]
            parts.append(text[done : start.end()])
            done, self._arriving = start.end(), []

    def finish(self) -> str:
        """The key of the image that the text so far ends in, if it does."""
        if self._arriving is None:
            return ""
        number = str(len(self._data))
        self._data[number], self._arriving = "".join(self._arriving), None
        return IMAGE_KEY + number + IMAGE_KEY

    def whole(self, text: str) -> str:
        return self.feed(text) + self.finish()

    def restore(self, text: str) -> str:
        if IMAGE_KEY not in text:
            return text
        return _KEY.sub(lambda key: self._data.get(key[1], ""), text)
