import cv2
import numpy as np
import pytest

from arbridge.quaternions import rotated
from arbridge.shapes import read_shape
from arbridge.state import Kind
from arbridge.vision.pose import geometry
from arbridge.vision.pose.geometry import FORWARD
from arbridge.vision.pose.hull import convex_hull
from testkit.mesh_checks import height_above, is_watertight, volume

FRONT = np.array([FORWARD])
ALL_ROUND = np.array([(np.sin(a), 0, np.cos(a)) for a in np.radians(range(0, 360, 20))])
RECTANGLE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def on_a_box(sides, count=2000):
    points = np.random.default_rng(0).uniform(-1, 1, (count, 3))
    return points / abs(points).max(axis=1, keepdims=True) * sides / 2


@pytest.mark.parametrize("seed", range(40))
def test_a_hull_is_closed_convex_and_close_to_its_points(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(random.integers(1, 3000 if seed % 2 else 12), 3))
    if seed % 3 == 0:
        points = points.round()
    if seed % 5 == 0:
        points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    points = points * random.choice([0, 0.01, 1, 1, 1], 3) @ cv2.Rodrigues(random.normal(size=3) * (seed % 4))[0]
    corners, faces = convex_hull(points)
    length = np.ptp(corners, axis=0).max()
    assert 4 <= len(corners) <= 64 and len(faces) == 2 * len(corners) - 4
    assert is_watertight(faces) and volume(corners - corners.mean(axis=0), faces) > 0
    assert height_above(corners, faces, corners) < 1e-6 * length
    assert height_above(corners, faces, points) < 0.05 * length


def test_a_slanted_box_is_measured_along_its_own_sides_despite_strays():
    turn = cv2.Rodrigues(np.array((0.3, 0.5, -0.2)))[0]
    strays = [(2, 0, 0), (0, -1.5, 1), (0.1, 0, -3)]
    points = np.vstack((on_a_box((0.5, 1, 0.2)) @ turn.T + (0.1, 0, 0), strays))
    found = geometry.of_rigid(0.2, points, ALL_ROUND, FORWARD)
    assert found.extents == pytest.approx((0.1, 0.2, 0.04), abs=0.004)
    assert found.centre == pytest.approx((0.02, 0, 0), abs=0.002)
    assert rotated((0, 1, 0), found.orientation) == pytest.approx(turn[:, 1], abs=0.03)
    assert rotated((0, 0, 1), found.orientation) == pytest.approx(turn[:, 2], abs=0.03)
    assert found.sides == 0xFFF


def test_an_object_seen_from_one_side_is_given_a_thickness_and_a_turned_card_loses_it():
    flat = np.column_stack((RECTANGLE * (0.6, 1), np.zeros(4)))
    assert geometry.of_rigid(1, flat, FRONT, FORWARD).extents == pytest.approx((0.6, 1, 0.42), abs=0.01)
    assert geometry.of_rigid(1, flat, ALL_ROUND, FORWARD).extents == pytest.approx((0.6, 1, 0), abs=0.01)


def test_a_known_shape_is_taken_as_it_is_and_points_from_the_middle_of_its_front():
    found = geometry.of_mesh(1, read_shape("box:6x8x2cm").vertices, FRONT, FORWARD)
    assert found.extents == pytest.approx((0.06, 0.08, 0.02), abs=1e-5)
    assert found.tip == pytest.approx((0, 0, 0.01), abs=1e-5)
    assert (len(found.hull), found.sides, found.orientation) == (8, 1, (0, 0, 0, 1))


@pytest.mark.parametrize("degrees", [0, 30, 100, 170, 200, 315])
def test_a_long_object_points_along_its_length_upper_end_first(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array(((cos, sin), (-sin, cos)))
    assert geometry.pointing_of(RECTANGLE * (190, 100) @ turn) == FORWARD
    pointing = geometry.pointing_of(RECTANGLE * (210, 100) @ turn * (1, -1))
    assert pointing == pytest.approx(np.array((cos, sin, 0)) * (1 if degrees < 180 else -1), abs=1e-4)
    points = on_a_box((1, 0.3, 0.3))
    points[:, :2] = points[:, :2] @ turn
    assert geometry.of_rigid(1, points, ALL_ROUND, pointing).tip == pytest.approx(np.divide(pointing, 2), abs=0.03)


def test_sides_count_from_the_front_towards_x_and_a_view_from_above_shows_none():
    assert geometry.sides_seen(np.array([(0, 0, 1), (1, 0, 0), (-0.5, 0, 0.87), (0, 0.99, -0.1)])) == 0b100000001001


def test_a_ball_a_stick_and_a_soft_thing():
    ball = geometry.of_ball(0.06)
    assert (ball.kind, ball.extents, ball.tip) == (Kind.BALL, (0.06,) * 3, (0, 0, 0.03))
    assert np.linalg.norm(ball.hull, axis=1) == pytest.approx(0.03, abs=1e-4)
    stick = geometry.of_stick(0.5, (0.6, -0.8, 0), 1.0, 0.04, -0.3)
    assert stick.tip == pytest.approx((0.15, -0.2, 0)) and stick.grip == pytest.approx((-0.09, 0.12, 0))
    assert rotated((0, 1, 0), stick.orientation) == pytest.approx(stick.pointing)
    assert volume(stick.hull, stick.faces) == pytest.approx(np.pi * 0.01**2 * 0.5, rel=0.12)
    soft = geometry.of_soft(0.1, RECTANGLE * (1, 0.5))
    assert soft.kind == Kind.SOFT and soft.extents == pytest.approx((0.05, 0.1, 0.035), abs=1e-3)
