"""The first mask of an object from one click on it."""

import numpy as np

from arbridge.vision.teaching.search import Anchor, search

_RADII = np.geomspace(0.05, 0.75, 10)
"""Shares of the frame's shorter side."""
_LEAST_RADIUS = 6.0
_ODDS, _REACH = 3.0, 0.2
_SIZE_BONUS = 0.1


def mask_from_point(frame: np.ndarray, point: tuple[float, float]) -> np.ndarray:
    """A frame-sized uint8 mask of the object under `point`; empty if nothing stands out there."""
    radii = np.unique(np.maximum(_RADII * min(frame.shape[:2]), _LEAST_RADIUS))
    crop, cut = search(frame, Anchor(*point, _ODDS, _REACH), radii.tolist(), _SIZE_BONUS)
    return crop.frame_mask(cut)
