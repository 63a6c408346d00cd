"""A virtual pinhole camera that looks straight at the object, at a fixed scale, and rolls with it.

Everything else works in its picture, so neither the lens nor the frame's size matters there.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.lens import project, ray
from arbridge.state import Lens

MAX_SIDE = 288
THUMBNAIL = 4
"""A thumbnail's pixel is this many of the picture's across."""
_MOST_ZOOM = 1.5
_GRID = 8


class Transform(NamedTuple):
    """The object's frame in the real camera's."""

    rotation: np.ndarray
    translation: np.ndarray


def rotation_of(camera: np.ndarray) -> np.ndarray:
    return camera[:9].reshape(3, 3)


def to_pixels(camera: np.ndarray, points: np.ndarray) -> np.ndarray:
    seen = points @ rotation_of(camera).T + camera[9:12]
    return seen[:, :2] * (camera[12] / np.maximum(seen[:, 2:], 1e-3)) + camera[13:]


def from_pixels(camera: np.ndarray, pixels: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """The points seen at `pixels`, which lie `depths` beyond the object's origin."""
    seen = np.empty((len(pixels), 3))
    seen[:, 2] = depths + camera[11]
    seen[:, :2] = (pixels - camera[13:]) * (seen[:, 2:] / camera[12])
    return (seen - camera[9:12]) @ rotation_of(camera)


def view_direction(camera: np.ndarray) -> np.ndarray:
    """From the object's origin towards the camera, in the object's frame."""
    towards = camera[9:12] @ rotation_of(camera)
    return towards / -math.sqrt(towards @ towards)


def looking_at(target: np.ndarray) -> np.ndarray:
    """The smallest rotation that brings `target` on to the z axis."""
    x, y, z = (target / math.sqrt(target @ target)).tolist()
    k = 1 / (1 + z)
    return np.array(((1 - k * x * x, -k * x * y, -x), (-k * x * y, 1 - k * y * y, -y), (x, y, z)))


def about_z(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array(((cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0)))


def roll_between(one: np.ndarray, other: np.ndarray) -> float:
    """The turn about z that brings the rotation `one` nearest to `other`."""
    (a, b), (c, d) = (other[:2] @ one[:2].T).tolist()
    return math.atan2(c - b, a + d)


class Viewport:
    """The picture of one frame about a predicted pose.

    Parameters
    ----------
    outline
        Points of the object that have to be in the picture.
    scale
        Pixels for each size.
    upright
        The rotation that the object should have in the viewport, as nearly as rolling it can give.

    Attributes
    ----------
    camera
        The predicted pose in the viewport, as `optimizer` has it.
    colour, grey
        The picture. `grey` is 0 only outside the frame.
    """

    def __init__(
        self,
        frame: np.ndarray,
        lens: Lens,
        pose: Transform,
        outline: np.ndarray,
        *,
        scale: float,
        margin: int,
        upright: np.ndarray | None = None,
    ) -> None:
        turn = looking_at(pose.translation)
        if upright is not None:
            turn = about_z(roll_between(turn @ pose.rotation, upright)) @ turn
        distance = math.sqrt(pose.translation @ pose.translation)
        self.turn, self.lens = turn, lens
        self.camera = camera = np.zeros(15)
        camera[:9], camera[11], camera[12] = (turn @ pose.rotation).ravel(), distance, 1.0
        seen = to_pixels(camera, outline)
        (left, top), (right, bottom) = seen.min(axis=0).tolist(), seen.max(axis=0).tolist()
        longest = max(right - left, bottom - top, 1e-9)
        focal = min(scale * distance, _MOST_ZOOM * lens.fx, (MAX_SIDE - 2 * margin - _GRID) / longest)
        width = math.ceil(((right - left) * focal + 2 * margin) / _GRID) * _GRID
        height = math.ceil(((bottom - top) * focal + 2 * margin) / _GRID) * _GRID
        camera[12:] = focal, (width - 1 - (left + right) * focal) / 2, (height - 1 - (top + bottom) * focal) / 2
        self.size = width, height
        self.colour, known = self._cut(frame)
        self.grey = np.maximum(cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY), 1)
        if known is not None:
            self.grey &= known

    @cached_property
    def pyramid(self) -> tuple[np.ndarray, np.ndarray]:
        """`grey` in float32, whole and halved."""
        whole = self.grey.astype(np.float32)
        return whole, cv2.pyrDown(whole)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        half = cv2.resize(self.colour, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cv2.resize(half, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def pose(self, camera: np.ndarray) -> Transform:
        return Transform(self.turn.T @ rotation_of(camera), camera[9:12] @ self.turn)

    def camera_for(self, pose: Transform) -> np.ndarray:
        return np.concatenate(((self.turn @ pose.rotation).ravel(), self.turn @ pose.translation, self.camera[12:]))

    def to_frame(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The frame's pixels, counted from its corner, that these of the viewport show."""
        x, y, turn = (u - self.camera[13]) / self.camera[12], (v - self.camera[14]) / self.camera[12], self.turn
        depth = np.maximum(x * turn[0, 2] + (y * turn[1, 2] + turn[2, 2]), 1e-2)
        right, down = x * turn[0, 0] + (y * turn[1, 0] + turn[2, 0]), x * turn[0, 1] + (y * turn[1, 1] + turn[2, 1])
        return project(self.lens, right / depth, down / -depth)

    def from_frame(self, pixels: np.ndarray) -> np.ndarray:
        right, up = ray(self.lens, pixels[:, 0], pixels[:, 1])
        seen = np.column_stack((right, -up, np.ones(len(pixels)))) @ self.turn.T
        return seen[:, :2] / seen[:, 2:] * self.camera[12] + self.camera[13:]

    def resample(self, picture: np.ndarray) -> np.ndarray:
        """A frame-sized `picture`, such as a mask, as the viewport sees it."""
        return self._cut(picture)[0]

    def _cut(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The picture, and where it lies in the frame unless all of it does. The map is exact on a coarse grid."""
        width, height = self.size
        columns = np.arange(-_GRID / 2 - 0.5, width + _GRID, _GRID)
        x, y = self.to_frame(columns, np.arange(-_GRID / 2 - 0.5, height + _GRID, _GRID)[:, None])
        (left, right, _, _), (top, bottom, _, _) = cv2.minMaxLoc(x), cv2.minMaxLoc(y)
        rows, across = frame.shape[:2]
        whole = left >= 0 and top >= 0 and right < across and bottom < rows
        shrink = max(2 * round(self.lens.fx / self.camera[12] / 2 - 0.25), 1)
        x0, y0 = int(min(max(left, 0), across - shrink)), int(min(max(top, 0), rows - shrink))
        w = max((min(int(right) + 2, across) - x0) // shrink, 1)
        h = max((min(int(bottom) + 2, rows) - y0) // shrink, 1)
        source = frame[y0 : y0 + h * shrink, x0 : x0 + w * shrink]
        if shrink > 1:  # averages four pixels for each that is kept, however many are skipped
            source = cv2.resize(source, (w, h), interpolation=cv2.INTER_LINEAR)
        fine, inner = (width + 2 * _GRID, height + 2 * _GRID), np.s_[_GRID:-_GRID, _GRID:-_GRID]
        x = cv2.resize(((x - x0) / shrink - 0.5).astype(np.float32), fine)[inner]
        y = cv2.resize(((y - y0) / shrink - 0.5).astype(np.float32), fine)[inner]
        picture = cv2.remap(source, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        if whole:
            return picture, None
        return picture, cv2.inRange(x, -0.5, w - 0.5) & cv2.inRange(y, -0.5, h - 0.5)  # type: ignore[call-overload]
