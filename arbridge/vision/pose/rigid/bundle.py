"""Bundle adjustment over a window of keyframes, and the test of whether the shape is inside out."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arbridge.vision.pose.rigid.map import CONTOUR, Map
from arbridge.vision.pose.rigid.optimizer import adjust_bundle
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.viewport import view_direction

_MEAN_RELIEF = np.array((1.0, 0, 0, 0, 0, 0))


class Solution(NamedTuple):
    """The arrays that bundle adjustment changes."""

    cameras: np.ndarray
    points: np.ndarray
    covariances: np.ndarray
    normals: np.ndarray
    priors: np.ndarray
    relief: np.ndarray

    @classmethod
    def of(cls, known: Map) -> Solution:
        """The map's own arrays, not copies."""
        return cls(known.cameras[: known.count], known.points, known.covariances, known.normals, known.priors, known.relief)

    def assign(self, other: Solution) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[:] = theirs


def reflected(known: Map) -> Solution:
    """The Necker reversal of the map: near and far exchanged, and every tilt with them. Only perspective tells them apart."""
    view = view_direction(known.cameras[0])
    mirror, other = np.eye(3) - 2 * np.outer(view, view), Solution(*(array.copy() for array in Solution.of(known)))
    rotations = other.cameras[:, :9].reshape(-1, 3, 3) @ mirror * ((1,), (1,), (-1,))
    other.cameras[1:, :9] = rotations[1:].reshape(-1, 9)
    other.points[:] = other.points @ mirror
    other.normals[:] = other.normals @ mirror * np.where(known.kinds == CONTOUR, 1, -1)[:, None]
    later = known.hosts > 0
    other.priors[later, :3] = other.priors[later, :3] @ mirror
    other.relief[:] = -other.relief
    return other


class Bundle:
    """The keyframes that share most landmarks with `newest` are free, and the rest hold them in place."""

    def __init__(self, known: Map, newest: int, parameters: RigidParameters) -> None:
        observed = known.observed()
        shared = observed[observed[:, newest]].sum(axis=0)
        shared[0] = 0
        free = np.sort([k for k in np.argsort(-shared)[: parameters.window] if shared[k]]).astype(np.int64)
        self._known, self._slots = known, np.full(known.count, -1)
        self._slots[free] = np.arange(len(free))
        self.landmarks = np.flatnonzero(observed[:, free].any(axis=1))
        self.errors = np.zeros(known.seen.shape[:2], np.float32)
        p = parameters
        self._stiffness = np.array((p.relief_spread, *[p.slant_spread] * 2, *[p.bend_spread] * 3)) ** -2
        damping = [math.radians(p.damping) ** -2] * 3 + [100.0, 100.0, 10.0]
        self._diagonal = np.concatenate((np.tile(damping, len(free)), self._stiffness + 4))

    def step(self, solution: Solution) -> float:
        """Improve `solution`, and return its cost before."""
        normal, side = np.diag(self._diagonal), np.zeros((1, len(self._diagonal)))
        miss = _MEAN_RELIEF - solution.relief
        side[0, -6:] = self._stiffness * miss
        return float(self._stiffness @ miss**2) + adjust_bundle(
            *(solution.cameras, self._slots, solution.points, solution.covariances, self.landmarks, self._known.seen),
            *(solution.priors, solution.relief, normal, side, self.errors),
        )
