"""A stick's pose in one frame."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from arbridge.state import Box, Mask, Quaternion, Vector
from arbridge.vision.boxes import covering_rect

_FRACTION_BITS = 4


@dataclass(frozen=True)
class StickFit:
    """Where a stick is, in the protocol's space, and how well that is known.

    Attributes
    ----------
    position
        Its centre, in longer sides of the taught box.
    rotation
        From how it was taught: a turn in the picture's plane, then a tilt out of it. It has no spin about the stick.
    tilt_observed
        False while the tilt, or which way it leans, is in doubt. `rotation` then holds the best guess.
    confidence
        From 0 to 1.
    bearing_deviation, depth_deviation, roll_deviation, tilt_deviation
        Standard deviations: of the direction to its centre, of log depth, and of its roll and tilt. Angles are radians.
    outline
        N × 2 pixels: up one side from the butt to the tip, and down the other.
    shown
        Whether the stick is in sight between each two neighbouring points of a side.
    frame_size
        Width and height.
    """

    position: Vector
    rotation: Quaternion
    tilt_observed: bool
    confidence: float
    bearing_deviation: float
    depth_deviation: float
    roll_deviation: float
    tilt_deviation: float
    outline: np.ndarray
    shown: np.ndarray
    frame_size: tuple[int, int]

    @cached_property
    def box(self) -> Box:
        """The bounds of the whole outline."""
        (left, top), (right, bottom) = self.outline.min(axis=0).tolist(), self.outline.max(axis=0).tolist()
        return left, top, right - left, bottom - top

    @cached_property
    def mask(self) -> Mask:
        """What is in sight of it."""
        x, y, w, h = rect = covering_rect(self.box, self.frame_size)
        pixels = np.zeros((h, w), np.uint8)
        points = np.rint((self.outline - (x + 0.5, y + 0.5)) * (1 << _FRACTION_BITS)).astype(np.int32)
        runs = np.flatnonzero(np.diff(self.shown, prepend=False, append=False)).reshape(-1, 2)
        parts = [np.vstack([points[a : b + 1], points[::-1][a : b + 1][::-1]]) for a, b in runs]
        if parts and pixels.size:
            cv2.fillPoly(pixels, parts, (255,), cv2.LINE_8, _FRACTION_BITS)
        return Mask(rect, pixels)
