"""What the model is sent: named sections in order, with what changes least coming first.

The request and the reader's "What the model sees" are both made from one `ModelContext`.
"""

import math
from dataclasses import dataclass
from itertools import tee

from steadychat.memory.budget import Budget as Budget
from steadychat.memory.prompt import ContextMessage, head, join_neighbours
from steadychat.memory.recent import Recent, fitting, from_step
from steadychat.store import OpenConversation, passages
from steadychat.store.open_conversation import size_of
from steadychat.store.passages import Summary

SUMMARY_HEADING = "Summary of the earlier conversation:\n"
OPENER = "[The conversation so far:]"
NO_REPLY = "[No reply.]"


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    messages: list[ContextMessage]

    @property
    def size(self) -> int:
        return sum(size_of(message["content"]) for message in self.messages)


@dataclass(frozen=True, slots=True)
class ModelContext:
    sections: list[Section]
    """Only those that hold something."""
    summary: Summary
    """The one that is sent, which is not always the newest."""
    recent: list[Recent]
    """Oldest first, ending in the question if there is one."""
    unsummarised: int
    """The bytes that the newest summary must gain, to cover what the next question pushes out."""

    @property
    def messages(self) -> list[ContextMessage]:
        """One system message at most, then turns from the user's. The question stands alone."""
        before = [m for s in self.sections if s.name != "question" for m in s.messages]
        question = [m for s in self.sections if s.name == "question" for m in s.messages]
        return join_neighbours(before) + question

    @property
    def uncovered(self) -> range:
        """The positions of messages that are neither summarised nor sent."""
        if not self.recent or self.summary.end >= self.recent[0].passage.start:
            return range(0)
        return range(self.summary.whole_messages + 1, self.recent[0].passage.position)

    def calls_to_catch_up(self, budget: Budget) -> int:
        return math.ceil(self.unsummarised / budget.batch_size)


def build(
    conversation: OpenConversation, budget: Budget, question_id: str | None = None
) -> ModelContext:
    """The context that ends with a question, or else with the latest message."""
    last_seq = conversation.find(question_id).seq if question_id else conversation.row.last_seq
    read, again = tee(map(Recent.of, passages.walk(conversation, last_seq)))
    recent = fitting(read, budget.room, budget)
    newest_first = [next(again) for _ in recent]
    summary, unsummarised = Summary(), 0
    if budget.summarising and recent:
        summaries = passages.summaries_from(conversation, recent[0].passage.start)
        unsummarised = max(0, _needed_next(newest_first, budget) - summaries[-1].end)
        if _lost_before(recent):
            summary, recent = _with_summary(summaries, newest_first, budget)
    else:
        recent = from_step(recent, budget)
    sections = [
        Section("system_prompt", _system(budget.system_prompt)),
        Section("summary", _system(summary.text and SUMMARY_HEADING + summary.text)),
        *_turns(recent),
    ]
    return ModelContext([s for s in sections if s.messages], summary, recent, unsummarised)


def _lost_before(recent: list[Recent]) -> int:
    """The place in the conversation, in bytes, from which everything is sent whole."""
    return recent[0].passage.end if recent[0].omitted else recent[0].passage.start


def _with_summary(
    summaries: list[Summary], newest_first: list[Recent], budget: Budget
) -> tuple[Summary, list[Recent]]:
    """The oldest summary that meets the messages, so that the two change in the same turn."""
    size = min(budget.summary_size, max(len(summary.text.encode()) for summary in summaries))
    fit = fitting(newest_first, budget.room - size, budget)
    recent = from_step(fit, budget)
    summary = next((s for s in summaries if s.end >= _lost_before(recent)), summaries[-1])
    if summary.end < recent[0].passage.start:  # The summary is behind, so the step must wait.
        recent = [message for message in fit if message.passage.end > summary.end]
    return summary._replace(text=head(summary.text, size)), recent


def _needed_next(newest_first: list[Recent], budget: Budget) -> int:
    """How far the summary must reach if the next question takes a quarter of the room."""
    room = (budget.room - budget.summary_size) * 3 // 4
    return _lost_before(from_step(fitting(newest_first, room, budget), budget))


def _system(text: str) -> list[ContextMessage]:
    return [{"role": "system", "content": text}] if text else []


def _turns(recent: list[Recent]) -> list[Section]:
    """Strict chat templates want turns that alternate from the user's, so gaps get stand-ins."""
    turns = [ContextMessage(role=m.passage.role, content=m.text) for m in recent]
    question = [turns.pop()] if turns and turns[-1]["role"] == "user" else []
    if turns and turns[0]["role"] == "assistant":
        turns.insert(0, {"role": "user", "content": OPENER})
    if turns and turns[-1]["role"] == "user":
        turns.append({"role": "assistant", "content": NO_REPLY})
    return [Section("recent", turns), Section("question", question)]
