"""The demo: a long conversation to scroll through, and a responder that needs no model."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from steadychat.demo.novel import Novel
from steadychat.demo.tour import Chunk, Turn, scene_for
from steadychat.model import NewMessage

TITLE = "The Lantern Post"
LABEL = "Demo responder: no model is connected. Type “tour” to see an agent at work."
SETTINGS = {
    "starters": ["Take the tour", "Show me an approval", "Show me a chart", "Show me a widget"],
    "extension": Path(__file__).with_name("extension.py"),
}
NOTICE = (
    "*This is a demo reply: no model is connected.* Start the server with `--base-url` and "
    "`--model` to talk to one. Meanwhile, here is more of the novel. Scroll up while it arrives, "
    "and the page stays where you put it."
)
FIRST_EVENING = datetime(2026, 1, 1, 18, tzinfo=UTC)
LONG_CHARACTERS = 30_000
LONG_CHAPTER_EVERY = 20
ASKS_FOR_LENGTH = re.compile(r"\b(long|longer|longest|lengthy|epic)\b|长", re.IGNORECASE)


def conversation(rounds: int = 1000) -> Iterator[NewMessage]:
    """An author and an assistant write a serial novel, a chapter at a sitting, over a year."""
    sittings, clock = list(_sittings(rounds)), Random(0)
    for number, sitting in enumerate(sittings):
        time = FIRST_EVENING + timedelta(days=number * 364 / len(sittings))
        if len(sittings) <= 364:
            time = time.replace(hour=clock.randrange(9, 22), minute=clock.randrange(60))
        for question, answer in sitting:
            yield NewMessage("user", question, created_at=time)
            time += timedelta(seconds=5 + len(answer) // 200)
            yield NewMessage("assistant", answer, created_at=time)
            time += timedelta(seconds=clock.randrange(60, 400))


def _sittings(rounds: int) -> Iterator[list[tuple[str, str]]]:
    novel, left = Novel(seed=1), rounds - 2
    while left > 0:
        # The opening screen stays light: no long reply is among the last rounds.
        long = novel.chapter % LONG_CHAPTER_EVERY == 6 and left > 10
        sitting = novel.sitting(LONG_CHARACTERS if long else 0)[:left]
        left -= len(sitting)
        yield sitting
    if rounds > 0:
        yield novel.finale()[-rounds:]


def respond(turn: Turn) -> AsyncIterator[Chunk]:
    return (scene_for(turn) or _passage)(turn)


async def _passage(turn: Turn) -> AsyncIterator[str]:
    """Streams a new passage for about 7 seconds, or 25 when the question asks for a long one."""
    question = str(turn.messages[-1]["content"])
    length, words = (LONG_CHARACTERS, 8) if ASKS_FOR_LENGTH.search(question) else (2500, 3)
    passage = Novel(seed=f"{len(turn.messages)} {question[:200]!a}").interlude(length)
    for piece in re.findall(rf"(?:\S+\s*){{1,{words}}}", f"{NOTICE}\n\n{passage}"):
        yield piece
        await asyncio.sleep(1 / 30)
