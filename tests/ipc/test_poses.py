import math
import random

import numpy as np
import pytest

from arbridge.controller.align import fit_alignment
from arbridge.ipc.clock import ClockOffset
from arbridge.ipc.poses import MAX_EXTRAPOLATION, Alignment, extrapolated
from arbridge.state import Presence
from testkit.scripted import make_object

HALF = math.sqrt(0.5)
MOVING = {"velocity": (1.0, -2.0, 0.5), "angular_velocity": (3.0, -1.0, 5.0), "rotation": (0.1, 0.7, -0.1, 0.7)}


def matrix(q):
    x, y, z, w = q
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def test_extrapolation_turns_about_the_axes_of_space_not_of_the_object():
    each = make_object(velocity=(1, 0, 0), angular_velocity=(0, 0, 10 * math.pi), rotation=(HALF, 0, 0, HALF))
    later = extrapolated(each, 0.05)
    assert later.position == pytest.approx((0.05, 0, -0.5))
    assert matrix(later.rotation) == pytest.approx(matrix((0, 0, HALF, HALF)) @ matrix(each.rotation))
    assert (later.box, each.position) == (each.box, (0, 0, -0.5))


def test_extrapolation_is_bounded_and_leaves_a_lost_object_alone():
    assert extrapolated(make_object(**MOVING), 10).position[0] == MAX_EXTRAPOLATION
    assert extrapolated(make_object(**MOVING), -1).position[0] == 0
    assert extrapolated(make_object(state=Presence.LOST, **MOVING), 0.05).position[0] == 0


def test_30_states_a_second_drawn_at_90_show_no_steps():
    drawn = []
    for tick in range(90):
        now = tick / 90
        captured = (now - 0.01) // (1 / 30) / 30
        each = make_object(position=(math.sin(captured), 0, -1), velocity=(math.cos(captured), 0, 0))
        drawn.append(extrapolated(each, now - captured).position[0])
    assert np.abs(np.diff(drawn) * 90 - np.cos((np.arange(89) + 0.5) / 90)).max() < 0.1


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_alignment_puts_poses_and_their_motion_in_the_play_space(mirrored):
    turn, shift, mirror = matrix((0.5, 0.1, -0.5, 0.7)), np.array([1, 2, 3]), np.diag([-1 if mirrored else 1, 1, 1])
    seen = np.random.default_rng(2).uniform(-0.5, 0.5, (6, 3))
    fit = fit_alignment([(point, turn @ mirror @ point + shift) for point in seen], mirrored=mirrored)
    alignment = Alignment(fit.rotation, fit.translation, mirrored, fit.residual)
    each = make_object(position=(0.2, 0.1, -0.8), **MOVING)
    aligned = alignment.apply(each)
    assert aligned.position == pytest.approx(turn @ mirror @ each.position + shift)
    assert matrix(aligned.rotation) == pytest.approx(turn @ mirror @ matrix(each.rotation) @ mirror)
    one_way, other_way = extrapolated(aligned, 0.08), alignment.apply(extrapolated(each, 0.08))
    assert one_way.position + one_way.rotation == pytest.approx(other_way.position + other_way.rotation)


def converse(clock, start, seconds, offset, *, read_every=1e-6):
    """30 states and 4 pongs a second over a link that takes 5 ms and more each way."""
    chance = random.Random(3)
    for tick in range(seconds * 30):
        now = start + tick / 30 + chance.uniform(0, 0.02)
        sent = now + 0.005 + chance.expovariate(500)
        received = math.ceil((sent + 0.005 + chance.expovariate(500)) / read_every) * read_every
        clock.observe(sent=sent + offset(sent), received=received, **({} if tick % 8 else {"asked": now}))


def test_the_clock_offset_is_right_for_a_client_that_reads_once_a_frame():
    clock = ClockOffset()
    converse(clock, 0, 4, lambda now: -86_400.0, read_every=1 / 60)
    assert clock.seconds(local=False) == pytest.approx(-86_400, abs=0.001)


def test_the_clock_offset_follows_drift_and_jumps():
    clock = ClockOffset()
    converse(clock, 0, 300, lambda now: 100e-6 * now)
    assert clock.seconds(local=False) == pytest.approx(0.03, abs=0.001)
    for start, jump in ((300, 3600), (302, -50)):
        converse(clock, start, 2, lambda now, jump=jump: jump)
        assert clock.seconds(local=False) == pytest.approx(jump, abs=0.001)


def test_a_local_client_takes_the_clocks_as_one_only_if_they_can_be():
    for offset in (0.0, 7.0):
        clock = ClockOffset()
        clock.observe(sent=1.001 + offset, received=1.010, asked=1.0)
        assert clock.seconds(local=True) == pytest.approx(offset, abs=offset and 0.005)
