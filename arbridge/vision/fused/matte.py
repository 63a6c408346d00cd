"""The object's mask, from its colours, its remembered shape and the picture's edges."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from arbridge.state import Rect
from arbridge.vision.boxes import covering_rect, grown, overlap
from arbridge.vision.colour.blobs import biggest_blob
from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.palette import colour_bins, histogram, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.jit import kernel
from arbridge.vision.observation import Observation

SIDE, SPAN = 72, 48
"""A matte is SIDE pixels square, and the object's own box is the middle SPAN of them."""
_SIZE, _EXTENT = (SIDE, SIDE), (SPAN, SPAN)
_ACROSS = abs(np.arange(SIDE, dtype=np.float32) + 0.5 - SIDE / 2) / SPAN * 2
_RADIUS = (_ACROSS**3 + _ACROSS[:, None] ** 3) ** (1 / 3)
_OVAL = 1 / (1 + (_RADIUS / 0.85) ** 8)
_OUTSIDE = (np.maximum(_ACROSS, _ACROSS[:, None]) > 1.08).astype(np.float32)
_OUTSIDE_AREA = float(_OUTSIDE.sum())
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_INWARD = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_UPRIGHT_SIDE = 80

# What each cue adds to a pixel's log-odds.
_BY_COLOUR = 2.5
_BY_RECENT_SHAPE = 2.4
_BY_TAUGHT_SHAPE = 3.0
_BY_OVAL = 0.99
_BY_ROOM = 1.7
_BALANCE = 0.45
_RIGID_POWER = 4.8
_SMOOTHING = 0.85
_EDGE = 13.0
"""The colour distance, under standard light, at which smoothing is halved."""
_OVAL_COLOURS = 0.38
"""Colours are learnt from the box as well as the mask, so that the mask never teaches itself unchecked."""


def shape_of(mask: np.ndarray, pose: Pose) -> np.ndarray:
    """A frame-sized mask as a matte's `values`."""
    return pose.cut(mask, _EXTENT, _SIZE).astype(np.float32) / 255


def spread_of(values: np.ndarray) -> tuple[float, float, float, float]:
    """The centroid and the standard deviations across and down, in sides of the object's box."""
    moments = cv2.moments(values)
    area = moments["m00"] + 1e-6
    across, down = (math.sqrt(max(moments[name], 0) / area + 1) for name in ("mu20", "mu02"))
    return moments["m10"] / area / SPAN, moments["m01"] / area / SPAN, across / SPAN, down / SPAN


