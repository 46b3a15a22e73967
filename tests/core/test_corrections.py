from steadychat.core import corrections
from steadychat.core.corrections import Correction


def test_what_is_typed_while_a_save_is_on_its_way_stays_open():
    correction = Correction(1, "old", "new")
    assert correction.save()
    correction.typed("newer")
    assert not correction.save()
    assert not correction.saved("new")
    assert (correction.base, correction.text) == ("new", "newer")


def test_only_changed_corrections_are_recorded_and_a_damaged_record_is_no_error():
    stored = corrections.record({"a": Correction(3, "x", "y"), "b": Correction(4, "x", "x")})
    assert {name: c.text for name, c in corrections.restore(stored).items()} == {"a": "y"}
    for damaged in ("", "{", "[[1]]", '[["a", 1, null, 2]]', "7"):
        assert corrections.restore(damaged) == {}


def test_words_are_found_nearest_to_the_guess_even_with_markdown_inside_them():
    text = "the long tide came. " * 3 + "Then the *long* tide went."
    assert corrections.locate("the long tide came.", text, 25) == 20
    assert corrections.locate("Then the long tide went.", text, 0) == 60
    assert corrections.locate("Not there at all", text, 7) == 7
