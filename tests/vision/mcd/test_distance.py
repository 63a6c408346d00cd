import itertools
import math
import statistics

import numpy as np
import pytest

from arbridge.vision.mcd.distance import STATISTICS, colour_distance_map, colour_distances, edge_points, neighbourhood

SLOW = {"max": max, "min": min, "mean": statistics.mean, "median": statistics.median}


@pytest.mark.parametrize("diameter", [2, 3, 5])
@pytest.mark.parametrize("statistic", STATISTICS)
def test_the_kernel_is_equation_11(statistic, diameter):
    rng = np.random.default_rng(1)
    picture, points = rng.integers(0, 256, (7, 9, 3), np.uint8), rng.integers(0, 2, (7, 9), np.uint8)
    expected = np.zeros((7, 9))
    for y, x in np.argwhere(points):
        near = [p for p in itertools.product(range(-9, 18), repeat=2) if math.dist(p, (y, x)) <= diameter / 2]
        colours = [picture[np.clip(row, 0, 6), np.clip(column, 0, 8)].tolist() for row, column in near]
        expected[y, x] = SLOW[statistic](math.dist(p, q) for p, q in itertools.combinations(colours, 2))
    assert colour_distances(picture, points, diameter=diameter, statistic=statistic) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("diameter", range(2, 10))
def test_l_bounds_the_distance_between_any_two_pixels(diameter):
    assert (
        diameter - 1 <= max(math.dist(*two) for two in itertools.combinations(neighbourhood(diameter), 2)) <= diameter
    )


def test_added_light_changes_nothing():
    picture = np.random.default_rng(2).integers(0, 150, (12, 12, 3), np.uint8)
    assert np.array_equal(colour_distances(picture), colour_distances(picture + np.array([100, 7, 40], np.uint8)))


def test_edges_survive_dimming():
    picture = np.full((40, 40, 3), 40, np.uint8)
    picture[10:30, 10:30] = 200
    assert edge_points(picture // 10).any(axis=1).sum() >= 20


def test_a_blank_frame_has_a_black_map():
    assert not colour_distance_map(np.full((20, 30, 3), 90, np.uint8)).any()