class Matte:
    """The object and its margin in one frame, turned and stretched to a fixed square.

    Attributes
    ----------
    values
        0 to 1, above a half on the object. They are `shape` until `segment` is called.
    """

    def __init__(self, eye: Eye, pose: Pose, shape: np.ndarray) -> None:
        self.pose, self.values = pose, shape
        self._eye = eye
        self._patch = pose.cut(eye.scene.frame, _EXTENT, _SIZE)
        self._bins = colour_bins(self._patch, eye.gain)

    def segment(self, table: np.ndarray, taught: np.ndarray, rigidity: float, others: Sequence[Observation]) -> None:
        """Cut the mask, trusting the `taught` shape as far as the object is rigid, and leaving `others` theirs."""
        eye = self._eye
        by_taught = _BY_TAUGHT_SHAPE * (0.1 + 0.9 * rigidity**_RIGID_POWER)
        bias = -_BALANCE * (_BY_RECENT_SHAPE + by_taught + _BY_OVAL)
        to_small = self.pose.picture_from_patch(_EXTENT, _SIZE, eye.scene.small_scale)
        self._room = room = cv2.warpAffine(eye.room, to_small, _SIZE, None, _INWARD, cv2.BORDER_CONSTANT, (1,))
        prior = cv2.addWeighted(cv2.blur(self.values, (5, 5)), _BY_RECENT_SHAPE, taught, by_taught, bias)
        prior = cv2.add(prior, cv2.addWeighted(_OVAL, _BY_OVAL, room, -_BY_ROOM, 0))
        odds = _smooth(look_up(table, self._bins), _BY_COLOUR, prior, self._patch, eye.gain / _EDGE, _SMOOTHING)
        values = cv2.blur(odds, (3, 3))
        for other in others:
            if overlap(other.mask_rect, grown(self.pose.box(), 2)):
                values[cv2.dilate(self._take_in(other), _NEIGHBOURS) > 100] = 0
        blob = biggest_blob(values, seed=0.6, grow=0.4)
        self.values = cv2.copyTo(values, cv2.dilate(blob, _NEIGHBOURS))

    def colours(self, oval: float = 1.0) -> np.ndarray:
        return histogram(self._bins, self.values + np.float32(oval * _OVAL_COLOURS) * _OVAL)

    def colours_around(self) -> np.ndarray:
        return histogram(self._bins, _OUTSIDE)

    def separation(self, table: np.ndarray, shape: np.ndarray) -> float:
        """Mean P(object | colour) within `shape`, less that outside the object's box."""
        chance = look_up(table, self._bins).ravel()
        inside = float(chance @ shape.ravel()) / (cv2.sumElems(shape)[0] + 1e-6)
        return inside - float(chance @ _OUTSIDE.ravel()) / _OUTSIDE_AREA

    def spill(self, table: np.ndarray) -> float:
        """After `segment`: the share of the margin round the box that has the object's colours, and is not the room."""
        chance = (look_up(table, self._bins) > 0.7) * (1 - self._room)
        return float(chance.ravel() @ _OUTSIDE.ravel()) / _OUTSIDE_AREA

    def upright(self) -> tuple[np.ndarray, Rect]:
        """As an observation's `matte` and `mask_rect`."""
        solid = cv2.convertScaleAbs(self.values, alpha=255)
        x, y, w, h = cv2.boundingRect(solid)
        bounds = self.pose.shifted((x + (w - SIDE) / 2) / SPAN, (y + (h - SIDE) / 2) / SPAN)
        rect = covering_rect(bounds.stretched((w + 1) / SPAN, (h + 1) / SPAN).box(1), self._eye.scene.size)
        if not (w and rect[2] and rect[3]):
            return solid[:0, :0], (0, 0, 0, 0)
        shrink = min(1, _UPRIGHT_SIDE / max(rect[2:]))
        size = max(round(rect[2] * shrink), 1), max(round(rect[3] * shrink), 1)
        return cv2.warpAffine(solid, self._onto(rect, size), size), rect

    def _take_in(self, other: Observation) -> np.ndarray:
        return cv2.warpAffine(other.matte, self._onto(other.mask_rect, other.matte.shape[::-1]), _SIZE, None, _INWARD)

    def _onto(self, rect: Rect, size: tuple[int, ...]) -> np.ndarray:
        """The affine map on to a picture of `size` that is stretched over `rect` of the frame."""
        pose = self.pose.at(self.pose.x - rect[0], self.pose.y - rect[1])
        return pose.picture_from_patch(_EXTENT, _SIZE, (size[0] / rect[2], size[1] / rect[3]))


@kernel
def _smooth(
    chance: np.ndarray, by_colour: float, prior: np.ndarray, patch: np.ndarray, gain: np.ndarray, reach: float
) -> np.ndarray:
    """Sum the log-odds, let them flow down, up, right and left as far as the next edge, and squash them to 0 to 1.

    The flow is Gastal and Oliveira's recursive edge-aware filter.
    """
    f = np.float32
    p, before, pixels = chance.reshape(-1), prior.reshape(-1), patch.reshape(-1)
    odds, links = np.empty(SIDE * SIDE, np.float32), np.zeros(SIDE * SIDE, np.float32)
    for i in range(SIDE * SIDE):
        lean = f(2) * p[i] - f(1)
        odds[i] = f(by_colour) * lean * (f(1) + f(0.7) * lean * lean) + before[i]
    field, link, turned = odds.reshape(SIDE, SIDE), links.reshape(SIDE, SIDE), np.empty((SIDE, SIDE), np.float32)
    for stride in (SIDE, 1):
        later = pixels[3 * stride :]
        for i in range(SIDE * SIDE - stride):
            distance = f(1)
            for c in range(3):
                step = gain[c] * (f(later[3 * i + c]) - f(pixels[3 * i + c]))
                distance += step * step
            links[i] = f(reach) / distance
        if stride == 1:  # rows are swept as the columns of the transpose, which vectorises
            _transpose(field, turned)
            _transpose(link, field)
            field, link, turned = turned, field, link
        for y in range(1, SIDE):
            for x in range(SIDE):
                field[y, x] += link[y - 1, x] * (field[y - 1, x] - field[y, x])
        for y in range(SIDE - 2, -1, -1):
            for x in range(SIDE):
                field[y, x] += link[y, x] * (field[y + 1, x] - field[y, x])
    _transpose(field, turned)
    for y in range(SIDE):
        for x in range(SIDE):
            turned[y, x] = min(max(f(0.5) + f(0.25) * turned[y, x], f(0)), f(1))
    return turned


@kernel
def _transpose(square: np.ndarray, into: np.ndarray) -> None:
    for y in range(SIDE):
        for x in range(SIDE):
            into[y, x] = square[x, y]
