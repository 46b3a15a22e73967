from itertools import count

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from steadychat.testing import Gate, serve

ASK = """(path) => {
  window.answers ??= [];
  const answer = async (response) => (response.ok ? await response.text() : response.status);
  fetch(path).then(answer, () => "dropped").then((text) => answers.push(text));
}"""


@pytest.fixture(scope="module")
def address():
    numbers = count()

    def home(request):
        nonlocal numbers
        numbers = count()
        return HTMLResponse()

    routes = [Route("/", home), Route("/next", lambda request: HTMLResponse(str(next(numbers))))]
    with serve(Starlette(routes=routes)) as address:
        yield address


@pytest.fixture
def gate(tab, address):
    tab.goto(address)
    with Gate(tab, "**/next?held") as gate:
        for held in (1, 2):
            tab.evaluate(ASK, "/next?held")
            gate.wait(held)
        yield gate


def answers(tab, count):
    tab.wait_for_function("(count) => answers.length === count", arg=count)
    return tab.evaluate("() => answers")


def test_held_responses_go_stale_and_arrive_in_the_order_chosen(tab, gate, address):
    assert gate.held == gate.requests == [f"{address}/next?held"] * 2
    tab.evaluate(ASK, "/next")
    assert answers(tab, 1) == ["2"]
    gate.release(1)
    assert answers(tab, 2) == ["2", "1"]
    gate.release()
    assert answers(tab, 3) == ["2", "1", "0"]


def test_a_response_fails_with_a_status_or_a_dropped_connection(tab, gate):
    gate.fail(503)
    assert answers(tab, 1) == [503]
    gate.fail()
    assert answers(tab, 2) == [503, "dropped"]


def test_an_open_gate_holds_nothing(tab, gate):
    gate.open()
    tab.evaluate(ASK, "/next?held")
    assert sorted(answers(tab, 3)) == ["0", "1", "2"]
