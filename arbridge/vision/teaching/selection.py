"""The ways in which a caller can point an object out."""

from collections.abc import Sequence

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.limits import MIN_OBJECT_SIDE
from arbridge.state import Box
from arbridge.vision.checks import as_box, as_mask, as_numbers, as_point
from arbridge.vision.teaching.box import mask_from_box
from arbridge.vision.teaching.point import mask_from_point
from arbridge.vision.teaching.ring import mask_from_ring


def select(
    frame: np.ndarray,
    *,
    box: Sequence[float] | None = None,
    mask: np.ndarray | None = None,
    point: Sequence[float] | None = None,
    ring: Sequence[float] | None = None,
) -> tuple[Box, np.ndarray]:
    """The box and the frame-sized mask of the object that exactly one of the options marks."""
    if sum(way is not None for way in (box, mask, point, ring)) != 1:
        raise InputError("give exactly one of box, mask, point and ring")
    if box is not None:
        inside = as_box(box, frame)
        return inside, mask_from_box(frame, inside)
    if point is not None:
        solid = mask_from_point(frame, as_point(point, frame))
    elif ring is not None:
        solid = mask_from_ring(frame, _as_ring(ring, frame))
    else:
        solid = as_mask(np.asarray(mask), frame)
    bounds = cv2.boundingRect(solid)
    if min(bounds[2:]) < MIN_OBJECT_SIDE:
        raise InputError("no object stands out there: hold it closer, before a background of another colour")
    return as_box(bounds, frame), solid


def _as_ring(ring: Sequence[float], frame: np.ndarray) -> tuple[float, float, float]:
    x, y, radius = as_numbers("ring", ring, "x, y, radius")
    height, width = frame.shape[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"the centre of ring {x:g},{y:g},{radius:g} is outside the {width}×{height} frame")
    if not MIN_OBJECT_SIDE <= radius <= max(width, height):
        raise InputError(f"a ring's radius must be {MIN_OBJECT_SIDE} to {max(width, height)} px, not {radius:g}")
    return x, y, radius
