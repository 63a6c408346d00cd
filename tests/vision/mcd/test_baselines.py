"""A comparison means something only if the trackers compared with work."""

import pytest

from testkit.tracking.baselines import GradientMatching, MeanShift
from tests.vision.drawing import lit, room, with_ball


@pytest.mark.parametrize(("baseline", "gain"), [(MeanShift, 1), (GradientMatching, 1), (GradientMatching, 0.3)])
def test_a_baseline_follows_a_moving_ball(baseline, gain):
    tracker = baseline(lit(with_ball(room(), (100, 100))[0], 1), (70, 70, 61, 61))
    for n in range(1, 10):
        box = tracker(lit(with_ball(room(), (100 + 4 * n, 100 - 2 * n))[0], gain, seed=n))
    assert box == pytest.approx((106, 52, 61, 61), abs=3)
