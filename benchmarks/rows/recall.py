"""How often recall brings the needed text to the model, how long it takes, and what can be cached.

The cases are model-labelled. They say how the method behaves, not how well it does on real text.
"""

import json
import os
import queue
import random
import re
import time
import tomllib
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from benchmarks import recall_texts, servers, workload
from benchmarks.api import Api
from benchmarks.measure import milliseconds
from benchmarks.row import Goal, Row
from steadychat import Chat
from steadychat.memory import context, recall
from steadychat.testing import serve

CASES = tomllib.loads((Path(__file__).parents[1] / "recall_cases.toml").read_text("utf-8"))
QUESTIONS = {
    "a rare word": "What was said in Q77?",
    "common words": "Which lantern was by the copper bridge in the winter orchard?",
    "names": "When did Copper see the Lantern by the garden?",
    "Go on.": "Go on.",
    "Chinese": "她在石桥的灯笼下写了什么书信？",
}


def alternating(texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def last_of(api, session):
    return api.get("/history", session_id=session, limit=1).json()["items"][0]


def remark(rng):
    style = CASES["dialogue"]
    return style["filler"].format(**{k: rng.choice(v) for k, v in style["words"].items()})


def small_talk(rng, listener):
    aside = rng.choice(CASES["dialogue"]["distractors"]) if rng.random() < 0.3 else ""
    return re.sub("Sam|Nina", listener, f"{remark(rng)} {remark(rng)} {aside}")


def dialogue(rng, style):
    """600 short turns, among which each case and five of each distractor are spread."""
    runs = [[f"{remark(rng)} {lead}", f"{fact} {remark(rng)}"] for lead, fact, _ in style["cases"]]
    runs += [[f"{text} {remark(rng)}"] for text in style["distractors"] * 5]
    runs += [[f"{remark(rng)} {remark(rng)}"] for _ in range(500)]
    rng.shuffle(runs)
    return [text for run in runs for text in run]


def book(rng, style, sentence):
    """60 replies of 30,000 bytes or more."""
    chapters = [[sentence(rng) for _ in range(400)] for _ in range(60)]
    for text in [fact for _, fact, _ in style["cases"]] + style["distractors"] * 20:
        rng.choice(chapters).insert(rng.randrange(400), text)
    return [text for chapter in chapters for text in ("Go on.", " ".join(chapter))]


@contextmanager
def talking(messages, answer="Noted.", db=None, **settings):
    """Gives the chat, its API, the conversation, and a function from a question to its prompt."""
    prompts = queue.Queue()

    def respond(turn):
        prompts.put(turn.messages)
        yield answer

    def ask(question, replaces=None):
        asked = api.post(
            "/messages", session_id=session, content=question, replaces=replaces
        ).json()
        prompt = prompts.get(timeout=30)
        while last_of(api, session)["id"] == asked["id"]:
            time.sleep(0.005)
        return asked["id"], prompt

    with servers.scratch_db() as scratch, closing(Chat(respond, db or scratch, **settings)) as chat:
        session = chat.create(messages=messages).id
        with serve(chat) as address, closing(Api(address)) as api:
            yield chat, api, session, ask


def _conversations():
    """By name: the messages, and each question with the texts that it needs. Always the same."""
    rng = random.Random(1)
    for name, style in CASES.items():
        sentence = workload.chinese if name == "chinese" else workload.sentence
        texts = dialogue(rng, style) if name == "dialogue" else book(rng, style, sentence)
        yield name, alternating(texts), [(asked, fact) for _, fact, asked in style["cases"]]
    paddings = {"friends": small_talk, "cousins": small_talk}
    for name, padding in (paddings | {"engineering": lambda rng, _: workload.block(rng)}).items():
        yield name, recall_texts.padded(name, padding), recall_texts.read(name)["cases"]


def share_found(messages, cases, **settings):
    found, asked = [], None
    with talking(messages, context_tokens=4000, **settings) as (*_, ask):
        for question, *needed in cases:
            asked, prompt = ask(question, replaces=asked)
            found += [any(text in message["content"] for message in prompt) for text in needed]
    return 100 * sum(found) / len(found)


def quality(run):
    def take(subject):
        return {name: share_found(*c, recall=subject == "recall") for name, *c in _conversations()}

    run.interleave(run.chosen(["recall", "recent messages alone"]), take)


def timings(count, db=None):
    texts = [message["content"] for message in workload.messages(count, ["prose", "Chinese"], 200)]
    with talking(alternating(texts), db=db) as (chat, api, session, ask):
        services, times = chat._services, {}
        for kind, question in QUESTIONS.items():
            asked, _ = ask(question)
            with services.store.reading("local", session) as opened:
                sent = context.build(opened, services.budget, asked)
                times[f"recall for {kind}"] = median(
                    milliseconds(lambda o=opened, s=sent: recall.from_index(o, s)) for _ in range(5)
                )
            api.post("/truncate", session_id=session, message_id=asked)
        last = last_of(api, session)
        work = {
            "save notes": lambda: api.patch(f"/sessions/{session}", notes="Be brief."),
            "pin": lambda: api.post(
                "/pins", session_id=session, message_id=last["id"], text=last["content"]
            ),
            "what the model sees": lambda: api.get("/context", session_id=session, view="page"),
        }
        return times | {name: milliseconds(act) for name, act in work.items()}


def speed(run):
    counts = {"200": 200, "100,000": 100_000}
    run.interleave(run.chosen(counts), lambda subject: timings(counts[subject]))


def _share_repeated(imported, size):
    rng = random.Random(1)

    def summarise(turn):
        yield " ".join(workload.sentence(rng) for _ in range(40))

    texts = [message["content"] for message in workload.conversation(imported)]
    settings = {"context_tokens": 16_000, "summarise": summarise}
    with talking(alternating(texts), workload.answer(rng, 0, size), **settings) as (*_, ask):
        prompts = [json.dumps(ask(workload.sentence(rng))[1]) for _ in range(80)][30:]
    repeated = (os.path.commonprefix(prompts[n : n + 2]) for n in range(len(prompts) - 1))  # noqa: RUF071
    return 100 * sum(map(len, repeated)) / sum(map(len, prompts[1:]))


def caching(run):
    rounds = {"written here": 0, "an import that is catching up": 3000}

    def take(subject):
        sizes = 500, 2000, 4000
        return {f"replies of {size:,}": _share_repeated(rounds[subject], size) for size in sizes}

    run.interleave(run.chosen(rounds), take)


ROWS = [
    Row(
        "recall",
        "Needed texts that reach the model on 4,000 tokens, in % (model-labelled)",
        quality,
        runs=1,
        goals=[Goal("dialogue", lambda s: s.median("recall", "dialogue"), "%", at_least=80)],
    ),
    Row(
        "recall-time",
        "Recall, notes and pins, in ms, by messages",
        speed,
        runs=3,
        goals=[
            Goal(
                "the slowest recall in 100,000 messages",
                lambda s: max(s.median("100,000", f"recall for {kind}") for kind in QUESTIONS),
                "ms",
                at_most=50,
            )
        ],
        sideways=True,
    ),
    Row(
        "caching",
        "How much of a 16,000-token prompt repeats the start of the last, in %",
        caching,
        runs=1,
        goals=[
            Goal(
                "with replies of 2,000 characters",
                lambda s: s.best(s.values, "replies of 2,000"),
                "%",
                at_least=60,
            )
        ],
    ),
]
