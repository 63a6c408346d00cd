import math

import numpy as np
import pytest

from arbridge.state import Axes, Kind
from testkit.controller.footage import prop_clip
from testkit.controller.hands import presses

pytestmark = pytest.mark.footage


def states_of(data, name, frames=None):
    return [state for _, state in prop_clip(data, name, frames)]


@pytest.mark.parametrize("name", ["juggle-blue", "juggle-red", "green-ball-sunlit"])
def test_a_plain_ball_has_no_twist_however_it_was_taught(data, name):
    assert {(state.axes, state.twist) for state in states_of(data, name, 120)} == {(Axes.NONE, 0)}


@pytest.mark.parametrize("name", ["hand", "fist-over-face-rot270"])
def test_a_hand_ends_up_soft(data, name):
    last = states_of(data, name)[-1]
    assert (last.geometry.kind, last.axes) == (Kind.SOFT, Axes.ROLL)


@pytest.mark.parametrize("name", ["mug-webcam", "blue-toy", "cube-in-hand", "liquor"])
def test_with_no_size_nothing_is_pressed(data, name):
    assert presses(prop_clip(data, name)) == []


@pytest.mark.parametrize("name", ["charuco", "chess-sheet", "postcard"])
def test_a_print_neither_flips_nor_swings_as_it_is_learnt(data, name):
    spins = np.array([state.angular_velocity for state in states_of(data, name)])
    assert np.linalg.norm(spins, axis=1).max() < math.radians(360)
    if name == "postcard":
        assert np.linalg.norm(spins[:, :2], axis=1).max() < math.radians(100)
