"""The next batch of a conversation for its rolling summary, and the prompt that asks for it."""

from dataclasses import dataclass

from steadychat.memory.budget import Budget
from steadychat.memory.prompt import ContextMessage, head
from steadychat.memory.recent import Recent
from steadychat.store import OpenConversation, passages
from steadychat.store.passages import Passage, Summary

OVERLAP = 64
"""A batch may end in mid-word, so the next one reads that many bytes again."""
INSTRUCTION = (
    "You keep the running summary of a long conversation. Rewrite the summary so that it also "
    "covers the new part. Keep names, facts, decisions, preferences and open questions. Use the "
    "conversation's language and at most {words} words. Answer with the summary alone."
)


@dataclass(frozen=True, slots=True)
class Batch:
    """Runs from the end of `so_far` to the conversation's byte `end`, which is in `last`."""

    prompt: list[ContextMessage]
    so_far: Summary
    last: Passage
    end: int


def next_batch(conversation: OpenConversation, budget: Budget) -> Batch:
    """For a conversation that its newest summary does not cover yet."""
    so_far, lines, left = passages.newest_summary(conversation), [], budget.batch_size
    for passage in passages.forwards(conversation, so_far.seq):
        if passage.end <= so_far.end:
            continue
        # Without its image data the text is shorter than the passage, whose rest costs nothing.
        message, done = Recent.of(passage), max(0, so_far.end - passage.start)
        if part := message.text.encode()[max(0, done - OVERLAP) : done + left]:
            lines.append(f"{passage.role.title()}: {part.decode(errors='ignore')}")
        unread = max(0, message.size - done)
        end = passage.end if unread <= left else min(passage.end, passage.start + done + left)
        if (left := left - unread) <= 0:
            break
    text, news = head(so_far.text, budget.summary_size) or "(nothing yet)", "\n\n".join(lines)
    prompt: list[ContextMessage] = [
        {"role": "system", "content": INSTRUCTION.format(words=budget.summary_size // 9)},
        {"role": "user", "content": f"Summary so far:\n{text}\n\nNew part:\n{news}"},
    ]
    return Batch(prompt, so_far, passage, end)


def save(conversation: OpenConversation, batch: Batch, text: str | None) -> None:
    """With no `text`, the summary passes over the batch and records that it did."""
    skipped_from = batch.so_far.whole_messages + 1 if text is None else None
    text = batch.so_far.text if text is None else text
    passages.save_summary(conversation, batch.last, batch.end, text, skipped_from)
