"""Scale, aspect and angle, by comparing slightly warped patches with remembered ones."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.features import CHANNELS, DIRECTIONS, PROBABILITY, describe
from arbridge.vision.fused.palette import colour_bins, histogram, look_up
from arbridge.vision.fused.pose import Pose

_SCALE_STEP = 0.088
_ASPECT_STEP = 0.065
_ANGLE_STEP = 0.15
"""How far the patches are warped: logarithms, and radians."""
_SCALE_GAIN = 1.1
_ASPECT_GAIN = 0.22
_ANGLE_GAIN = 0.9
_SCALE_DAMPING = 0.08
_ASPECT_DAMPING = 0.016
_ANGLE_DAMPING = 0.05
_ANCHOR = 0.57
"""The weight of the taught template, while it still matches. It keeps the pose from drifting."""
_EDGE_RADIUS = 1.4
_COLOUR_RADIUS = 0.94
"""In half-sizes. Colours count only on the object, since what is behind it changes."""
_COLOUR_WEIGHT = 0.87
_PROBABILITY_WEIGHT = 0.052
_DETAIL = 1.5


class Fit:
    """Makes and compares templates: seven unit vectors, of the object as it is and a step each way in each of three."""

    def __init__(self, eye: Eye, pose: Pose) -> None:
        self._size = size = eye.window_size((0, 0))
        self._source_extent = eye.extent[0] * _DETAIL, eye.extent[1] * _DETAIL
        self._source_size = round(size[0] * _DETAIL * 1.2), round(size[1] * _DETAIL * 1.2)
        s, a, t = math.exp(_SCALE_STEP), math.exp(_ASPECT_STEP), _ANGLE_STEP
        warps = (1, 1), (1 / s, 1 / s), (s, s), (1 / a, a), (a, 1 / a), (1, 1, -t), (1, 1, t)
        pixels = np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1]))).astype(np.float32)
        in_frame = [cv2.transform(pixels, pose.stretched(*w).picture_from_patch(eye.extent, size)) for w in warps]
        source_from_frame = cv2.invertAffineTransform(pose.picture_from_patch(self._source_extent, self._source_size))
        self._warps = cv2.transform(np.vstack(in_frame), source_from_frame)

        across, down = (np.linspace(-1, 1, n + 2) * (n + 1) / n for n in (eye.columns, eye.rows))
        radius = np.hypot(across, down[:, None])[..., None]
        on_object = 1 / (1 + (radius / _COLOUR_RADIUS) ** 8)
        focus = np.empty((*radius.shape[:2], CHANNELS), np.float32)
        focus[..., :DIRECTIONS] = 1 / (1 + (radius / _EDGE_RADIUS) ** 4)
        focus[..., DIRECTIONS:] = _COLOUR_WEIGHT * on_object
        focus[..., PROBABILITY:] = _PROBABILITY_WEIGHT * on_object
        self._focus, self._grid = focus.ravel(), focus.shape
        self._on_object = cv2.resize(on_object.astype(np.float32), size)

    def inside(self, template: np.ndarray) -> np.ndarray:
        """The pattern within the object's outline, as a unit vector."""
        cells = template[0].reshape(self._grid)[2:-2, 2:-2].reshape(-1, CHANNELS)
        pattern = (cells - cells.sum(0) / len(cells)).ravel()
        return pattern / (math.sqrt(pattern @ pattern) + 1e-6)

    def template(self, eye: Eye, table: np.ndarray, pose: Pose, count: int = 7) -> tuple[np.ndarray, np.ndarray]:
        """The first `count` vectors of the template at `pose`, and the histogram of the colours there."""
        source = pose.cut(eye.scene.frame, self._source_extent, self._source_size)
        warps = self._warps[: count * self._size[1]]
        patches = cv2.remap(source, warps, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        bins = colour_bins(patches, eye.gain)
        vectors = describe(patches, eye.gain, look_up(table, bins), count).reshape(count, -1)
        vectors *= self._focus
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6
        return vectors, histogram(bins[: self._size[1]], self._on_object)


def resemblance(now: np.ndarray, then: np.ndarray) -> float:
    """The cosine between two templates as they are."""
    return float(now[0] @ then[0]) / (float(then[0] @ then[0]) ** 0.5 + 1e-6)


def refine(pose: Pose, now: np.ndarray, recent: np.ndarray, taught: np.ndarray, rigidity: float) -> Pose:
    """`pose`, where `now` was made, moved towards the top of a parabola in each of scale, aspect and angle."""
    anchor = _ANCHOR * max(float(now[0] @ taught[0]), 0) ** 2
    then = recent / np.float32(math.sqrt(recent[0] @ recent[0]) + 1e-6) + np.float32(anchor) * taught
    new_warped, old_warped = (now @ then[0]).tolist(), (then @ now[0]).tolist()

    def steps(less: int, more: int, damping: float) -> float:
        # Warping only the new patch would favour whichever warp is smoother, and the box would shrink for ever.
        # Averaged with the opposite warp of the old one, that cancels.
        below, above = (new_warped[less] + old_warped[more]) / 2, (new_warped[more] + old_warped[less]) / 2
        return min(max((above - below) / (2 * max(2 * new_warped[0] - below - above, 0) + damping), -1), 1)

    scale = _SCALE_STEP * _SCALE_GAIN * steps(1, 2, _SCALE_DAMPING)
    aspect = _ASPECT_STEP * _ASPECT_GAIN * steps(3, 4, _ASPECT_DAMPING)
    turn = _ANGLE_STEP * _ANGLE_GAIN * steps(5, 6, _ANGLE_DAMPING) * rigidity
    return pose.stretched(math.exp(scale + aspect), math.exp(scale - aspect), turn)
