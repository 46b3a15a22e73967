"""Moving through the conversation: by wheel, by jumps, and for long enough to show a leak."""

import json
import time

from benchmarks import servers, workload
from benchmarks.install import HERE
from benchmarks.row import Goal, Row, lead
from benchmarks.servers import LAID_OUT, OURS, PYODIDE, REACT, RUNTIMES
from benchmarks.workload import LATEST, ROUNDS
from steadychat import Widget
from steadychat.testing import blanks, probe_script

CPU, LONG, BLANK = "main-thread CPU (ms)", "tasks over 50 ms", "blank frames"
JUMP, BACK, TOTAL = "jump (ms)", "back to latest (ms)", "in all (MB)"
WITH_WIDGETS = " with a widget in each reply"
PAGED = [OURS, OURS + WITH_WIDGETS, PYODIDE + WITH_WIDGETS]
NOTCH, NOTCHES_A_SECOND = 400, 30


def wheel_back(tab, question, notch=NOTCH, seconds=90):
    """Turns the wheel at a steady pace until the reader has reached that question."""
    tab.page.mouse.move(640, 400)
    due = time.monotonic()
    deadline = due + seconds
    while tab.page.evaluate("bench.earliest(true)") > question:
        if time.monotonic() > deadline:
            raise TimeoutError(f"timed out after {seconds} s")
        for _ in range(5):
            tab.page.mouse.wheel(0, -notch)
            due = max(due + 1 / NOTCHES_A_SECOND, time.monotonic())
            time.sleep(max(0, due - time.monotonic()))


def wheel(run):
    def cost(name):
        with run.tab() as tab:
            tab.open(pages[name][0], LATEST, name in RUNTIMES)
            tab.rest()
            with tab.working() as spent:
                wheel_back(tab, ROUNDS - 99)
            return spent

    def blank_frames(name):
        with run.tab() as tab:
            tab.open(pages[name][0], LATEST, name in RUNTIMES)
            tab.page.evaluate(f"() => {{ {probe_script(bubbles='[data-message-id]')} }}")
            wheel_back(tab, ROUNDS - 99)
            frames = json.loads(tab.page.evaluate("steadychatProbe.take()"))
            return {BLANK: len(list(blanks(frames)))}

    names = run.chosen([*RUNTIMES, *REACT, LAID_OUT])
    with servers.pages(names) as pages:
        run.interleave(names, cost, once=[PYODIDE, *(p for p in REACT if "virtua" not in p)])
        for name in names:  # A pass of its own, since the frame probe is heavy.
            run.sample(name, blank_frames)


def jump_and_back(tab, question, latest):
    tab.type("[data-form=go-to] input", str(question))
    tab.rest()
    jump = tab.enter(f"Q{question}:")
    tab.rest()
    return {JUMP: jump, BACK: tab.click("[data-action=latest]", latest)}


def jump(run):
    def take(name):
        with run.tab() as tab:
            tab.open(pages[name][0], LATEST, python=True)
            with tab.traced():
                return jump_and_back(tab, next(questions), LATEST)

    # A new place each time, so that the server has not rendered it before.
    questions = (20 + step * 37 % 800 for step in range(2 * run.count))
    names = run.chosen(RUNTIMES)
    with servers.pages(names) as pages:
        run.interleave(names, take)


def memory(run):
    rounds = 5100

    def page_through(name):
        plain = name.removesuffix(WITH_WIDGETS)
        settings = {"extension": str(HERE / "counter.py")} if plain != name else {}
        with servers.product(db, runtime=RUNTIMES[plain], **settings) as server, run.tab() as tab:
            tab.open(f"{server.address}/c/{sessions[plain != name]}", f"END-A{rounds}", python=True)
            for count in (200, 10_000):
                wheel_back(tab, rounds - count // 2, notch=20_000, seconds=300)
                tab.rest()
                run.sample(f"{name}, after {count:,}", lambda _: tab.heaps())
        return {}

    def with_widget(message):
        parts = [Widget("counter", ["one", "two", "three"]), message["content"]]
        return message if message["role"] == "user" else {"role": "assistant", "content": parts}

    with servers.scratch_db() as db:
        messages = list(workload.messages(2 * rounds, ["prose"], 2000))
        sessions = servers.seed(db, messages, map(with_widget, messages))
        run.interleave(run.chosen(PAGED), page_through)


def flat(name):
    def figure(s):
        return s.median(f"{name}, after 10,000", TOTAL) / s.median(f"{name}, after 200", TOTAL)

    return Goal(f"Within 1.1x of what it was after 200: {name}", figure, "x", at_most=1.1)


ROWS = [
    Row(
        "wheel",
        "Wheeling back through 200 messages",
        wheel,
        runs=3,
        goals=[
            Goal("1.4x less CPU than the best peer", lead(REACT, CPU), "x", at_least=1.4),
            Goal("No task over 50 ms in any run", lambda s: s.worst(OURS, LONG), at_most=0),
            Goal("No blank frame", lambda s: s.worst(OURS, BLANK), at_most=0),
        ],
    ),
    Row(
        "jump",
        "Jumping to a far question and back",
        jump,
        runs=5,
        goals=[
            Goal("There in under 100 ms", lambda s: s.median(OURS, JUMP), " ms", at_most=100),
            Goal("Back in under 100 ms", lambda s: s.median(OURS, BACK), " ms", at_most=100),
        ],
    ),
    Row("memory", "Memory after paging through 10,000 messages", memory, 1, [*map(flat, PAGED)]),
]
