"""Whether an object looks like a ball, and like one with a pattern. Frames have the last word."""

import math

import cv2
import numpy as np

from arbridge.vision.view import View

_MAX_BALL_ASPECT = 1.4
"""A ball in the corner of a wide lens is this much longer than wide."""
_MIN_SOLIDITY = 0.7
_PATTERN_SIDE = 48
_PATTERN_CURVATURE = 10.0
_PATTERN_SHARE = 0.15


def _hull(view: View) -> np.ndarray | None:
    """The outline with the bites that fingers take filled in; None if it is more bite than object."""
    points = cv2.findNonZero(view.mask)
    if points is None:
        return None
    hull = cv2.convexHull(points)
    area = cv2.contourArea(hull)
    return hull if area > 16 and len(points) > _MIN_SOLIDITY * area else None


def roundness(view: View) -> float:
    """How much of the smallest circle round it the outline fills: 0.64 for a square, and 0 if it cannot be a ball."""
    hull = _hull(view)
    if hull is None or max(view.box[2:]) > _MAX_BALL_ASPECT * min(view.box[2:]):
        return 0.0
    return cv2.contourArea(hull) / (math.pi * cv2.minEnclosingCircle(hull)[1] ** 2)


def is_patterned(view: View) -> bool:
    """Whether it bears marks by which a turn shows.

    They are found by the Laplacian, which shading hardly has, and away from the mask's edge, where fingers are.
    """
    size = _PATTERN_SIDE, _PATTERN_SIDE
    picture = cv2.resize(view.picture, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    inner = cv2.erode(cv2.resize(view.mask, size), np.ones((11, 11), np.uint8), borderValue=(0,)) > 0
    curvature = abs(cv2.Laplacian(cv2.GaussianBlur(picture, (3, 3), 0), cv2.CV_32F)).max(axis=2)
    return bool(np.count_nonzero(curvature[inner] > _PATTERN_CURVATURE) > _PATTERN_SHARE * np.count_nonzero(inner))
