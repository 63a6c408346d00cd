"""Cuts a path into strokes: runs in one direction that speed up and slow down again."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from arbridge.state import ZERO, Vector

END_SHARE = 0.4
"""A stroke is the part of a run in which the speed is above this share of its peak."""
_MEMORY_SECONDS = 0.6
_JUMP_SECONDS, _JUMP_SHARE = 0.045, 0.7
"""No hand covers this share of a stroke in so short a time: the tracker has jumped."""


class Stroke(NamedTuple):
    start: float
    end: float
    travel: Vector
    peak: float
    """The top speed."""
    distance: float


class _Point(NamedTuple):
    time: float
    position: Vector
    velocity: Vector
    since: float
    """`velocity` is the mean from this time on."""


class Strokes:
    """Finds strokes along some of the three axes, measuring speed over at least `baseline` seconds.

    Attributes
    ----------
    speed
        The latest.
    """

    def __init__(self, axes: Sequence[int], baseline: float) -> None:
        self.speed = 0.0
        self._weights = [float(axis in axes) for axis in range(3)]
        self._baseline = baseline
        self._path: deque[_Point] = deque()
        self._fastest = ZERO
        self._peak = 0.0

    def update(self, time: float, position: Vector, slowest: float) -> Stroke | None:
        """The stroke that has just ended, if there is one with a top speed of at least `slowest`."""
        path, velocity, since, stroke = self._path, ZERO, time, None
        for earlier in reversed(path):
            since = earlier.time
            if time - since >= self._baseline:
                velocity = self._between(earlier.position, position, 1 / (time - since))
                break
        speed = math.hypot(*velocity)
        if self._peak and not self._belongs(velocity):
            stroke, self._peak = self._cut(), 0.0
        if speed >= slowest and speed > self._peak and (speed > self.speed or _dot(velocity, path[-1].velocity) < 0):
            self._fastest, self._peak = velocity, speed
        self.speed = speed
        path.append(_Point(time, position, velocity, since))
        while len(path) > 2 and time - path[0].time > _MEMORY_SECONDS:
            path.popleft()
        return stroke

    def _between(self, a: Vector, b: Vector, scale: float = 1.0) -> Vector:
        x, y, z = self._weights
        return x * scale * (b[0] - a[0]), y * scale * (b[1] - a[1]), z * scale * (b[2] - a[2])

    def _belongs(self, velocity: Vector) -> bool:
        return _dot(self._fastest, velocity) > END_SHARE * self._peak**2

    def _cut(self) -> Stroke | None:
        run = list(itertools.takewhile(lambda point: self._belongs(point.velocity), reversed(self._path)))
        if not run or run[-1].since < self._path[0].time:
            return None  # it began too long ago to be a gesture
        points = [point for point in self._path if point.time >= run[-1].since]
        first, last = points[0], points[-1]
        distance = math.hypot(*self._between(first.position, last.position))
        for a, b in [*itertools.pairwise(points), *zip(points, points[2:], strict=False)]:
            stride = math.hypot(*self._between(a.position, b.position))
            if b.time - a.time < _JUMP_SECONDS and stride > _JUMP_SHARE * distance:
                return None
        x, y, z = (now - then for now, then in zip(last.position, first.position, strict=True))
        return Stroke(first.time, last.time, (x, y, z), self._peak, distance)


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
