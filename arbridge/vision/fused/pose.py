"""Where an object is in the picture, and upright patches cut along it."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.state import Box


class Pose(NamedTuple):
    """The taught box, moved, stretched along its own sides and turned anticlockwise by `angle` radians."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @classmethod
    def of(cls, box: Box) -> Pose:
        return cls(box[0] + box[2] / 2, box[1] + box[3] / 2, box[2], box[3])

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    @property
    def box(self) -> Box:
        return self.bounds(2.0)

    def bounds(self, roundness: float) -> Box:
        """The upright box round this one (`roundness` 1), or round the ellipse that fills it (2)."""
        cos, sin = abs(math.cos(self.angle)) ** roundness, abs(math.sin(self.angle)) ** roundness
        wide, high = self.width**roundness, self.height**roundness
        w, h = (wide * cos + high * sin) ** (1 / roundness), (wide * sin + high * cos) ** (1 / roundness)
        return self.x - w / 2, self.y - h / 2, w, h

    def shifted(self, right: float, down: float) -> Pose:
        """Moved along its own axes, by shares of its width and height."""
        cos, sin, dx, dy = math.cos(self.angle), math.sin(self.angle), right * self.width, down * self.height
        return Pose(self.x + cos * dx + sin * dy, self.y - sin * dx + cos * dy, self.width, self.height, self.angle)

    def stretched(self, across: float, down: float, turn: float = 0.0) -> Pose:
        return Pose(self.x, self.y, self.width * across, self.height * down, self.angle + turn)

    def at(self, x: float, y: float) -> Pose:
        return Pose(x, y, self.width, self.height, self.angle)

    def distance(self, other: Pose) -> float:
        """Between the centres, in this pose's sizes."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.size

    def frame_from_patch(self, extent: tuple[float, float], size: tuple[int, int]) -> np.ndarray:
        """The affine map, between pixel indices, from a centred patch of `size` in which the object spans `extent`."""
        cos, sin, sx, sy = math.cos(self.angle), math.sin(self.angle), self.width / extent[0], self.height / extent[1]
        u, v = (1 - size[0]) / 2 * sx, (1 - size[1]) / 2 * sy
        return np.array(
            (
                (cos * sx, sin * sy, self.x - 0.5 + cos * u + sin * v),
                (-sin * sx, cos * sy, self.y - 0.5 - sin * u + cos * v),
            )
        )

    def cut(self, frame: np.ndarray, extent: tuple[float, float], size: tuple[int, int]) -> np.ndarray:
        """That patch. Its cost follows `size`, not the frame: a big object is sampled four times a pixel, no more."""
        if self.width * self.height < 3 * extent[0] * extent[1]:
            return _warp(frame, self.frame_from_patch(extent, size), size, cv2.INTER_LINEAR)
        fine = 2 * size[0], 2 * size[1]
        samples = _warp(frame, self.frame_from_patch((2 * extent[0], 2 * extent[1]), fine), fine, cv2.INTER_NEAREST)
        return cv2.resize(samples, size, interpolation=cv2.INTER_AREA)


def _warp(frame: np.ndarray, matrix: np.ndarray, size: tuple[int, int], interpolation: int) -> np.ndarray:
    return cv2.warpAffine(frame, matrix, size, None, interpolation | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE)
