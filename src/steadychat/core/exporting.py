"""The range of a manuscript, as the reader typed it."""

MAX_DIGITS = 8


def questions(first: str, last: str) -> dict[str, int] | None:
    """The parameters that ask for it, or None if it is no range. An empty end is open."""
    ends = {}
    for name, typed in (("first", first), ("last", last)):
        if typed:
            if not typed.isdigit() or len(typed) > MAX_DIGITS or not int(typed):
                return None
            ends[name] = int(typed)
    return None if len(ends) == 2 and ends["first"] > ends["last"] else ends
