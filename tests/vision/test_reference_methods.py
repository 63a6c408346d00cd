"""What `colour` and `mcd` both owe to `Tracker`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbridge import Tracker
from arbridge.errors import InputError
from testkit.overlap import iou
from tests.vision.drawing import lit, room, with_ball

both = pytest.mark.parametrize("method", ["colour", "mcd"])


def taught(method):
    tracker = Tracker(method)
    frame, mask = with_ball(room(), (100, 100))
    assert iou(tracker.add("ball", lit(frame, 1), mask=mask).full_mask(), mask) == 1
    return tracker


@both
def test_a_still_object_stays_put(method):
    tracker = taught(method)
    for n in range(5):
        seen = tracker.update(lit(with_ball(room(), (100, 100))[0], 1, seed=n))["ball"]
        assert seen.box == pytest.approx((70, 70, 61, 61), abs=1)


@both
def test_a_recalled_object_is_lost_until_a_frame_shows_it(method):
    tracker = Tracker(method)
    assert tracker.adopt("ball", tracker.recall(taught(method).lesson("ball").views)).state == "lost"
    assert tracker.update(room(seed=1))["ball"].state == "lost"
    frame, mask = with_ball(room(seed=1), (230, 160))
    assert iou(tracker.update(frame)["ball"].full_mask(), mask) > 0.9


@both
def test_frames_may_change_size(method):
    frame, mask = (picture.repeat(4, 0).repeat(4, 1) for picture in with_ball(room(), (105, 100)))
    assert iou(taught(method).update(frame)["ball"].full_mask(), mask) > 0.85


@both
def test_a_black_frame_is_a_loss(method):
    assert taught(method).update(np.zeros((240, 320), np.uint8))["ball"].state == "lost"


@both
@given(st.tuples(*[st.integers(16, 90)] * 4), st.tuples(*[st.floats(0, 11)] * 2, *[st.floats(4, 120)] * 2))
def test_any_box_in_any_frame_gives_a_whole_observation(method, sides, box):
    rng = np.random.default_rng(0)
    first, other = (rng.integers(0, 256, (*shape, 3), np.uint8) for shape in (sides[:2], sides[2:]))
    tracker = Tracker(method)
    tracker.add("it", first, box=box)
    tracker.adopt("again", tracker.recall(tracker.lesson("it").views))
    for frame in (first, other):
        for seen in tracker.update(frame).values():
            assert seen.full_mask().shape == frame.shape[:2]
            assert 0 <= seen.confidence <= 1


@pytest.mark.parametrize(
    ("method", "option", "value"),
    [
        ("colour", "gamma", 1.5),
        ("colour", "gamma", float("nan")),
        ("colour", "window", 2.5),
        ("colour", "grow", 0.6),
        ("colour", "min_area", True),
        ("mcd", "weight", "0.5"),
        ("mcd", "diameter", 1),
        ("mcd", "statistic", "mode"),
    ],
)
def test_a_bad_option_is_named_with_its_value(method, option, value):
    with pytest.raises(InputError, match=f"{option} must be .*, not {value!r}"):
        Tracker(method, **{option: value})
