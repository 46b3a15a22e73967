"""The next batch of a conversation for its rolling summary, and the prompt that asks for it."""

from dataclasses import dataclass

from steadychat.memory.budget import Budget
from steadychat.memory.prompt import ContextMessage, head
from steadychat.memory.sent import Sent
from steadychat.store import OpenConversation, errata, placed, summaries
from steadychat.store.placed import Placed
from steadychat.store.summaries import Summary

OVERLAP = 64
"""A batch may end in mid-word, so the next one reads that many bytes again."""
DOCUMENT_CHARACTERS = 4000
"""The summary reads this much of an attachment. Recall finds the rest."""
INSTRUCTION = (
    "You keep the running summary of a long conversation. Rewrite the summary so that it also "
    "covers the new part. Keep names, facts, decisions, preferences and open questions. Use the "
    "conversation's language and at most {words} words. Answer with the summary alone."
)
CORRECTED = (
    " The sentences quoted after the summary are corrections: drop whatever contradicts them."
)
"""For what the summary says in other words, which `errata` cannot recognise."""


@dataclass(frozen=True, slots=True)
class Batch:
    """Runs from the end of `so_far` to the conversation's byte `end`, which is in `last`."""

    prompt: list[ContextMessage]
    so_far: Summary
    last: Placed
    end: int
    corrections: int
    """How many the text up to `end` had had when it was read."""


def fitted(summary: str, size: int) -> str:
    """In `size` bytes. The latest corrections get a third of them, or what the summary leaves."""
    if len(summary.encode()) <= size:
        return summary
    text, quotes = errata.split(summary)
    left = max(size // 3, size - len(text.encode())) - len(errata.HEADING)
    kept: list[str] = []
    for quote in reversed(quotes):
        if (cost := len((errata.QUOTE + quote).encode())) <= left:
            kept, left = [quote, *kept], left - cost
    return errata.joined(head(text, size - len(errata.joined(".", kept).encode()) + 1), kept)


def next_batch(conversation: OpenConversation, budget: Budget) -> Batch:
    """For a conversation that its newest summary does not cover yet."""
    so_far, lines = summaries.newest(conversation), []
    # Corrections that overflow the summary's share may take half of the batch's.
    is_corrected = bool(errata.split(so_far.text)[1])
    extra = budget.batch_size // 2 if is_corrected else 0
    text = fitted(so_far.text, budget.summary_size + extra) or "(nothing yet)"
    left = budget.batch_size - max(0, len(text.encode()) - budget.summary_size)
    instruction = INSTRUCTION.format(words=budget.summary_size // 9)
    if is_corrected:
        instruction, left = instruction + CORRECTED, max(1, left - len(CORRECTED))
    for last in placed.forwards(conversation, so_far.seq):
        if last.end <= so_far.end:
            continue
        message = Sent.of(conversation, last, DOCUMENT_CHARACTERS)
        # Its text may be shorter than its place, whose rest then costs nothing, or longer.
        stretch = max(1, message.size / (last.end - last.start))
        done = int(max(0, so_far.end - last.start) * stretch)
        if part := message.text.encode()[max(0, done - OVERLAP) : done + left]:
            lines.append(f"{last.role.title()}: {part.decode(errors='ignore')}")
        unread = max(0, message.size - done)
        reached = max(so_far.end + 1, last.start + int((done + left) / stretch))
        end = last.end if unread <= left else min(last.end, reached)
        if (left := left - unread) <= 0:
            break
    news = "\n\n".join(lines)
    prompt: list[ContextMessage] = [
        {"role": "system", "content": instruction},
        {"role": "user", "content": f"Summary so far:\n{text}\n\nNew part:\n{news}"},
    ]
    return Batch(prompt, so_far, last, end, summaries.corrections_before(conversation, end))


def save(conversation: OpenConversation, batch: Batch, text: str | None) -> None:
    """With no `text`, the summary passes over the batch and records that it did.

    An answer is dropped if its messages, or the summary, were corrected during the call.
    """
    corrections = summaries.corrections_before(conversation, batch.end)
    if (summaries.newest(conversation), corrections) == (batch.so_far, batch.corrections):
        skipped_from = batch.so_far.whole_messages + 1 if text is None else None
        text = batch.so_far.text if text is None else text
        summaries.save(conversation, batch.last.pk, batch.end, text, skipped_from)
