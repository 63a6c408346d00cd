"""Bundle adjustment over a window of keyframes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arbridge.vision.pose.rigid.map import Map
from arbridge.vision.pose.rigid.optimizer import adjust_bundle
from arbridge.vision.pose.rigid.parameters import BundleParameters

_MEAN_RELIEF = np.array((1.0, 0, 0, 0, 0, 0))
_BENDS = np.array((0, 3, 4, 5))
_FLAT_STIFFNESS, _RECTANGLE_STIFFNESS = 400.0, 50.0
_SHIFT_DAMPING = 100.0, 100.0, 10.0
_RELIEF_DAMPING = 1.0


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

    def copy(self) -> Solution:
        return Solution(*(array.copy() for array in self))

    def assign(self, other: Solution) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[:] = theirs


class Bundle:
    """The `window` keyframes that share most landmarks with `newest` are free, and the rest hold them in place.

    Attributes
    ----------
    errors
        For each of `landmarks` and each keyframe, the squared error in variances before the last step.
    """

    def __init__(self, known: Map, newest: int, window: int, p: BundleParameters, *, may_be_flat: bool) -> None:
        shared = np.count_nonzero(known.observed[known.observed[:, newest], : known.count], axis=0)
        shared[0] = 0
        free = (-shared).argsort()[: min(window, known.count - 1)]
        self._free, self._flat = free, p.flat * may_be_flat
        self._known, self._slots = known, np.full(known.count, -1)
        self._slots[free] = np.arange(len(free))
        self.gather()
        self._stiffness = np.array((p.relief_spread, *[p.slant_spread] * 2, *[p.bend_spread] * 3)) ** -2
        damping = (math.radians(p.damping) ** -2,) * 3 + _SHIFT_DAMPING
        self._damping, self._tail = np.array(damping * len(free)), p.tail

    def gather(self) -> None:
        """Take in every landmark that a free keyframe sees."""
        self.landmarks = np.flatnonzero(self._known.observed[:, self._free].any(axis=1))
        self.errors = np.zeros((len(self.landmarks), len(self._slots)))

    def step(self, solution: Solution) -> float:
        """Improve `solution`, and return its cost before."""
        miss, bends = _MEAN_RELIEF - solution.relief, solution.relief[_BENDS]
        stiffness = self._stiffness.copy()
        if bends.dot(bends) < self._flat**2:  # flat things are common, so nearly flat most likely means flat
            miss[_BENDS], stiffness[_BENDS] = -bends, _FLAT_STIFFNESS
        slant = self._known.slant
        if (
            slant is not None
            and math.dist(slant, solution.relief[1:3]) < math.hypot(*miss[1:3])
            and stiffness[0] == _FLAT_STIFFNESS
        ):
            miss[1:3], stiffness[1:3] = slant - solution.relief[1:3], _RECTANGLE_STIFFNESS
        losses = (
            1 + stiffness * miss * miss / self._tail
        )  # Student's t: most things are held square, but some far from it
        normal, side = (
            np.diag(np.concatenate((self._damping, stiffness / losses + _RELIEF_DAMPING))),
            np.zeros(len(self._damping) + 6),
        )
        side[-6:], cost = stiffness / losses * miss, self._tail * float(np.log(losses).sum())
        return cost + adjust_bundle(
            *(solution.cameras, self._slots, solution.points, solution.covariances, self.landmarks),
            *(self._known.observed, self._known.seen, solution.priors, solution.relief, normal, side, self.errors),
        )
