"""The target model, the cost of a candidate (equation 13) and the search for the cheapest."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from arbridge.vision.mcd.distance import LONGEST, colour_distances, edge_points

BINS = 32
EPSILON = 1e-6

Place = tuple[int, int]
"""The x and y of a candidate's top left corner."""

_NO_EDGE = 255
_BINS_APART = np.subtract.outer(np.arange(BINS), np.arange(BINS))
_NORMAL_KERNEL = np.exp(-(_BINS_APART**2) / 2) / np.exp(-(_BINS_APART**2) / 2).sum(axis=1, keepdims=True)
_GRIDS = ((4, 3), (2, 1), (1, 1))
"""The stride between candidates, and how many lie to each side of the current place; coarse to fine."""


@dataclass(frozen=True)
class Maps:
    """What equation 13 needs of a picture: each edge point's histogram bin, and the shape map."""

    bins: np.ndarray
    shape: np.ndarray

    @classmethod
    def of(cls, picture: np.ndarray, *, diameter: int, statistic: str, sigma: float) -> Maps:
        edges = edge_points(picture)
        distances = colour_distances(picture, edges, diameter=diameter, statistic=statistic)
        bins = np.minimum(distances * np.float32(BINS / LONGEST), BINS - 1).astype(np.uint8)
        bins[edges == 0] = _NO_EDGE
        return cls(bins, cv2.GaussianBlur(distances, (2 * round(2.5 * sigma) + 1,) * 2, sigma))

    def cut(self, place: Place, size: tuple[int, int]) -> Maps:
        window = np.s_[place[1] : place[1] + size[1], place[0] : place[0] + size[0]]
        return Maps(self.bins[window], self.shape[window])

    def density(self) -> np.ndarray:
        """The histogram of the distances, smoothed by a normal kernel. It sums to 1, or to 0 with no edge."""
        counts = cv2.calcHist([self.bins], [0], None, [BINS], [0, BINS]).ravel()
        return counts @ _NORMAL_KERNEL / max(counts.sum(), 1)


class Target:
    """The histogram and the shape map of the object as it was taught. It is never updated."""

    def __init__(self, maps: Maps, weight: float) -> None:
        self.size = maps.shape.shape[1], maps.shape.shape[0]
        self._density = maps.density()
        self._shape = maps.shape / np.float32(cv2.norm(maps.shape) + EPSILON)
        self._weight = weight

    def cost(self, candidate: Maps) -> float:
        """Equation 13, with histograms that sum to 1 and shape maps of unit length: 1 − w for a perfect match."""
        difference = np.abs(self._density - candidate.density()).sum() / 2
        product = np.einsum("ij,ij", self._shape, candidate.shape) / (cv2.norm(candidate.shape) + EPSILON)
        return float(self._weight * difference + (1 - self._weight) / (product + EPSILON))

    def search(self, maps: Maps, start: Place, threshold: float) -> Place:
        """The cheapest place near `start`, or the first whose cost is within `threshold` of a perfect match's."""
        last = maps.shape.shape[1] - self.size[0], maps.shape.shape[0] - self.size[1]
        cost = cache(lambda place: self.cost(maps.cut(place, self.size)))
        return descend(cost, start, last, 1 - self._weight + threshold)

    def correlation(self, maps: Maps) -> np.ndarray:
        """The correlation coefficient, −1 to 1, of the shape map with each place of `maps`."""
        if not self._shape.any():
            return np.zeros((1, 1), np.float32)
        return cv2.matchTemplate(maps.shape, self._shape, cv2.TM_CCOEFF_NORMED)


def descend(cost: Callable[[Place], float], start: Place, last: Place, good_enough: float) -> Place:
    """Move to the cheapest candidate round the current place until none is cheaper, staying from (0, 0) to `last`."""
    here = min(max(start[0], 0), last[0]), min(max(start[1], 0), last[1])
    for stride, reach in _GRIDS:
        steps = range(-reach * stride, reach * stride + 1, stride)
        while cost(here) >= good_enough:
            around = [(here[0] + dx, here[1] + dy) for dx, dy in itertools.product(steps, steps)]
            best = min(((x, y) for x, y in around if 0 <= x <= last[0] and 0 <= y <= last[1]), key=cost)
            if cost(best) >= cost(here):
                break
            here = best
    return here
