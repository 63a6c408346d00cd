"""Arithmetic on x, y, w, h boxes."""

import math
from collections.abc import Sequence

import numpy as np

from arbridge.state import Box, Rect


def covering_rect(box: Sequence[float], frame_size: tuple[int, int]) -> Rect:
    """The whole pixels of the frame that `box` touches; no width or height if it lies outside."""
    width, height = frame_size
    left, top = min(max(math.floor(box[0]), 0), width), min(max(math.floor(box[1]), 0), height)
    right, bottom = min(math.ceil(box[0] + box[2]), width), min(math.ceil(box[1] + box[3]), height)
    return left, top, max(right - left, 0), max(bottom - top, 0)


def bounds(points: np.ndarray) -> Box:
    """The smallest box that holds N × 2 `points`."""
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right - left, bottom - top


def grown(box: Sequence[float], factor: float) -> Box:
    """`box` scaled about its centre."""
    x, y, w, h = box
    return x - w * (factor - 1) / 2, y - h * (factor - 1) / 2, w * factor, h * factor


def union(a: Sequence[float], b: Sequence[float]) -> Box:
    """The smallest box that holds both."""
    left, top = min(a[0], b[0]), min(a[1], b[1])
    return left, top, max(a[0] + a[2], b[0] + b[2]) - left, max(a[1] + a[3], b[1] + b[3]) - top


def overlap(a: Sequence[float], b: Sequence[float]) -> float:
    """Intersection over union."""
    w = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0.0)
    h = max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0.0)
    return w * h / max(a[2] * a[3] + b[2] * b[3] - w * h, 1e-9)
