import numpy as np
import pytest

from arbridge import Tracker
from arbridge.vision.colour.model import ColourModel
from arbridge.vision.colour.uv import BINS
from testkit.overlap import iou
from tests.vision.drawing import lit, room, with_ball


def taught(**options):
    tracker = Tracker("colour", **options)
    frame, mask = with_ball(room(), (100, 100))
    tracker.add("ball", lit(frame, 1), mask=mask)
    return tracker


def test_adaptation_is_equation_2_over_the_last_w_frames():
    training, *frames = np.random.default_rng(0).integers(1, 9, (6, 2, BINS**2)).astype(np.float32)
    model = ColourModel(training, gamma=0.7, window=3, smoothing=0)
    for counts in frames:
        model.adapt(counts)
    recent = sum(frames[-3:])
    assert model.table == pytest.approx(0.7 * training[0] / training.sum(0) + 0.3 * recent[0] / recent.sum(0))


def test_the_biggest_blob_is_the_object_and_its_span_follows_its_size():
    frame, mask = with_ball(with_ball(room(), (60, 60), 12)[0], (220, 150), 45)
    seen = taught().update(lit(frame, 1, seed=1))["ball"]
    assert iou(seen.full_mask(), mask) > 0.95
    assert seen.span == pytest.approx(91, abs=3)


def test_an_absent_object_is_lost_where_it_was_and_found_again():
    tracker = taught()
    for _ in range(10):
        seen = tracker.update(room())["ball"]
    assert (seen.state, seen.box, seen.full_mask().any()) == ("lost", (70, 70, 61, 61), False)
    assert tracker.update(with_ball(room(), (200, 90))[0])["ball"].centre == pytest.approx((200.5, 90.5), abs=1)


def drift(tracker):
    """The overlap after the ball's colour has slowly moved off the trained one."""
    for n in range(60):
        frame, mask = with_ball(room(), (100, 100), colour=(40 + 2 * n, 90 - n, 220))
        seen = tracker.update(lit(frame, 1, seed=n))["ball"]
    return iou(seen.full_mask(), mask)


def test_adaptation_follows_a_drifting_colour_unless_it_is_frozen():
    adapting, frozen = taught(gamma=0.2), taught(gamma=0.2)
    frozen.learning = False
    assert drift(adapting) > 0.95
    assert drift(frozen) == drift(taught(gamma=1)) == 0
