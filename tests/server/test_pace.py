from steadychat.server.live.pace import FRAME_SECONDS, Pace


def settled(replies, capacity, pace=None):
    """On a loop that runs late whenever it is asked for more than `capacity` frames a second."""
    pace = pace or Pace()
    pace.replies = replies
    for _ in range(20_000):
        pace.woke(0.05 if replies / pace.interval > capacity else 0)
    return pace


def test_many_replies_get_as_many_frames_as_the_loop_can_take():
    for capacity in (1500, 4000):
        assert 0.95 < 200 / settled(200, capacity).interval / capacity < 1.05


def test_a_few_replies_keep_the_full_rate_on_a_loop_that_something_else_holds_up():
    assert settled(5, capacity=0).interval == FRAME_SECONDS


def test_the_full_rate_returns_when_the_crowd_has_gone():
    assert settled(1, 1500, settled(200, 1500)).interval == FRAME_SECONDS
