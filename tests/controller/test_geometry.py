import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from arbridge.sources.scene import Ball, Card, Pose, Renderer, leaf, lens_of, postcard, turned
from arbridge.state import Axes, Presence
from arbridge.vision.geometry.measurer import Measurer
from arbridge.vision.observation import Observation
from arbridge.vision.view import View
from testkit.controller.footage import real_clip
from testkit.controller.rig import (
    BALL,
    CARD,
    LENS,
    Rig,
    degrees_between,
    ease,
    fingers,
    position_error,
    stand_in,
    sweep,
    tumble,
)

HERE = Pose((0.0, 0.0, -0.5))
BODIES = pytest.mark.parametrize("body", [BALL, CARD], ids=["ball", "card"])


def worst_position(shots):
    return max(position_error(shot.state, shot.pose) for shot in shots)


def rotation_errors(shots):
    return np.array([degrees_between(shot.state.rotation, shot.pose.rotation) for shot in shots])


def taught(body, pose=HERE):
    *_, view = next(Rig(body).observe(lambda time: pose, 1))
    return Measurer([view])


def measure(measurer, body, pose, frame=None, lens=LENS):
    frame = next(Rig(body, lens=lens).film(lambda time: pose, 1))[2] if frame is None else frame
    return measurer.measure(frame, stand_in(body, pose, lens, np.random.default_rng(0)), lens)


@BODIES
@pytest.mark.parametrize("depth", [0.5, 1.0, 2.0])
@pytest.mark.parametrize("spot", [(0, 0), (-0.48, 0.24), (0.48, -0.24)])
def test_position_is_right_near_and_far_in_the_middle_and_the_corners(body, depth, spot):
    position = (spot[0] * depth, spot[1] * depth, -depth)
    fit = measure(taught(body), body, Pose(position)).fit
    assert math.dist(np.multiply(fit.position, body.size), position) < 0.015 * math.hypot(*position)


@BODIES
def test_the_default_tracker_and_the_fit_hold_a_still_object_still(body):
    shots = Rig(body, method="fused").run(lambda time: HERE, 1)
    assert shots[-1].state.axes == (Axes.NONE if body is BALL else Axes.ALL)
    assert (np.std([shot.state.position for shot in shots], axis=0) < (0.0003, 0.0003, 0.0015)).all()
    assert worst_position(shots) < 0.01


def test_fingers_do_not_move_a_ball():
    shots = Rig(BALL, extras=fingers).run(lambda time: HERE, 0.8)
    assert all(shot.fitted for shot in shots)
    assert worst_position(shots) < 0.003


@BODIES
def test_motion_blur_and_a_change_of_light_do_not_spoil_the_fit(body):
    shots = Rig(body, lamp=lambda time: (1 - time, 1 - 1.2 * time, 1 - 1.3 * time)).run(sweep, 0.6)
    assert all(shot.fitted for shot in shots)
    assert worst_position(shots) < 0.01


def test_a_ball_partly_outside_the_frame_is_still_measured():
    fit = measure(taught(BALL), BALL, Pose((0.305, 0.0, -0.5))).fit
    assert np.multiply(fit.position, BALL.size) == pytest.approx((0.305, 0, -0.5), abs=0.005)


@BODIES
def test_distortion_is_undone(body):
    lens, pose = replace(LENS, k1=-0.2, k2=0.05), Pose((0.25, 0.12, -0.6))
    matrix = np.array([[lens.fx, 0, lens.cx - 0.5], [0, lens.fy, lens.cy - 0.5], [0, 0, 1]])
    maps = cv2.initInverseRectificationMap(matrix, np.array([-0.2, 0.05, 0, 0]), None, matrix, (1280, 720), cv2.CV_32F)
    frame = cv2.remap(next(Rig(body).film(lambda time: pose, 1))[2], *maps, cv2.INTER_LINEAR)
    fit = (
        taught(body).measure(frame, stand_in(body, Pose((0.25, 0.12, -0.63)), LENS, np.random.default_rng(0)), lens).fit
    )
    assert np.multiply(fit.position, body.size) == pytest.approx(pose.position, abs=0.006)


@pytest.mark.parametrize("depth", [0.5, 1.5])
def test_a_card_gives_all_three_axes_without_flips_or_drift(depth):
    path = tumble(depth)
    shots = Rig(CARD, rate=15).run(path, 5)
    assert all(shot.state.axes == Axes.ALL for shot in shots)
    assert np.median(rotation_errors(shots)) < 1
    assert rotation_errors(shots).max() < 5
    assert shots[-1].state.angle == pytest.approx(shots[-1].time, abs=0.01)


