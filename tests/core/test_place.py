import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.core import place
from steadychat.core.place import Place


@given(st.integers(0, 99), st.integers(0, 4_000_000), st.integers(-4000, 4000), st.booleans())
def test_a_place_comes_back_from_its_address(part, offset, y, whole):
    here = Place("m1", y=y) if whole else Place("m1", part, offset, y)
    parameters = place.parameters("?" + here.query())
    assert vars(place.read(parameters["m"], parameters["at"])) == vars(here)


@pytest.mark.parametrize("at", ["", "0.3.0.15_-4", "_12", "p1c", "y", "p١c٢y3", "y" + "9" * 5000])
def test_an_earlier_releases_or_a_broken_place_is_its_messages_top(at):
    assert vars(place.read("m1", at)) == vars(Place("m1"))


def test_numbers_stay_small_enough_for_the_bridge():
    far = place.read("m1", "p99999999999c99999999999y-999999")
    assert max(far.part, far.offset) < 2**31
    assert far.y == -place.MAX_Y
