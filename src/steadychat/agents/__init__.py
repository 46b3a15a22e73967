"""Responders made of other frameworks' agents. Each framework runs its own tools.

An option that is a function, sync or async, is called with the turn, and its result is used.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from steadychat import Responder

__all__ = ["from_ag_ui", "from_langgraph", "from_pydantic_ai"]


def from_pydantic_ai(agent: Any, **options: Any) -> Responder:
    """Answers with a Pydantic AI `Agent`. The options are those of `agent.run`, such as `deps`."""
    with _extra("pydantic-ai"):
        from steadychat.agents.pydantic_ai import responder
    return responder(agent, options)


def from_langgraph(
    graph: Any, *, answer: Callable[[Any, bool], Any] | None = None, **options: Any
) -> Responder:
    """Answers with a compiled graph whose state has `messages`.

    The options are those of `graph.astream`, such as `config` and `context`; `input` adds to the
    state. `answer(value, approved)` gives what `interrupt(value)` returns, by default `approved`.
    """
    with _extra("langgraph"):
        from steadychat.agents.langgraph import responder
    return responder(graph, answer, options)


def from_ag_ui(
    url: str,
    *,
    headers: Any = None,
    state: Any = None,
    forwarded_props: Any = None,
    timeout: float = 600,
) -> Responder:
    """Answers with the AG-UI agent at `url`, which may be silent for `timeout` seconds."""
    with _extra("ag-ui"):
        from steadychat.agents.ag_ui import responder
    options = {"headers": headers, "state": state, "forwarded_props": forwarded_props}
    return responder(url, timeout, options)


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f'This adapter needs an extra: pip install "steadychat[{name}]" ({error})'
        raise ImportError(advice) from error
