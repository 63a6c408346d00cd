"""The ways in which a caller can point an object out."""

from collections.abc import Sequence

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.state import Box
from arbridge.vision.checks import as_box, as_mask
from arbridge.vision.teaching.box import mask_from_box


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
    if mask is None:
        raise InputError("give a box or a mask")
    solid = as_mask(mask, frame)
    return as_box(cv2.boundingRect(solid), frame), solid
