import math

import numpy as np
import pytest

from arbridge import Tracker
from arbridge.vision.mcd.distance import LONGEST, STATISTICS, colour_distances, edge_points
from arbridge.vision.mcd.target import BINS, Maps, Target, descend
from tests.vision.drawing import lit, room, with_ball


def slow_features(picture, sigma):
    edges = edge_points(picture)
    distances = colour_distances(picture, edges)
    density = np.zeros(BINS)
    for distance in distances[edges > 0]:
        bell = np.exp(-((np.arange(BINS) - int(distance / LONGEST * BINS)) ** 2) / 2)
        density += bell / bell.sum()
    rows, columns = np.indices(edges.shape)
    shape = sum(
        distances[y, x] * np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / (2 * sigma**2))
        for y, x in np.argwhere(edges)
    )
    return density / density.sum(), shape / math.sqrt((shape**2).sum())


def test_the_cost_is_equation_13():
    wall = np.full((60, 60, 3), 128, np.uint8)
    pictures = with_ball(wall, (30, 30), 16)[0], with_ball(wall, (28, 31), 14, (200, 250, 30))[0]
    (f_target, rho_target), (f, rho) = (slow_features(picture, 2) for picture in pictures)
    target, candidate = (Maps.of(picture, diameter=3, statistic="max", sigma=2) for picture in pictures)
    expected = 0.3 * np.abs(f_target - f).sum() / 2 + 0.7 / (rho_target * rho).sum()
    assert Target(target, 0.3).cost(candidate) == pytest.approx(expected, rel=0.01)
    assert Target(target, 0.3).cost(target) == pytest.approx(0.7, abs=1e-4)


def test_the_search_walks_to_the_minimum_within_bounds_or_stops_at_the_threshold():
    def bowl(place):
        return math.dist(place, (57, 3))

    assert descend(bowl, (0, 40), (90, 90), 0) == (57, 3)
    assert descend(bowl, (0, 40), (50, 90), 0) == (50, 3)
    assert descend(bowl, (55, 5), (90, 90), 10) == (55, 5)


@pytest.mark.parametrize("gains", [[1], [1, 0.7, 0.5, 0.35, 0.25], [(1, 1, 1), (1, 0.8, 0.25), (0.3, 0.9, 0.9)]])
def test_it_follows_through_dimming_and_coloured_lamps(gains):
    tracker = Tracker("mcd")
    tracker.add("ball", with_ball(room(), (60, 100))[0], box=(30, 70, 61, 61))
    for n in range(15):
        x, y = 60 + 11 * n, 100 + 3 * n
        frame = lit(with_ball(room(), (x, y))[0], gains[n * len(gains) // 15], seed=n)
        assert tracker.update(frame)["ball"].centre == pytest.approx((x + 0.5, y + 0.5), abs=2)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_every_statistic_follows(statistic):
    tracker = Tracker("mcd", statistic=statistic)
    tracker.add("ball", lit(with_ball(room(), (60, 100))[0], 1), box=(30, 70, 61, 61))
    seen = tracker.update(lit(with_ball(room(), (64, 97))[0], 1, seed=1))["ball"]
    assert seen.centre == pytest.approx((64.5, 97.5), abs=3)