@pytest.mark.parametrize(("yaw", "pitch"), [(0.35, 0.0), (-0.2, 0.25)])
def test_a_card_taught_at_a_slant_is_put_right_as_it_turns(yaw, pitch):
    def path(time):
        return Pose(HERE.position, turned(yaw=yaw + 0.5 * math.sin(2 * time), pitch=pitch - 0.4 * math.sin(3 * time)))

    assert rotation_errors(Rig(CARD, rate=15).run(path, 3))[-15:].max() < 3


@pytest.mark.parametrize("roll", [0.0, 1.5, math.pi, -2.2])
def test_a_card_is_found_again_at_any_roll_and_tilt(roll):
    measurer, pose = taught(CARD), Pose((0.1, 0.0, -0.7), turned(yaw=0.7, roll=roll))
    measure(measurer, CARD, HERE)
    frame = next(Rig(CARD).film(lambda time: pose, 1))[2]
    measurer.measure(frame, Observation(Presence.LOST, (0, 0, 9, 9), 0.0, (1280, 720), 9), LENS)
    fits = [measure(measurer, CARD, pose, frame).fit for _ in range(5)]
    assert cv2.Rodrigues(np.array(fits[-1].turn))[0] == pytest.approx(pose.axes(), abs=0.03)


def test_a_flat_print_of_another_outline_earns_full_rotation_by_tilting():
    picture = cv2.cvtColor(postcard(), cv2.COLOR_BGR2BGRA)
    picture[..., 3] = cv2.ellipse(np.zeros((420, 592), np.uint8), (296, 210), (294, 180), 0, 0, 360, 255, -1)
    shots = Rig(Card(picture)).run(lambda time: Pose(HERE.position, turned(yaw=0.6 * ease(time * 2))), 1.2)
    assert (shots[0].state.axes, shots[-1].state.axes) == (Axes.ROLL, Axes.ALL)


@pytest.mark.parametrize(
    "body", [Card(leaf(), 0.08), Card(np.full((90, 100, 3), 200, np.uint8))], ids=["leaf", "blank"]
)
def test_other_things_keep_to_the_box(body):
    assert not any(shot.fitted for shot in Rig(body).run(lambda time: HERE, 0.5))


@pytest.mark.parametrize(("body", "other"), [(BALL, Card(postcard(), 0.067, 0.067)), (CARD, Ball(0.148))])
def test_no_fit_is_given_when_the_tracker_holds_something_else(body, other):
    measurer = taught(body)
    assert measure(measurer, body, HERE).fit
    assert measure(measurer, other, HERE).fit is None


@BODIES
@pytest.mark.parametrize("box", [(-900, -900, 50, 50), (1275, 715, 300, 300), (0, 0, 1, 1), (-4e3, -4e3, 9e3, 9e3)])
def test_a_wild_observation_gives_no_fit(body, box):
    measurer, frame = taught(body), Renderer(LENS, Rig(body).background).render({})
    measure(measurer, body, HERE)
    assert measurer.measure(frame, Observation(Presence.TRACKED, box, 1.0, (1280, 720), box[2]), LENS).fit is None


@pytest.mark.parametrize("shape", [(1, 1), (4, 4), (4, 256), (40, 40)])
@pytest.mark.parametrize("cover", [0, 255])
def test_any_stored_view_can_be_used(shape, cover):
    lens = lens_of((64, 48))
    picture = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    view = View(picture, np.full(shape, cover, np.uint8), (0, 0, *shape[::-1]), 0.5, picture[0])
    seen = Observation(Presence.TRACKED, (10, 5, 40, 40), 1.0, (64, 48), 40)
    assert Measurer([view]).measure(np.zeros((48, 64, 3), np.uint8), seen, lens).fit is None


@pytest.mark.footage
@pytest.mark.parametrize(
    ("clip", "axes"), [("green-ball-sunlit.mp4", Axes.NONE), ("hand", Axes.ROLL), ("mug-webcam.mp4", Axes.ROLL)]
)
def test_real_objects_are_taken_for_what_they_are(data, clip, axes):
    assert np.mean([state.axes == axes for _, state in real_clip(data, clip)]) > 0.8
