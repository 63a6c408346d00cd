"""Where a stick is, and the picture as a camera would see it that looked straight at the stick.

That camera's picture plane is one unit away. On it, x runs along the stick towards the tip and y across it, so the
stick is straight there and its size does not depend on where in the frame it is, whatever the lens.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.lens import project, ray
from arbridge.state import Lens

_CELL = 8
"""A strip is projected exactly at every so many samples, and interpolated between them."""
_MIN_FORWARD = 0.02
_MIN_DEPTH = 0.2
"""Of any part of a stick, as a share of its centre's."""


def sample(picture: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """`picture`, interpolated at a grid of x, y `pixels`."""
    places = np.subtract(pixels, 0.5, dtype=np.float32)
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def sight(lens: Lens, x: float, y: float) -> np.ndarray:
    """The point one unit deep that a pixel shows."""
    return np.array([*ray(lens, x, y), -1.0])


@dataclass(frozen=True, slots=True)
class StickPlacement:
    """A stick's pose, but for its spin.

    Attributes
    ----------
    axes
        Unit vectors as rows: x, y, and the line of sight to its centre.
    size
        Its length over its distance.
    tilt
        Radians by which its tip leans along the line of sight, towards the camera.
    """

    axes: np.ndarray
    size: float
    tilt: float

    @classmethod
    def of(cls, centre: np.ndarray, direction: np.ndarray) -> StickPlacement:
        """From its centre, in lengths, and any vector towards its tip."""
        (x, y, z), (u, v, w) = centre.tolist(), direction.tolist()
        distance = math.hypot(x, y, z)
        x, y, z = x / distance, y / distance, z / distance
        away = x * u + y * v + z * w
        u, v, w = u - away * x, v - away * y, w - away * z
        across = math.hypot(u, v, w) + 1e-12
        u, v, w = u / across, v / across, w / across
        axes = np.array([(u, v, w), (y * w - z * v, z * u - x * w, x * v - y * u), (x, y, z)])
        return cls(axes, 1 / distance, math.atan2(-away, across))

    @property
    def centre(self) -> np.ndarray:
        return self.axes[2] / self.size

    @property
    def direction(self) -> np.ndarray:
        return np.dot((math.cos(self.tilt), 0.0, -math.sin(self.tilt)), self.axes)

    @property
    def span(self) -> float:
        """About how long it looks."""
        return self.size * math.cos(self.tilt)

    def seen(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x of `places` along it, and how large a length looks at each."""
        scale = self.size / np.maximum(1 - places * (self.size * math.sin(self.tilt)), _MIN_DEPTH)
        return places * scale * math.cos(self.tilt), scale

    def moved(self, x: float, y: float, slope: float, size: float, tilt: float) -> StickPlacement:
        """With its centre seen at `x`, `y`, along a line of that `slope`; `size` and `tilt` are as seen from here."""
        flat = math.cos(tilt) / math.hypot(1, slope)
        centre, direction = np.dot([(x / size, y / size, 1 / size), (flat, flat * slope, -math.sin(tilt))], self.axes)
        return StickPlacement.of(centre, direction)

    def pixels(self, lens: Lens, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The frame's pixel, in the last dimension, for each `x` and `y`."""
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = self.axes.tolist()
        depth = np.maximum((-az * x - cz) - bz * y, _MIN_FORWARD)
        found = np.empty((*depth.shape, 2), np.float32)
        found[..., 0], found[..., 1] = project(lens, ((ax * x + cx) + bx * y) / depth, ((ay * x + cy) + by * y) / depth)
        return found

    def pixel(self, lens: Lens) -> float:
        """About how large a pixel of the frame is here."""
        return max(-float(self.axes[2, 2]), _MIN_FORWARD) / lens.fx


@dataclass(frozen=True, slots=True)
class Strip:
    """The frame round a placement: a row for each x and a column for each y, both centred on zero.

    `inside` is zero where the frame ends. `step_x` and `step_y` are the distances between rows and between columns.
    """

    colours: np.ndarray
    inside: np.ndarray
    step_x: float
    step_y: float

    @classmethod
    def cut(
        cls, frame: np.ndarray, lens: Lens, at: StickPlacement, reach: tuple[float, float], steps: tuple[float, float]
    ) -> Strip:
        """At least `reach` in x and y either side of the centre."""
        rows, columns = (math.ceil(2 * far / step / _CELL) for far, step in zip(reach, steps, strict=True))
        x = (np.arange(rows + 1) - rows / 2)[:, None] * (_CELL * steps[0])
        y = (np.arange(columns + 1) - columns / 2) * (_CELL * steps[1])
        nodes = at.pixels(lens, x, y)
        places = cv2.resize(nodes, None, fx=_CELL, fy=_CELL)[_CELL // 2 : -_CELL // 2, _CELL // 2 : -_CELL // 2]
        inside = cv2.inRange(places, (0, 0), frame.shape[1::-1])
        return cls(sample(frame, places), inside, *steps)

    def rows(self, x: np.ndarray) -> np.ndarray:
        return x / self.step_x + (len(self.colours) - 1) / 2

    def x(self, rows: np.ndarray) -> np.ndarray:
        return (rows - (len(self.colours) - 1) / 2) * self.step_x
