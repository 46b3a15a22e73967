import pytest

from steadychat.core.exporting import questions


def test_an_empty_end_of_a_range_is_open():
    assert questions("", "") == {}
    assert questions("", "07") == {"last": 7}
    assert questions("9", "10") == {"first": 9, "last": 10}


@pytest.mark.parametrize("ends", [("3", "2"), ("0", ""), ("-1", ""), ("", "1.5"), ("9" * 20, "")])
def test_what_is_no_range_is_refused(ends):
    assert questions(*ends) is None
