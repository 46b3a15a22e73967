import pytest

from steadychat.testing.motion import MOMENTUM_FRAMES, Attribution


def step(by, cause="other", **rest):
    return {"cause": cause, "by": by, "at_end": False, "lengthened": 0, "pushed": 0, **rest}


def frame(*steps, input=()):
    return {"steps": steps, "input": input}


UP = frame(input=["up"])
CASES = {
    "no input": ([frame(step(-50))], 0),
    "against the input": ([UP, frame(step(50))], 0),
    "long after the input": ([UP, *[frame()] * MOMENTUM_FRAMES, frame(step(-50))], 0),
    "a fling that outlasts the input": ([UP, *[frame(step(-1))] * 100], -100),
    "a write": ([UP, frame(step(-50), step(800, "write"), step(-5))], -55),
    "a glide": ([UP, frame(step(0, "glide")), frame(step(-50))], 0),
    "clamping": ([UP, frame(step(-50, at_end=True, lengthened=-60))], 0),
    "a wheel while the content shrinks as much": ([UP, frame(step(-1.8, lengthened=-1))], -1.8),
    "native anchoring": ([UP, frame(step(750, pushed=800))], -50),
    "native anchoring that did not act": ([UP, frame(step(-50, pushed=800))], -50),
    "a key that takes back the wheel": ([UP, frame(step(-111)), frame(step(55))], -56),
}


@pytest.mark.parametrize(("frames", "expected"), CASES.values(), ids=CASES)
def test_only_the_readers_own_scrolling_is_theirs(frames, expected):
    assert sum(map(Attribution().scrolled, frames)) == expected
