"""One frame against the map: both modalities measure their landmarks, and one solver adds them up, coarse to fine."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from arbridge.vision.pose.rigid.map import Map
from arbridge.vision.pose.rigid.optimizer import refine_pose
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.region import match_contour
from arbridge.vision.pose.rigid.texture import match_patches
from arbridge.vision.pose.rigid.viewport import Viewport


@dataclass(frozen=True)
class Match:
    """A pose, and what bears it out.

    Attributes
    ----------
    chosen
        The landmarks that were sought: first `textured` of the texture, then those of the outline.
    sought
        Which of them lay in the frame.
    blur
        The length of the motion blur, in pixels.
    """

    camera: np.ndarray
    information: np.ndarray
    chosen: np.ndarray
    textured: int
    measured: np.ndarray
    errors: np.ndarray
    sought: np.ndarray
    inliers: np.ndarray
    blur: float = 0.0

    @classmethod
    def taught(cls, camera: np.ndarray) -> Match:
        nothing = np.zeros(0, bool)
        return cls(camera, np.eye(6) * 1e6, np.zeros(0, np.int64), 0, np.zeros((0, 5)), np.zeros(0), nothing, nothing)

    def counts(self) -> tuple[int, int, int, int]:
        """Found and sought of the texture, then of the outline."""
        n, count = self.textured, np.count_nonzero
        return count(self.inliers[:n]), count(self.sought[:n]), count(self.inliers[n:]), count(self.sought[n:])


def match(
    known: Map,
    viewport: Viewport,
    probability: np.ndarray,
    start: np.ndarray,
    prior: np.ndarray,
    blur: np.ndarray,
    levels: tuple[int, ...],
    parameters: RigidParameters,
) -> Match:
    """Refine the camera `start`, of whose step `prior` is the diagonal information, at each of the pyramid's `levels`."""
    camera, moved = start.copy(), np.zeros(6)
    chosen, references, n = known.choose(camera, parameters)
    measured, errors, scores = np.zeros((len(chosen), 5)), np.zeros(len(chosen)), np.zeros(len(chosen))
    for level in levels:
        match_patches(
            *(viewport.pyramid[level], level, camera, blur, known.points, known.normals, chosen[:n], references),
            *(known.pictures[level], known.cameras, known.seen, parameters.correlation, measured, scores),
        )
        match_contour(
            *(viewport.colour, probability, viewport.grey, 2.0**level, camera, blur, known.points, known.normals),
            *(chosen[n:], parameters.curvature * known.radius, measured[n:], scores[n:]),
        )
        information = refine_pose(camera, known.points, known.covariances, chosen, measured, prior, moved, 27.0 if level else 9.0, 4, errors)
    length = float(np.hypot(*(blur[:, :2] @ camera[13:] + blur[:, 2])))
    return Match(camera, information, chosen, n, measured, errors, scores > -1, errors < parameters.inlier, length)
