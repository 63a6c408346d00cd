"""A virtual pinhole camera that looks straight at the object, at a fixed scale, and rolls with it.

Everything else works in its picture, so neither the lens nor the frame's size matters there.
"""

from __future__ import annotations

import math
from functools import cached_property

import cv2
import numpy as np

from arbridge.lens import project
from arbridge.state import Lens
from arbridge.vision.pose.rigid.camera import Transform, about_z, looking_at, roll_between, rotation_of, to_pixels

MAX_SIDE = 256
THUMBNAIL = 4
"""A thumbnail's pixel is this many of the picture's across."""
_MOST_ZOOM = 1.5
_GRID = 8
_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def halved(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


class Viewport:
    """The picture of one frame about a predicted pose.

    Parameters
    ----------
    outline
        Points of the object that have to be in the picture, with `margin` pixels round them.
    scale
        Pixels for each size.
    upright
        The rotation that the object should have in the viewport, as nearly as rolling it can give.

    Attributes
    ----------
    camera
        The predicted pose in the viewport.
    colour, half, thumbnail
        The picture: whole, halved and quartered.
    grey
        0 only outside the frame.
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
            turn = about_z(roll_between(turn.dot(pose.rotation), upright)).dot(turn)
        distance = math.hypot(*pose.translation.tolist())
        self.turn, self._lens = turn, lens
        self.camera = camera = np.zeros(15)
        camera[:9], camera[11], camera[12] = turn.dot(pose.rotation).ravel(), distance, 1.0
        across, down = to_pixels(camera, outline).T.tolist()
        left, top, right, bottom = min(across), min(down), max(across), max(down)
        longest = max(right - left, bottom - top, 1e-9)
        focal = min(scale * distance, _MOST_ZOOM * lens.fx, (MAX_SIDE - 2 * margin - 1) / longest)
        width = math.ceil(((right - left) * focal + 2 * margin) / _GRID) * _GRID
        height = math.ceil(((bottom - top) * focal + 2 * margin) / _GRID) * _GRID
        cx, cy = (width - 1 - (left + right) * focal) / 2, (height - 1 - (top + bottom) * focal) / 2
        camera[12:], self.size, self.zoom = (focal, cx, cy), (width, height), focal / lens.fx
        self._rays = turn.T.dot(((1 / focal, 0.0, -cx / focal), (0.0, 1 / focal, -cy / focal), (0.0, 0.0, 1.0)))
        self.colour, known = self._cut(frame)
        self.grey = np.asarray(cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY), np.uint8)
        self.grey |= self.grey == 0
        if known is not None:
            self.grey &= known
        self.half = halved(self.colour)
        self.thumbnail = halved(self.half)

    @cached_property
    def pyramid(self) -> tuple[np.ndarray, np.ndarray]:
        """`grey` in float32, whole and halved."""
        return self.grey.astype(np.float32), cv2.pyrDown(self.grey).astype(np.float32)

    def pose(self, camera: np.ndarray) -> Transform:
        return Transform(self.turn.T.dot(rotation_of(camera)), camera[9:12].dot(self.turn))

    def camera_for(self, pose: Transform) -> np.ndarray:
        rotation, translation = self.turn.dot(pose.rotation), self.turn.dot(pose.translation)
        return np.concatenate((rotation.ravel(), translation, self.camera[12:]))

    def to_frame(self, pixels: np.ndarray) -> np.ndarray:
        """The frame's pixels, counted from its corner, that the viewport's N × 2 `pixels` show."""
        right, down = cv2.perspectiveTransform(pixels[None], self._rays)[0].T
        return np.array(project(self._lens, right, -down)).T

    def resample(self, picture: np.ndarray) -> np.ndarray:
        """A frame-sized `picture`, such as a mask, as the viewport sees it."""
        return self._cut(picture)[0]

    def _cut(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The picture, and where it lies in the frame unless all of it does."""
        (width, height), lens, (rows, columns) = self.size, self._lens, frame.shape[:2]
        distorted = any(lens.distortion)
        if distorted:  # the map is exact on a coarse grid, and interpolated between
            grid = np.mgrid[-_GRID : height + _GRID : _GRID, -_GRID : width + _GRID : _GRID][::-1] + (_GRID - 1) / 2
            places = self.to_frame(grid.reshape(2, -1).T.copy())
        else:
            places = self.to_frame(np.array(((-1.0, -1), (width, -1), (-1, height), (width, height))))
        across, down = places.T.tolist()
        left, top, right, bottom = min(across), min(down), max(across), max(down)
        shrink = min(max(2 * round(lens.fx / self.camera[12] / 2 - 0.25), 1), rows, columns)
        x, y = int(min(max(left - shrink, 0), columns - shrink)), int(min(max(top - shrink, 0), rows - shrink))
        w = max((int(min(right + 2 * shrink, columns)) - x) // shrink, 1)
        h = max((int(min(bottom + 2 * shrink, rows)) - y) // shrink, 1)
        source = frame[y : y + h * shrink, x : x + w * shrink]
        if shrink > 1:  # averages four pixels for each that is kept, however many are skipped
            source = cv2.resize(source, (w, h), interpolation=cv2.INTER_LINEAR)
        if distorted:
            coarse = ((places - (x, y)) / shrink - 0.5).T.astype(np.float32, order="C").reshape(grid.shape)
            fine = [cv2.resize(each, None, fx=_GRID, fy=_GRID)[_GRID:-_GRID, _GRID:-_GRID] for each in coarse]
        else:
            cx, cy = (lens.cx - x) / shrink - 0.5, (lens.cy - y) / shrink - 0.5
            homography = np.dot(((lens.fx / shrink, 0, cx), (0, lens.fy / shrink, cy), (0, 0, 1)), self._rays)

        def warp(picture: np.ndarray, border: int) -> np.ndarray:
            if distorted:
                return cv2.remap(picture, fine[0], fine[1], cv2.INTER_LINEAR, borderMode=border)
            return cv2.warpPerspective(picture, homography, self.size, flags=_INVERSE, borderMode=border)

        picture = warp(source, cv2.BORDER_REPLICATE)
        if left >= 0 and top >= 0 and right < columns and bottom < rows:
            return picture, None
        inside = warp(np.full((h, w), 255, np.uint8), cv2.BORDER_CONSTANT)
        return picture, cv2.threshold(inside, 200, 255, cv2.THRESH_BINARY)[1]
