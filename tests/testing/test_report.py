from xml.etree import ElementTree

import pytest

from steadychat.testing import Unsteady


def test_a_failure_names_the_frame_and_the_pixels_and_saves_evidence(visit, tmp_path):
    view = visit("no-correction", screenshots=True)
    view.reader.wheel(-100)
    view.page.evaluate("() => thread.loadOlder()")
    with pytest.raises(Unsteady) as failure, view:
        pass
    frame = next(n for n, frame in enumerate(view.frames) if frame["count"] == 40)
    failure.match(rf"jump in frame {frame}: 'Message 99\d, part \d\.' .* moved 832\.0 px down")
    folder = failure.value.folder
    assert folder.parent == tmp_path
    assert len(ElementTree.parse(folder / "plot.svg").findall("{*}polyline")) == 4
    before, after = ((folder / name).read_bytes() for name in ("before.jpg", "after.jpg"))
    assert before[:2] == after[:2] == b"\xff\xd8"
    assert before != after
    report = (folder / "report.html").read_text("utf-8")
    assert "moved 832.0 px down" in report
    assert report.count("data:image/jpeg") == 2


@pytest.mark.parametrize("selector", ["scroller", "bubbles"])
def test_a_selector_that_matches_nothing_cannot_pass(visit, selector):
    view = visit("correct", **{selector: ".misspelt"})
    with pytest.raises(AssertionError, match="Nothing was checked"):
        view.assert_still()


def test_cleared_frames_are_not_judged(visit):
    view = visit("no-correction")
    view.page.evaluate("() => thread.loadOlder()")
    view.clear()
    view.assert_still()
