"""What a streamed reply costs: beside the peers, and as it grows tenfold."""

import json
from itertools import product

from benchmarks import servers, workload
from benchmarks.row import Goal, Row, lead
from benchmarks.servers import APPENDING, OURS, PYODIDE, REACT, RUNTIMES
from benchmarks.workload import LATEST, REPLY_END, SPEED
from steadychat.server.live.pace import FRAME_SECONDS

CPU, UPDATES, LONG = "main-thread CPU (ms)", "updates a second", "tasks over 50 ms"
SERVER_CPU, BYTES = "server CPU (ms)", "sent (kB)"
HELD = {f"{name}, at our rate": name for name in REACT if "Streamdown" in name}
ONCE = [PYODIDE, *(name for name in REACT | HELD if "TanStack" not in name)]
SHAPES = ["prose", "one paragraph", "one code block", "one table"]
SHORT, LONGER, FAST = 30_000, 300_000, 12_000


def stream(tab, size=SHORT, speed=SPEED, **order):
    """Asks for a reply and watches it to its end. The marker is sought only once it is due."""
    tab.type("[data-composer]", json.dumps({"size": size, "speed": speed, **order}))
    tab.rest()
    tab.page.evaluate("bench.countUpdates()")
    with tab.working() as spent:
        tab.page.keyboard.press("Enter")
        tab.rest(size / speed)
        tab.page.evaluate("marker => bench.see(marker)", REPLY_END)
        tab.when(REPLY_END, 60)
        tab.rest()  # Settling the finished reply is part of its cost.
    updates = tab.page.evaluate("bench.updates")
    return spent | {UPDATES: 1000 * (len(updates) - 1) / (updates[-1] - updates[0])}


def beside_peers(run):
    def take(name):
        url = f"{pages[HELD[name]][0]}?every={FRAME_SECONDS}" if name in HELD else next(fresh[name])
        with run.tab() as tab:
            tab.open(url, LATEST, name in RUNTIMES)
            return stream(tab)

    names = run.chosen([*RUNTIMES, *REACT, *HELD, APPENDING])
    with servers.pages({HELD.get(name, name) for name in names}, copies=run.count) as pages:
        fresh = {name: iter(urls) for name, urls in pages.items()}
        run.interleave(names, take, ONCE)


def tenfold(run):
    def take(name):
        shape, size = cases[name]
        [session] = servers.seed(db, workload.conversation(5))
        with run.tab() as tab:
            frames = []
            tab.page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
            tab.open(f"{server.address}/c/{session}", "END-A5", python=True)
            before = server.cpu()
            spent = stream(tab, size, FAST, shape=shape)
            sent = sum(len(frame.encode()) for frame in frames)
            return spent | {SERVER_CPU: (server.cpu() - before) * 1000, BYTES: sent / 1000}

    cases = {case(shape, size): (shape, size) for shape, size in product(SHAPES, [SHORT, LONGER])}
    cases |= {case(shape, SHORT): (shape, SHORT) for shape in ("Chinese", "code-heavy")}
    with servers.scratch_db() as db, servers.product(db) as server:
        take(case("prose", SHORT))  # The first reply pays for imports, which would flatter a ratio.
        run.interleave(run.chosen(cases), take)


def case(shape, size):
    return f"{shape}, {size:,} characters"


def growth(shape):
    def figure(s):
        ratios = [
            s.median(case(shape, LONGER), name) / s.median(case(shape, SHORT), name)
            for name in (CPU, SERVER_CPU, BYTES)
        ]
        return max(ratios)

    return Goal(
        f"As {shape}, at most 11x in page CPU, server CPU and bytes", figure, "x", at_most=11
    )


ROWS = [
    Row(
        "stream",
        "A streamed reply of 30,000 characters",
        beside_peers,
        runs=3,
        goals=[
            Goal("3x less CPU than the best peer", lead(REACT, CPU), "x", at_least=3),
            Goal("Less CPU than the best peer at our rate", lead(HELD, CPU), "x", at_least=1),
            Goal("30 or more updates a second", lambda s: s.median(OURS, UPDATES), at_least=30),
            Goal("No task over 50 ms in any run", lambda s: s.worst(OURS, LONG), at_most=0),
        ],
    ),
    Row(
        "long",
        "A reply ten times as long, at six times the speed",
        tenfold,
        runs=1,
        goals=[*map(growth, SHAPES)],
    ),
]
