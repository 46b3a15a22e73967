"""Which items leave a window that has grown past its maximum."""

from steadychat.core.items import NEWER, Held


def excess(positions: list[int], maximum: int, edge: str, held: Held) -> tuple[int, int]:
    """How many to drop from the head and from the tail, after growth at `edge`.

    The opposite side goes first. If the reader is there, the growth itself is given up instead.
    """
    over = len(positions) - maximum
    if over <= 0:
        return 0, 0
    spans = [held.near, held.selected if len(positions) <= 2 * maximum else None]
    first = min([span[0] for span in spans if span] + [positions[-1] + 1])
    last = max([span[1] for span in spans if span] + [positions[0] - 1])
    free_head, free_tail = max(0, first - positions[0]), max(0, positions[-1] - last)
    if edge == NEWER:
        head = min(over, free_head)
        return head, min(over - head, free_tail)
    tail = min(over, free_tail)
    return min(over - tail, free_head), tail
