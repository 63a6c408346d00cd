import math

import numpy as np
import pytest

from arbridge.errors import InputError
from arbridge.ipc.commands import Teach
from arbridge.lens import lens_from_fov
from arbridge.pipeline.mirror import mirrored_state
from arbridge.pipeline.step import Pipeline
from arbridge.state import BUTTONS, Lens, ObjectState, Presence
from testkit import clips
from testkit.overlap import iou

FLIP = np.diag([-1.0, 1.0, 1.0])
OFF_CENTRE = Lens(*clips.SIZE, 300.0, 300.0, 150.0, 125.0)


def matrix(quaternion):
    *axis, w = quaternion
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def last_snapshot(shown, teach, *, mirrored):
    """What clients get when the pictures that they see are `shown`."""
    pipeline = Pipeline("fused", OFF_CENTRE, mirrored=mirrored)
    frames = [clips.frame(n, np.ascontiguousarray(each[:, ::-1]) if mirrored else each) for n, each in enumerate(shown)]
    pipeline.adopt("it", pipeline.study(frames[0], pipeline.locate(teach, frames[0])))
    return [pipeline.step(frame) for frame in frames][-1].snapshot


def test_rotations_and_spins_are_those_of_the_mirrored_world():
    quaternion, spin, arm = np.array([1, 2, 3, 4]) / math.sqrt(30), (0.3, -0.5, 0.7), np.array([0.2, 0.1, -0.4])
    state = ObjectState(
        Presence.TRACKED, (1, 2, 3, 4), 1, (1, 2, -3), rotation=tuple(quaternion), angular_velocity=spin
    )
    mirrored = mirrored_state(state, 100)
    np.testing.assert_allclose(matrix(mirrored.rotation), FLIP @ matrix(quaternion) @ FLIP)
    np.testing.assert_allclose(np.cross(mirrored.angular_velocity, FLIP @ arm), FLIP @ np.cross(spin, arm))
    assert mirrored_state(mirrored, 100) == state


def test_only_left_and_right_flicks_change_places():
    counts = {button: 2 * number for number, button in enumerate(BUTTONS)}
    state = ObjectState(
        Presence.TRACKED, (1, 2, 3, 4), 1, (0, 0, -1), angle=0.5, twist=0.25, tilt=(0.1, 0.2), buttons=counts
    )
    mirrored = mirrored_state(state, 100)
    assert mirrored.buttons == counts | {"flick_left": counts["flick_right"], "flick_right": counts["flick_left"]}
    assert (mirrored.angle, mirrored.twist, mirrored.tilt) == (-0.5, -0.25, (-0.1, 0.2))


@pytest.mark.parametrize("mirrored", [False, True])
def test_right_and_up_in_the_picture_are_right_and_up_in_space(mirrored):
    shown = [clips.picture(clips.ball_at(index)) for index in range(20)]
    snapshot = last_snapshot(shown, Teach(box=clips.ball_box()), mirrored=mirrored)
    ball, lens = snapshot.objects["it"], snapshot.lens
    assert snapshot.mirrored is mirrored
    assert lens.cx == (170 if mirrored else 150)
    assert ball.box == pytest.approx(clips.ball_box(19), abs=3)
    assert min(*ball.stick, *ball.velocity[:2]) > 0
    x, y, z = ball.position
    assert (lens.cx + lens.fx * x / -z, lens.cy - lens.fy * y / -z) == pytest.approx(clips.ball_at(19), abs=3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("teach", [Teach(box=clips.ELL_BOX), Teach(point=(230, 190))], ids=["box", "point"])
def test_an_l_of_odd_width_lies_on_its_object(mirrored, teach):
    ell = last_snapshot([clips.picture()], teach, mirrored=mirrored).objects["it"]
    x, y, w, h = ell.mask.rect
    drawn = np.zeros((clips.HEIGHT, clips.WIDTH), bool)
    drawn[y : y + h, x : x + w] = ell.mask.pixels
    truth = clips.ell_mask() > 0
    assert iou(drawn, truth) > 0.85
    assert np.argwhere(drawn).mean(axis=0) == pytest.approx(np.argwhere(truth).mean(axis=0), abs=1)
    assert [*ell.outline.min(axis=0), *np.ptp(ell.outline, axis=0)] == pytest.approx(clips.ELL_BOX, abs=2)
    across, down = ell.outline.T
    assert np.sum(across * np.roll(down, -1) - down * np.roll(across, -1)) < 0, "it winds the same way either way"


def test_a_refusal_quotes_the_place_as_it_was_given():
    pipeline = Pipeline("fused", lens_from_fov(*clips.SIZE), mirrored=True)
    with pytest.raises(InputError, match="box 400,10,20,20 is outside"):
        pipeline.locate(Teach(box=(400, 10, 20, 20)), clips.frame(0))
    assert pipeline.locate(Teach(point=(0, 5)), clips.frame(0)).point[0] < clips.WIDTH
