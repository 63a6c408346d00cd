"""Bundle adjustment over a window of keyframes, and the test of whether the shape is inside out."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arbridge.vision.pose.rigid.map import CONTOUR, Map
from arbridge.vision.pose.rigid.optimizer import adjust_bundle
from arbridge.vision.pose.rigid.parameters import RigidParameters

_MEAN_RELIEF = np.array((1.0, 0, 0, 0, 0, 0))
_SHIFT_DAMPING = 100.0, 100.0, 10.0
_RELIEF_DAMPING = 4.0


class Solution(NamedTuple):
    """The arrays that bundle adjustment changes."""

    cameras: np.ndarray
    points: np.ndarray
    covariances: np.ndarray
    normals: np.ndarray
    priors: np.ndarray
    relief: np.ndarray
    silhouettes: np.ndarray

    @classmethod
    def of(cls, known: Map) -> Solution:
        """The map's own arrays, not copies."""
        cameras, silhouettes = known.cameras[: known.count], known.silhouettes[: known.count]
        return cls(cameras, known.points, known.covariances, known.normals, known.priors, known.relief, silhouettes)

    def assign(self, other: Solution) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[:] = theirs


def reflected(known: Map) -> Solution:
    """The map's Necker reversal: near and far exchanged, and every tilt with them. Only perspective tells which."""
    mirror = np.eye(3) - 2 * np.outer(known.views[0], known.views[0])
    other = Solution(*(array.copy() for array in Solution.of(known)))
    rotations = other.cameras[1:, :9].reshape(-1, 3, 3) @ mirror * ((1,), (1,), (-1,))
    other.cameras[1:, :9] = rotations.reshape(-1, 9)
    other.points[:] = other.points.dot(mirror)
    other.normals[:] = other.normals.dot(mirror) * np.where(known.kinds == CONTOUR, 1, -1)[:, None]
    later = ~known.in_relief
    other.priors[later, :3] = other.priors[later, :3].dot(mirror)
    other.priors[~later, 3] *= -1
    other.relief[:] *= -1
    other.silhouettes[..., 2] *= -1
    return other


class Bundle:
    """The `window` keyframes that share most landmarks with `newest` are free, and the rest hold them in place.

    Attributes
    ----------
    errors
        For each of `landmarks` and each keyframe, the squared error in variances before the last step.
    """

    def __init__(self, known: Map, newest: int, window: int, p: RigidParameters) -> None:
        shared = np.count_nonzero(known.observed[known.observed[:, newest], : known.count], axis=0)
        shared[0] = 0
        free = (-shared).argsort()[: min(window, known.count - 1)]
        self._free = free
        self._known, self._slots = known, np.full(known.count, -1)
        self._slots[free] = np.arange(len(free))
        self.gather()
        self._stiffness = np.array((p.relief_spread, *[p.slant_spread] * 2, *[p.bend_spread] * 3)) ** -2
        damping = (math.radians(p.damping) ** -2,) * 3 + _SHIFT_DAMPING
        self._diagonal = np.concatenate((damping * len(free), self._stiffness + _RELIEF_DAMPING))

    def gather(self) -> None:
        """Take in every landmark that a free keyframe sees."""
        self.landmarks = np.flatnonzero(self._known.observed[:, self._free].any(axis=1))
        self.errors = np.zeros((len(self.landmarks), len(self._slots)))

    def step(self, solution: Solution) -> float:
        """Improve `solution`, and return its cost before."""
        normal, side, miss = np.diag(self._diagonal), np.zeros(len(self._diagonal)), _MEAN_RELIEF - solution.relief
        side[-6:] = self._stiffness * miss
        return float(side[-6:].dot(miss)) + adjust_bundle(
            *(solution.cameras, self._slots, solution.points, solution.covariances, self.landmarks),
            *(self._known.observed, self._known.seen, solution.priors, solution.relief, normal, side, self.errors),
        )
