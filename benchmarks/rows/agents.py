"""A cold open of an agent's conversation, beside the same conversation as text alone."""

from contextlib import closing
from io import BytesIO
from random import Random

from PIL import Image

from benchmarks import servers, workload
from benchmarks.row import Goal, Row
from benchmarks.rows.opening import READY, VISIBLE, warm
from steadychat import FilePart, TextPart, ToolPart
from steadychat.model import LOCAL_USER, NewMessage
from steadychat.store import Store, files

TEXT, STEPS = "text only", "five steps and an image in each reply"


def chart(rng):
    bars = Image.frombytes("RGB", (16, 9), rng.randbytes(16 * 9 * 3))
    bars.resize((640, 360), Image.Resampling.NEAREST).save(picture := BytesIO(), "PNG")
    return picture.getvalue()


def step(rng, name):
    """Outputs run from 400 characters to 40,000."""
    found = [workload.sentence(rng) for _ in range(rng.choice([5, 5, 20, 50, 500]))]
    query = {"query": workload.sentence(rng)}
    return ToolPart(name, "search", query, found, state="done", seconds=rng.random() * 3)


def add_rounds_with_steps(db, session):
    rng = Random(3)
    with closing(Store(str(db))) as store:
        messages = []
        for number, message in enumerate(workload.conversation()):
            parts = [TextPart(message["content"])]
            if message["role"] == "assistant":
                file = files.add(store, session, f"{number}.png", chart(rng), with_text=False)
                image = FilePart(
                    file.id, file.name, file.media_type, file.size, file.width, file.height
                )
                parts[:0] = [*(step(rng, f"{number}-{n}") for n in range(5)), image]
            messages.append(NewMessage(message["role"], parts=tuple(parts)))
        with store.writing(LOCAL_USER, session) as conversation:
            conversation.append(messages)


def cold_open(run):
    def take(name):
        with run.tab() as tab, tab.traced():
            return tab.open(pages[name], workload.LATEST, True)

    with servers.scratch_db() as db:
        sessions = dict(
            zip((TEXT, STEPS), servers.seed(db, workload.conversation(), []), strict=True)
        )
        add_rounds_with_steps(db, sessions[STEPS])
        with servers.product(db) as server:
            pages = {name: f"{server.address}/c/{sessions[name]}" for name in run.chosen(sessions)}
            for page in pages.values():
                warm(run, page, True)
            run.interleave(pages, take)


def within(text, measure):
    return Goal(
        text, lambda s: s.median(STEPS, measure) / s.median(TEXT, measure), "x", at_most=1.2
    )


ROWS = [
    Row(
        "agents",
        "Cold open with steps and images",
        cold_open,
        runs=9,
        goals=[
            within("Visible within 1.2x of text alone", VISIBLE),
            within("Python ready within 1.2x of text alone", READY),
        ],
    )
]
