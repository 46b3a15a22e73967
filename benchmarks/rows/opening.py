"""Cold opens, beside the React peers and the Python frameworks."""

from functools import partial

from benchmarks import measure, servers
from benchmarks.row import Goal, Row, lead
from benchmarks.servers import FRAMEWORKS, ONE_LINE, OURS, PYODIDE, REACT, RENDERED, RUNTIMES
from benchmarks.workload import LATEST

VISIBLE, READY, MEMORY = "visible (ms)", "Python ready (ms)", "renderer (MB)"
FRAMEWORK_SECONDS = 45


def cold_open(run, phone=False):
    def take(name):
        with run.tab() as tab:
            if phone:
                tab.slow_down()
            with tab.traced():
                return tab.open(pages[name][0], LATEST, name in RUNTIMES, seconds=90)

    names = run.chosen([*RUNTIMES, *REACT, RENDERED, ONE_LINE])
    with servers.pages(names) as pages:
        for name in names:
            warm(run, pages[name][0], name in RUNTIMES)
        run.interleave(names, take, once=[PYODIDE] if phone else [])


def warm(run, url, python, seconds=60):
    with measure.tab(run.browser) as tab:
        tab.open(url, LATEST, python, seconds)


def frameworks(run):
    def take(name, url):
        with run.tab() as tab:
            visible = tab.open(url, LATEST, name in RUNTIMES, FRAMEWORK_SECONDS)[VISIBLE]
            tab.rest(1)
            return {VISIBLE: visible} | tab.renderer_memory()

    def framework(name):
        with servers.framework(name) as server:
            warm(run, server.address, False, FRAMEWORK_SECONDS)
            return take(name, server.address)

    ours = run.chosen(RUNTIMES)
    with servers.pages(ours) as pages:
        for name in ours:
            warm(run, pages[name][0], True)
        run.interleave(ours, lambda name: take(name, pages[name][0]))
    for name in run.chosen(FRAMEWORKS):
        run.sample(name, framework)


def sooner(times):
    text = f"{times}x sooner than the best peer that renders in the browser"
    return Goal(text, lead(REACT, VISIBLE), "x", at_least=times)


PYTHON_IN_TIME = Goal(
    "Python runs no later than that peer shows text", lead(REACT, VISIBLE, READY), "x", at_least=1
)
NEAR_THE_LIMIT = Goal(
    "Within 1.5x of one line of HTML",
    lambda s: s.median(OURS, VISIBLE) / s.median(ONE_LINE, VISIBLE),
    "x",
    at_most=1.5,
)
ROWS = [
    Row(
        "open",
        "Cold open",
        cold_open,
        runs=7,
        goals=[sooner(3.5), NEAR_THE_LIMIT, PYTHON_IN_TIME],
    ),
    Row(
        "phone",
        "Cold open on a slow phone",
        partial(cold_open, phone=True),
        runs=3,
        goals=[sooner(4), PYTHON_IN_TIME],
    ),
    Row(
        "frameworks",
        "Cold open beside the Python frameworks",
        frameworks,
        runs=3,
        goals=[
            Goal("50x sooner than the best", lead(FRAMEWORKS, VISIBLE), "x", at_least=50),
            Goal("8x less memory than the best", lead(FRAMEWORKS, MEMORY), "x", at_least=8),
        ],
    ),
]
