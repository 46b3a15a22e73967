"""Tells reasoning from answer when a model sends both as one text, as `<think>…</think>answer`.

`<thinking>` and `<thought>` count too, but only with their openers. Case does not matter in
those, and one block may follow another.
Tags may straddle chunks. The opener is absent when the chat template supplied it, and the closer
when the reply was cut off. An answer that only talks about the tags passes through untouched.
"""

import re
from collections.abc import Iterator
from typing import Literal

from steadychat.fences import missing_closer
from steadychat.replies.responder import Chunk, Reasoning, WasReasoning

OPENER, CLOSER = "<think>", "</think>"
CLOSERS = {OPENER: CLOSER, "<thinking>": "</thinking>", "<thought>": "</thought>"}


class ThinkTags:
    """Feed it the text as it arrives, then flush. It holds back only what may yet become a tag."""

    def __init__(self) -> None:
        self._state: Literal["start", "thinking", "unsure", "closed", "answer"] = "start"
        self._held = ""
        self._closer = CLOSER
        self._unsure: list[str] = []

    def feed(self, text: str) -> Iterator[Chunk]:
        self._held += text
        before = None
        while before != (before := (self._state, len(self._held))):
            if self._state == "start":
                self._open_or("unsure")
            elif self._state == "thinking":
                yield from self._think()
            elif self._state == "unsure":
                yield from self._watch_for_closer()
            elif self._state == "closed":
                self._held = self._held.lstrip()
                self._open_or("answer")
        if self._state == "answer":
            yield from self.flush()

    def flush(self) -> Iterator[Chunk]:
        if text := self._take(len(self._held)):
            yield Reasoning(text) if self._state == "thinking" else text

    def _open_or(self, otherwise: Literal["unsure", "answer"]) -> None:
        text = self._held.lstrip()
        start = text[: max(map(len, CLOSERS))].lower()
        if opener := next(filter(start.startswith, CLOSERS), None):
            self._state, self._held = "thinking", text[len(opener) :]
            self._closer = CLOSERS[opener]
        elif not any(opener.startswith(start) for opener in CLOSERS):
            self._state = otherwise

    def _think(self) -> Iterator[Chunk]:
        tag = self._closer
        closer = re.search(f"(?<!`){tag}", self._held, re.I)
        end = closer.start() if closer else min(self._partial(tag), self._partial("`" + tag))
        if text := self._take(end):
            yield Reasoning(text)
        if closer:
            self._state, self._held = "closed", self._held[len(tag) :]

    def _watch_for_closer(self) -> Iterator[Chunk]:
        """Streams text as the answer until the first closer, which settles what it was."""
        found = self._held.find(CLOSER)
        if text := self._take(found if found >= 0 else self._partial(CLOSER)):
            self._unsure.append(text)
            yield text
        if found < 0 or not (after := self._held.removeprefix(CLOSER)):
            return
        if _is_mention("".join(self._unsure), after[0]):
            self._state = "answer"
        else:
            self._state, self._held = "closed", after
            yield WasReasoning()

    def _partial(self, tag: str) -> int:
        """Where the held text ends in the beginning of `tag`; its length if it does not."""
        size = len(self._held)
        starts = range(max(size - len(tag) + 1, 0), size)
        return next((at for at in starts if tag.startswith(self._held[at:].lower())), size)

    def _take(self, count: int) -> str:
        text, self._held = self._held[:count], self._held[count:]
        return text


def _is_mention(before: str, next_character: str) -> bool:
    """Whether a closer is in code, pairs with a quoted opener, or is a word in a sentence."""
    line = before.rpartition("\n")[2]
    set_off = re.search(r"""(?:(?<![.!?])\s|[(\[*_:：“‘「]|(?<!\S)["'])$""", line[-2:])
    runs_on = next_character in " ,.;:)\"'”’」，。、"
    in_code = bool(missing_closer(before)) or len(re.findall("`+", line)) % 2 == 1
    return bool(set_off) or runs_on or in_code or OPENER in before
