"""Learning and changes of source, from scripted fits through the estimator and the controller."""

import math
from dataclasses import replace

import numpy as np
import pytest

from arbridge.controller.tilt import turn_from_rest
from arbridge.quaternions import from_matrix, from_rotation_vector, multiply
from arbridge.sources.scene import BodyPose
from arbridge.state import IDENTITY, Axes, Kind
from testkit.controller.rig import degrees_between
from tests.controller.motions import Player, fit_at, seen_at

HERE = (0.0, 0.0, -0.5)


def about(x=0.0, y=0.0, z=0.0):
    return from_rotation_vector((x, y, z))


def fastest(player):
    return max(math.hypot(*state.velocity, *state.angular_velocity) for _, state in player.states)


def test_a_little_learning_moves_nothing_until_the_object_moves():
    player, learnt, nearer = Player(), about(0.15), (0.0, 0.0, -0.48)
    player.hold(HERE, 0.5, fit_at(HERE, IDENTITY))
    player.show(HERE, fit_at(nearer, learnt, before=(HERE, IDENTITY)))
    still = player.hold(HERE, 1, fit_at(nearer, learnt))
    assert (*still.position, *still.rotation, fastest(player)) == pytest.approx((*HERE, *IDENTITY, 0), abs=1e-6)
    for k in range(40):
        truth = multiply(about(z=k / 40), learnt)
        state = player.show(HERE, fit_at((k / 100, 0.0, -0.48), truth))
    assert degrees_between(state.rotation, truth) < 0.2
    assert state.position[2] == pytest.approx(-0.48, abs=0.001)
    assert max(math.hypot(*state.angular_velocity[:2]) for _, state in player.states) < 0.05


def test_a_large_correction_is_made_in_a_few_frames_with_fewer_axes_and_no_motion():
    player, learnt, nearer = Player(), about(0.9), (0.0, 0.0, -0.35)
    player.hold(HERE, 0.5, fit_at(HERE, IDENTITY))
    first = player.show(HERE, fit_at(nearer, learnt, before=(HERE, IDENTITY)))
    last = player.hold(HERE, 0.15, fit_at(nearer, learnt))
    assert (first.axes, last.axes) == (Axes.ROLL, Axes.ALL)
    assert degrees_between(first.rotation, IDENTITY) < 15
    assert (*last.position, *last.rotation) == pytest.approx((*nearer, *learnt), abs=1e-6)
    assert not any(player.hold(HERE, 0.5, fit_at(nearer, learnt)).buttons.values())
    assert fastest(player) < 1e-6


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0.7, 0.7, 0.1)])
def test_turned_right_round_rotation_and_angle_stay_continuous(axis):
    player, axis = Player(), np.divide(axis, np.linalg.norm(axis))
    for k in range(131):
        truth = about(*(axis * math.tau * min(k / 100, 1)).tolist())
        state = player.show(HERE, fit_at(HERE, truth))
        assert degrees_between(state.rotation, truth) < 1
        if 10 < k < 100:
            assert state.angular_velocity == pytest.approx(axis * math.tau * 0.3, abs=0.05)
    assert np.abs(np.diff([state.angle for _, state in player.states])).max() < 0.1
    assert math.remainder(state.angle, math.tau) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("narrowed", [0.5, 2.0])
def test_a_box_that_narrows_either_way_keeps_its_depth(narrowed):
    player, seen = Player(), seen_at(HERE)
    turned = player.poses.posed(replace(seen, span=seen.span * math.sqrt(0.5), stretch=narrowed))
    assert turned.pose.position[2] == pytest.approx(-0.5, rel=0.05)


def test_a_soft_thing_gives_up_its_tilt_as_it_moves():
    player = Player()
    player.hold(HERE, 0.2, fit_at(HERE, about(0.4)))
    player.poses.kind = Kind.SOFT
    for k in range(90):
        state = player.show((0.1 * math.sin(k / 8), 0.0, -0.5))
    assert (state.axes, *state.rotation) == (Axes.ROLL, *map(pytest.approx, IDENTITY))
    assert max(math.hypot(*state.angular_velocity) for _, state in player.states) < 1e-6


@pytest.mark.parametrize(
    ("pointing", "turn", "expected"),
    [
        ((0, 0, 1), about(y=0.3), (0.3, 0)),
        ((0, 0, 1), about(x=-0.3), (0, 0.3)),
        ((0, 0, 1), about(z=0.3), (0, 0)),
        ((0, 1, 0), about(z=-0.3), (0.3, 0)),
        ((0, 1, 0), about(x=-0.3), (0, 0.3)),
        ((1, 0, 0), about(z=0.3), (0, 0.3)),
    ],
)
def test_tilt_is_right_and_up(pointing, turn, expected):
    assert turn_from_rest(turn, IDENTITY, pointing) == pytest.approx(expected)


def test_tilt_has_a_dead_zone_a_range_and_a_rest():
    player = Player(tilt_range=0.5, tilt_dead_zone=0.1)
    tilts = [player.hold(HERE, 1, fit_at(HERE, about(y=angle))).tilt for angle in (0, 0.05, 0.3, -0.9)]
    assert np.array(tilts) == pytest.approx(np.array([(0, 0), (0, 0), (0.5, 0), (-1, 0)]), abs=0.02)
    player.controller.recentre()
    assert player.hold(HERE, 0.2, fit_at(HERE, about(y=-0.9))).tilt == (0, 0)


def test_a_matrix_gives_its_quaternion():
    for turn in np.random.default_rng(0).uniform(-3, 3, (50, 3)).tolist():
        assert degrees_between(from_matrix(BodyPose(HERE, about(*turn)).axes().tolist()), about(*turn)) < 1e-4
