import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbridge.controller.align import fit_alignment
from arbridge.errors import InputError
from arbridge.quaternions import from_rotation_vector
from arbridge.sources.scene import BodyPose
from testkit.controller.rig import degrees_between

POINTS = np.array([(0, 0, -0.5), (0.2, 0, -0.6), (0, 0.2, -0.5), (-0.1, 0.1, -0.9)])
vectors = st.tuples(*[st.floats(-4, 4)] * 3)


@given(vectors, vectors, st.booleans(), st.sampled_from([3, 4]))
def test_any_rigid_transform_is_recovered_mirrored_or_not(turn, shift, mirrored, count):
    rotation = from_rotation_vector(turn)
    play = POINTS @ BodyPose(shift, rotation).axes().T + shift
    shown = POINTS * (-1 if mirrored else 1, 1, 1)
    fit = fit_alignment(np.stack([shown, play], axis=1)[:count].tolist(), mirrored=mirrored)
    assert degrees_between(fit.rotation, rotation) < 1e-3
    assert (*fit.translation, fit.residual, fit.scale) == pytest.approx((*shift, 0, 1), abs=1e-6)


def test_a_wrong_size_shows_in_the_residual_and_the_scale():
    fit = fit_alignment(np.stack([POINTS, 1.5 * POINTS], axis=1), mirrored=False)
    assert (fit.scale, fit.residual) == pytest.approx((1.5, 0.5 * math.sqrt(POINTS.var(axis=0).sum())))


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ([[(k / 5, k % 2 * 0.004, -1)] * 2 for k in range(5)], "on a line"),
        ([[(0, 0, -1)] * 2] * 4, "on a line"),
        ([[point, (k, 0, 0)] for k, point in enumerate(POINTS)], "line in play space"),
        ([[(0, 0, 0)] * 2] * 2, "needs 3"),
        ([[(0, 0, 0)] * 2] * 10_001, "needs 3 to 10000"),
        ([[(0, 0, math.nan)] * 2] * 3, "finite"),
        ([[(0, 0)] * 2] * 3, "three finite numbers"),
        ("abc", "two points"),
        (None, "two points"),
    ],
)
def test_unusable_pairs_are_refused(pairs, words):
    with pytest.raises(InputError, match=words):
        fit_alignment(pairs, mirrored=False)
