"""Cuts a path into strokes: runs in one direction that speed up and slow down again."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from arbridge.state import Vector

_END_SHARE = 0.4
"""A stroke is the part of a run in which the speed is above this share of its peak."""
_MEMORY_SECONDS = 0.6


class Stroke(NamedTuple):
    start: float
    end: float
    travel: Vector
    peak: float
    """The top speed."""
    distance: float

    @property
    def pace(self) -> float:
        """The seconds that it would take at its top speed: about half of the whole movement, at any frame rate."""
        return self.distance / self.peak


class Strokes:
    """Finds strokes along some of the three axes.

    Attributes
    ----------
    speed
        Over the last step.
    """

    def __init__(self, axes: Sequence[int]) -> None:
        self.speed = 0.0
        self._weights = [float(axis in axes) for axis in range(3)]
        self._path: deque[tuple[float, Vector, Vector]] = deque()
        """Time, position, and the velocity that led there."""
        self._fastest: Vector = (0.0, 0.0, 0.0)
        self._peak = 0.0

    def update(self, time: float, position: Vector, slowest: float) -> Stroke | None:
        """The stroke that has just ended, if there is one with a top speed of at least `slowest`."""
        path, velocity, stroke = self._path, (0.0, 0.0, 0.0), None
        if path:
            (then, (x, y, z), _), (wx, wy, wz) = path[-1], self._weights
            rate = 1 / (time - then)
            velocity = wx * rate * (position[0] - x), wy * rate * (position[1] - y), wz * rate * (position[2] - z)
        self.speed = math.hypot(*velocity)
        if self._peak and not self._belongs(velocity):
            stroke = self._cut()
            self._peak = 0.0
        if self.speed >= slowest and self.speed > self._peak:
            self._fastest, self._peak = velocity, self.speed
        path.append((time, position, velocity))
        while len(path) > 2 and time - path[0][0] > _MEMORY_SECONDS:
            path.popleft()
        return stroke

    def _belongs(self, velocity: Vector) -> bool:
        x, y, z = self._fastest
        return x * velocity[0] + y * velocity[1] + z * velocity[2] > _END_SHARE * self._peak**2

    def _cut(self) -> Stroke | None:
        end, (x, y, z), _ = self._path[-1]
        for start, origin, velocity in reversed(self._path):
            if not self._belongs(velocity):
                travel = x - origin[0], y - origin[1], z - origin[2]
                distance = math.hypot(*(part * weight for part, weight in zip(travel, self._weights, strict=True)))
                return Stroke(start, end, travel, self._peak, distance)
        return None  # it began too long ago to be a gesture
