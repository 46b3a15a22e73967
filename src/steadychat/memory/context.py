"""What the model sees: a summary, then the latest messages word for word, within a budget.

Sizes are UTF-8 bytes, at three to a token: a little cautious for English, about right for code
and Chinese, and the same for every model.
"""

import math
from dataclasses import dataclass

from steadychat.replies.responder import ContextMessage
from steadychat.store import OpenConversation, passages
from steadychat.store.open_conversation import size_of
from steadychat.store.passages import Passage, Summary

BYTES_PER_TOKEN = 3
MIN_EXCERPT = 300
SUMMARY_FRAMING = 480
"""What a summarising call holds besides the summary so far and the new part."""
SUMMARY_HEADING = "Summary of the earlier conversation:\n"
GAP = "\n\n[… {:,} characters left out to fit the context …]\n\n"
OPENER = "[The conversation so far:]"


@dataclass(frozen=True, slots=True)
class ModelContext:
    """The context as it stands, for the model and for a reader who asks."""

    summary: Summary
    verbatim: list[Passage]
    shortened: bool
    """The oldest of `verbatim` is too long to fit, and only part of it is sent."""
    messages: list[ContextMessage]
    calls_to_catch_up: int

    @property
    def uncovered(self) -> range:
        """The positions of messages that are neither summarised nor sent."""
        if not self.verbatim or self.summary.end >= self.verbatim[0].start:
            return range(0)
        return range(self.summary.whole_messages + 1, self.verbatim[0].position)


class Budget:
    def __init__(self, tokens: int | None, system_prompt: str, summarising: bool) -> None:
        tokens = 8000 if tokens is None else tokens
        total = tokens * BYTES_PER_TOKEN
        self.tokens = tokens
        self.system_prompt = system_prompt
        self.summarising = summarising
        self.summary_size = total // 5
        self.batch_size = min(total // 2, total - self.summary_size - SUMMARY_FRAMING)
        """How much of the conversation one summarising call reads."""
        self._room = total - size_of(system_prompt) - size_of(OPENER) - len(SUMMARY_HEADING) - 2
        if self._room - self.summary_size < 2 * MIN_EXCERPT:
            raise ValueError(f"A context of {tokens} tokens leaves no room for the conversation.")

    def context(self, conversation: OpenConversation) -> ModelContext:
        summary = passages.summary(conversation) if self.summarising else Summary()
        text = head(summary.text, self.summary_size)
        room = left = self._room - len(text.encode())
        verbatim: list[Passage] = []
        texts: list[str] = []
        shortened = False
        for passage in passages.walk(conversation):
            size = passage.end - passage.start
            shortened = size > left and left >= MIN_EXCERPT and (len(verbatim) < 2 or size > room)
            if size <= left or shortened:
                verbatim.append(passage)
                texts.append(_excerpt(passage.content, left) if shortened else passage.content)
            if size > left:
                break
            left -= size
        # Only a conversation that does not fit whole needs its summary.
        whole = bool(verbatim) and verbatim[-1].position == 1 and not shortened
        system = [self.system_prompt, SUMMARY_HEADING + text if text and not whole else ""]
        spoken = [
            ContextMessage(role=p.role, content=t) for p, t in zip(verbatim, texts, strict=True)
        ]
        messages = _for_any_template("\n\n".join(filter(None, system)), spoken[::-1])
        return ModelContext(
            summary, verbatim[::-1], shortened, messages, self._calls(summary, verbatim)
        )

    def _calls(self, summary: Summary, newest_first: list[Passage]) -> int:
        """The summary keeps ahead of need: it covers what the next question would push out."""
        if not self.summarising or not newest_first:
            return 0
        end, spare = newest_first[0].end, (self._room - self.summary_size) * 3 // 4
        target = min((p.start for p in newest_first if end - p.start <= spare), default=end)
        return max(0, math.ceil((target - summary.end) / self.batch_size))


def head(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _excerpt(text: str, size: int) -> str:
    half = (size - size_of(GAP.format(len(text)))) // 2
    start, end = head(text, half), text.encode()[-half:].decode(errors="ignore")
    return start + GAP.format(len(text) - len(start) - len(end)) + end


def _for_any_template(system: str, spoken: list[ContextMessage]) -> list[ContextMessage]:
    """Many chat templates demand one leading system message, then strict turns from the user."""
    messages: list[ContextMessage] = []
    for message in spoken:
        if not message["content"].strip():
            continue
        if messages and messages[-1]["role"] == message["role"]:
            messages[-1]["content"] += "\n\n" + message["content"]
        else:
            messages.append(message)
    if messages and messages[0]["role"] == "assistant":
        messages.insert(0, {"role": "user", "content": OPENER})
    return [{"role": "system", "content": system}, *messages] if system else messages
