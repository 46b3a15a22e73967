from steadychat.core.follow import ON_SCREEN_MS, Follow


def reader(*bottoms, streamed=True):
    """Someone who has scrolled up, while the bottom moved to each of these in turn."""
    follow = Follow(following=False)
    for bottom in bottoms:
        follow.laid_out(bottom, 0, streamed)
    return follow


def arrives(follow, top, now=0, at_live_edge=True):
    follow.scrolled_down(top, now, at_live_edge)
    return follow.following


def test_only_the_bottom_of_the_live_edge_starts_following():
    late = ON_SCREEN_MS
    assert not arrives(reader(1000), 999, late)
    assert not arrives(reader(1000), 1000, late, at_live_edge=False)
    assert arrives(reader(1000), 1000, late)


def test_the_bottom_that_a_growing_reply_has_just_left_counts_for_a_moment():
    assert arrives(reader(1000, 1200), 1000, now=ON_SCREEN_MS - 1)
    assert not arrives(reader(1000, 1200), 1000, now=ON_SCREEN_MS)
    assert not arrives(reader(1000, 1200, streamed=False), 1000)


def test_a_smooth_scroll_need_only_reach_the_bottom_that_it_aimed_at():
    for rested, follows in ((False, True), (True, False)):
        follow = reader(1000)
        follow.pushed_down(400, at_live_edge=True)
        follow.laid_out(1500, 0, streamed=True)
        if rested:
            follow.rested()
        assert arrives(follow, 1000, now=5000) == follows


def test_arrivals_are_unseen_only_until_the_reader_follows():
    follow = reader(1000)
    follow.arrived(2)
    assert follow.unseen == 2
    follow.pushed_down(1000, at_live_edge=True)
    follow.arrived(1)
    assert (follow.following, follow.unseen) == (True, 0)
