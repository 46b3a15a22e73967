"""What the model is sent: named sections in order, with what changes least coming first.

The request and the reader's "What the model sees" are both made from one `ModelContext`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import tee

from steadychat.memory import reminders
from steadychat.memory.budget import MAX_RECALL_SIZE, size_of_all
from steadychat.memory.budget import Budget as Budget
from steadychat.memory.prompt import ContextMessage, join_neighbours
from steadychat.memory.recent import fitting, from_step, whole_from
from steadychat.memory.reminders import Reminders
from steadychat.memory.sent import Sent, value_size
from steadychat.memory.steps import reply_messages
from steadychat.memory.summary import fitted
from steadychat.parts import Part
from steadychat.store import OpenConversation, errata, placed, summaries
from steadychat.store.open_conversation import size_of
from steadychat.store.summaries import Summary

SUMMARY_HEADING = "Summary of the earlier conversation:\n"
OPENER = "[The conversation so far:]"
NO_REPLY = "[No reply.]"


@dataclass(frozen=True, slots=True)
class ModelContext:
    """All but what is slow to get, and so is got outside a transaction: recall and images."""

    system_prompt: str
    reminders: Reminders
    summary: Summary
    """The one that is sent, which is not always the newest."""
    recent: list[Sent]
    """Oldest first, ending in the question if there is one."""
    recall_size: int
    """The room that is left for recalled passages; 0 if recall is off."""
    unsummarised: int
    """The bytes that the newest summary must gain, to cover what the next question pushes out."""

    @property
    def question(self) -> Sent | None:
        return self.recent[-1] if self.recent and self.recent[-1].placed.role == "user" else None

    @property
    def is_whole(self) -> bool:
        """Whether the whole conversation is sent word for word."""
        return not whole_from(self.recent)

    @property
    def sizes(self) -> dict[str, int]:
        """Of each section that holds something, in order. For recall, the most that it may hold."""
        asked = self.question.size if self.question else 0
        sizes = {name: size_of_all([message]) for name, message in self._opening().items()}
        sizes["summary"] = sizes.get("summary", 0) + sizes.pop("corrections", 0)
        sizes["recent"] = sum(message.size for message in self.recent) - asked
        sizes |= {"recalled": 0 if self.is_whole else self.recall_size, "question": asked}
        return {name: size for name, size in sizes.items() if size}

    def messages(
        self, recalled: str = "", images: Mapping[str, str] | None = None
    ) -> list[ContextMessage]:
        """One system message at most, then turns from the user's. The question stands alone.

        `images` has the `data:` address of each image, by its file's id.
        """
        each = [_with_images(message, images or {}) for message in self.recent]
        asked = each.pop() if self.question else []
        turns = [*self._opening().values(), *(m for messages in each for m in messages)]
        # Strict chat templates want turns that alternate from the user's, so gaps get stand-ins.
        first = next((n for n, message in enumerate(turns) if message["role"] != "system"), None)
        if first is not None and turns[first]["role"] == "assistant":
            turns.insert(first, {"role": "user", "content": OPENER})
        if each and turns[-1]["role"] == "user":
            turns.append({"role": "assistant", "content": NO_REPLY})
        if recalled:
            turns.append({"role": "user", "content": recalled})
        return join_neighbours(turns + asked[:-1]) + asked[-1:]

    def _opening(self) -> dict[str, ContextMessage]:
        pins, (summary, quotes) = self.reminders.pins, errata.split(self.summary.text)
        opening: dict[str, ContextMessage] = {
            "system_prompt": {"role": "system", "content": self.system_prompt},
            "notes": {"role": "system", "content": self.reminders.notes},
            "pins": {"role": "user", "content": pins},
            # Once the user has spoken, strict templates refuse the system's role.
            "summary": {
                "role": "user" if pins else "system",
                "content": summary and SUMMARY_HEADING + summary,
            },
            "corrections": {"role": "user", "content": errata.joined("", quotes)},
        }
        return {name: message for name, message in opening.items() if message["content"]}

    @property
    def uncovered(self) -> range:
        """The positions of messages that are neither summarised nor sent word for word."""
        if not self.recent or self.summary.end >= self.recent[0].placed.start:
            return range(0)
        return range(self.summary.whole_messages + 1, self.recent[0].placed.position)

    def calls_to_catch_up(self, budget: Budget) -> int:
        return math.ceil(self.unsummarised / budget.batch_size)


def build(
    conversation: OpenConversation,
    budget: Budget,
    question_id: str | None = None,
    reply: Sequence[Part] = (),
) -> ModelContext:
    """The context that ends with a question, or else with the latest message.

    It leaves room for `reply`, the parts so far of a reply that goes on.
    """
    always = reminders.read(conversation, budget.spare)
    budget = budget.less(always.size)
    so_far = size_of_all(reply_messages(reply, value_size(budget.size)))
    budget = budget.less(min(so_far, budget.spare))
    last_seq = conversation.find(question_id).seq if question_id else conversation.row.last_seq
    walk = placed.walk(conversation, last_seq)
    read, again = tee(Sent.of(conversation, message, budget.size) for message in walk)
    recent = fitting(read, budget.room, budget)
    newest_first = [next(again) for _ in recent]
    summary, unsummarised, steps = Summary(), 0, []
    if budget.summarising and recent:
        steps = summaries.reaching(conversation, recent[0].placed.start)
        unsummarised = max(0, _needed_next(newest_first, budget) - steps[-1].end)
    if whole_from(recent):
        room = budget.room - _kept_for_recall(newest_first[0], budget)
        if steps:
            summary, recent = _with_summary(conversation, steps, newest_first, room, budget)
        else:
            recent = from_step(fitting(newest_first, room, budget), budget)
    used = size_of(summary.text) + sum(message.size for message in recent)
    recall_size = min(MAX_RECALL_SIZE, max(0, budget.room - used)) if budget.recalling else 0
    return ModelContext(budget.system_prompt, always, summary, recent, recall_size, unsummarised)


def _kept_for_recall(last: Sent, budget: Budget) -> int:
    """Recall gives way to a long question, but not to documents that cannot fit in any case."""
    beside = budget.room - budget.summarising * budget.summary_size - last.size
    if last.placed.role != "user" or (last.documents and beside < 0):
        return budget.recall_size
    return min(budget.recall_size, max(0, beside))


def _with_summary(
    conversation: OpenConversation,
    steps: list[Summary],
    newest_first: list[Sent],
    room: int,
    budget: Budget,
) -> tuple[Summary, list[Sent]]:
    """The oldest summary that meets the messages, so that the two change in the same turn."""
    size = min(budget.summary_size, max(len(summary.text.encode()) for summary in steps))
    fit = fitting(newest_first, room - size, budget)
    recent = from_step(fit, budget)
    summary = next((s for s in steps if s.end >= whole_from(recent)), steps[-1])
    if summary.end < fit[0].placed.start - budget.step_size:
        # It is catching up, and grows with every reply. The prompt takes that up in steps too.
        size = budget.summary_size
        recent = from_step(fitting(newest_first, room - size, budget), budget)
        summary = summaries.held(conversation, recent[0].placed.pk) or summary
    elif summary.end < recent[0].placed.start:  # It is a little behind, so the step must wait.
        recent = [message for message in fit if message.placed.end > summary.end]
    return summary._replace(text=fitted(summary.text, size)), recent


def _needed_next(newest_first: list[Sent], budget: Budget) -> int:
    """How far the summary must reach if the next question takes a quarter of the room."""
    room = (budget.room - budget.summary_size - budget.recall_size) * 3 // 4
    return whole_from(from_step(fitting(newest_first, room, budget), budget))


def _with_images(message: Sent, images: Mapping[str, str]) -> list[ContextMessage]:
    if not (urls := [images[file] for file in message.images if file in images]):
        return message.messages
    *documents, last = message.messages
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    content = [{"type": "text", "text": last["content"]}, *pictures]
    return [*documents, {"role": "user", "content": content}]
