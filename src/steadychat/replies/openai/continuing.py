"""Going on with a reply that was stopped or cut off.

The API has no way to extend a message, so the model is asked to. It is told to begin with the last
words again, which shows whether a space or half a word comes next. The repeat is then taken out.
"""

import re
from collections.abc import Iterable, Iterator

from steadychat.fences import missing_closer
from steadychat.parts import Part, content_of
from steadychat.replies.openai.prompt import Prompt
from steadychat.replies.responder import Chunk, Reasoning, Status, WasReasoning

GO_ON = (
    "Your reply was cut off. Go on from exactly where it ends, in the same language and format, "
    "with no introduction. Begin by repeating only these last words of it:\n\n{}"
)
LAST_WORDS = re.compile(r"(?<=\s)\S.{11,39}\Z|.{1,24}\Z", re.DOTALL)
MIN_REPEAT = 8
"""A shorter match may be chance."""
_REOPENED = re.compile(r"\s*```\w+\n")
_MAY_REOPEN = re.compile(r"\s*(`{1,2}|```\w*)\Z")


class Continuation:
    """Joins what the model writes to the reply so far. With none, it changes nothing."""

    def __init__(self, reply: tuple[Part, ...], room: int) -> None:
        """`room` is how many bytes of the reply so far the model can be sent."""
        whole = content_of(reply)
        self._in_code = bool(missing_closer(whole))
        self._earlier = whole.encode()[-room:].decode(errors="ignore")
        self._held: str | None
        self._hold()

    def messages(self) -> Prompt:
        last_words = LAST_WORDS.search(self._earlier.rstrip()[-50:])
        if not last_words:
            return []
        return [
            {"role": "assistant", "content": self._earlier},
            {"role": "user", "content": GO_ON.format(last_words[0])},
        ]

    def join(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if isinstance(chunk, WasReasoning):  # The answer starts only now.
                yield from self.flush()
                yield chunk
                self._hold()
            elif isinstance(chunk, Reasoning) and self._earlier:
                yield Status("Thinking…")  # A fold here would split a sentence or a code block.
            elif isinstance(chunk, str) and self._held is not None:
                self._held += chunk
                may_reopen = self._in_code and _MAY_REOPEN.match(self._held)
                if not (may_reopen or self._unfenced().lstrip() in self._earlier):
                    yield from self.flush()
            else:
                yield chunk

    def flush(self) -> Iterator[str]:
        text, self._held = self._unfenced(), None
        new, earlier = text.lstrip(), self._earlier.rstrip()
        shortest = max(min(MIN_REPEAT, len(earlier)), 1)
        for size in range(min(len(new), len(earlier)), shortest - 1, -1):
            if earlier.endswith(new[:size]):
                text, gap = new[size:], self._earlier[len(earlier) :]
                text = text.removeprefix(gap)
                break
        if text:
            yield text

    def _hold(self) -> None:
        """Holds text back for as long as it may be a repeat."""
        self._held = "" if self._earlier.strip() else None

    def _unfenced(self) -> str:
        """A model that goes on inside a code block tends to open it again."""
        held = self._held or ""
        reopened = self._in_code and _REOPENED.match(held)
        return held[reopened.end() :] if reopened else held
