"""Motion segmentation at a keyframe: a side that comes round in new colours is known by moving with the rest."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.vision.pose.rigid.camera import cast, to_pixels
from arbridge.vision.pose.rigid.features import filled, find_corners
from arbridge.vision.pose.rigid.viewport import MAX_SIDE, Viewport

_BAND = np.ones((11, 11), np.uint8)
"""In a thumbnail: how far outside the mask corners are tried."""
_GAP, _LEAST_STRENGTH = 7.0, 10.0
_OFF_LINE = 0.8
"""Pixels by which a corner may miss its epipolar line."""
_LEAST_MOTION = 2.0
"""Pixels that it must have moved against the room."""
_NEAR = 20.0
_DISC = 6


def moving_along(
    viewport: Viewport,
    camera: np.ndarray,
    mask: np.ndarray,
    earlier: Viewport,
    earlier_camera: np.ndarray,
    reach: float,
) -> np.ndarray:
    """Corners just outside `mask` that have moved with the object since `earlier`, within `reach` of its depth.

    A corner counts only if most of those near it agree.
    """
    band = cv2.resize(cv2.dilate(mask[2::4, 2::4], _BAND), viewport.size, interpolation=cv2.INTER_NEAREST)
    band = cv2.subtract(band, mask) * (viewport.grey > 0)
    pixels = find_corners(viewport.pyramid[0], band, np.zeros((0, 2)), _GAP, _LEAST_STRENGTH)

    if len(pixels) < 3:
        return pixels[:0]
    middle, far = (to_pixels(earlier_camera, cast(camera, pixels, depth)) for depth in (0.0, reach))
    pictures = [
        cv2.copyMakeBorder(each.grey, 0, MAX_SIDE - each.size[1], 0, MAX_SIDE - each.size[0], cv2.BORDER_REPLICATE)
        for each in (viewport, earlier)
    ]
    found, status, error = cv2.calcOpticalFlowPyrLK(
        pictures[0], pictures[1], pixels.astype(np.float32), middle.astype(np.float32), winSize=(9, 9), maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05), flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )  # fmt: skip
    found, line = found.reshape(-1, 2).astype(np.float64), far - middle
    along = (((found - middle) * line).sum(axis=1) / ((line * line).sum(axis=1) + 1e-9)).clip(-1, 1)
    rigid = np.hypot(*(found - middle - along[:, None] * line).T) < _OFF_LINE
    moved = np.hypot(*(earlier.to_frame(found) - viewport.to_frame(pixels)).T) * viewport.zoom > _LEAST_MOTION
    agree = (status.ravel() > 0) & (error.ravel() < 14) & rigid & moved
    near = ((pixels - pixels[:, None]) ** 2).sum(axis=2) < _NEAR**2
    votes = (near & agree).sum(axis=1)
    return pixels[agree & (votes >= 3) & (votes > 0.6 * near.sum(axis=1))]


def grown(mask: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """`mask`, reaching out to `corners`."""
    mask = mask.copy()
    for u, v in corners.astype(int).tolist():
        cv2.circle(mask, (u, v), _DISC, (255,), cv2.FILLED)
    return filled(mask)
