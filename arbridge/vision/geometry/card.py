"""Where a flat printed thing is. Every frame is matched to the taught picture, so nothing drifts."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.state import Box, Lens, Vector
from arbridge.vision.boxes import covering_rect
from arbridge.vision.geometry.measurement import Evidence, Fit
from arbridge.vision.geometry.plane import Plane
from arbridge.vision.geometry.template import BLUR, Level
from arbridge.vision.observation import Observation

_MATCH = 0.75
"""The correlation at which a cell counts as found."""
_MIN_SUPPORT = 0.55
_CLEAR_MATCH = 0.985, 0.975
"""The median cell's correlation, at the middle or the finest level, that a flat thing reaches. A mug's or a face's
falls below it as soon as it turns."""
_PROOF_TILT = math.radians(20)
_PROOF_SIDE = 64
"""A smaller picture seems to tilt whenever it changes a little."""
_MIN_SPAN = 32.0
_MAX_STRAY = 0.3
"""How far from the tracker's centre the fit's may be, as a share of the size."""
_ROLLS = 18
_TILTS = [(1.0, 0.0), *((0.7, k * math.pi / 4) for k in range(4))]
"""Foreshortenings, and their directions, that a search tries in turn."""


def _rotation(angle: float) -> np.ndarray:
    """Anticlockwise in the picture."""
    return np.array([[math.cos(angle), math.sin(angle), 0], [-math.sin(angle), math.cos(angle), 0], [0, 0, 1]])


def _scale(warp: np.ndarray) -> float:
    """Pixels per template unit at the template's middle."""
    return math.sqrt(abs(cv2.determinant(warp) / warp[2, 2] ** 3))


class _Pyramid:
    """The grey neighbourhood of the object, at each level's resolution."""

    def __init__(self, frame: np.ndarray, box: Box, span: float) -> None:
        x, y, w, h = self._rect = covering_rect(box, (frame.shape[1], frame.shape[0]))
        self._span = span
        self.is_empty = min(w, h) < _MIN_SPAN / 2
        self._halves = [] if self.is_empty else [cv2.cvtColor(frame[y : y + h, x : x + w], cv2.COLOR_BGR2GRAY)]
        self._pictures: dict[float, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def register(
        self, level: Level, warp: np.ndarray, *, steps: int, freedom: int = 8
    ) -> tuple[np.ndarray, np.ndarray]:
        """An improved `warp` (template to frame), and each cell's correlation."""
        if level.side not in self._pictures:
            self._pictures[level.side] = self._picture(min(level.side / self._span, 1.0))
        picture, from_frame, to_frame = self._pictures[level.side]
        local = from_frame @ warp
        matches = level.register(picture, local, steps=steps, freedom=freedom)
        return to_frame @ local / local[2, 2], matches

    def _picture(self, zoom: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        halvings = int(-math.log2(zoom))
        while len(self._halves) <= halvings and min(self._halves[-1].shape) >= 4:
            even = self._halves[-1][: self._halves[-1].shape[0] & ~1, : self._halves[-1].shape[1] & ~1]
            self._halves.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        halvings = min(halvings, len(self._halves) - 1)
        picture = cv2.GaussianBlur(self._halves[halvings], (0, 0), BLUR * min(1 / (zoom * 2**halvings), 2))
        step = 2**halvings
        left, top = self._rect[0] + step / 2, self._rect[1] + step / 2
        from_frame = np.array([[1 / step, 0, -left / step], [0, 1 / step, -top / step], [0, 0, 1]])
        return picture, from_frame, np.array([[step, 0, left], [0, step, top], [0, 0, 1]])


def _support(matches: np.ndarray) -> float:
    """The share of cells found; those outside the picture count for half."""
    return np.count_nonzero(matches > _MATCH) / (len(matches) - np.count_nonzero(np.isnan(matches)) / 2)


class _Match(NamedTuple):
    warp: np.ndarray
    noise: float
    """In pixels."""
    is_close: bool


class CardFitter:
    """Fits a homography from the taught picture to each frame, and from it a pose."""

    def __init__(self, levels: Sequence[Level], box: Box) -> None:
        self._levels = levels
        self._plane = Plane(box[2] / max(box[2:]), box[3] / max(box[2:]))
        self._last: tuple[np.ndarray, Observation] | None = None
        self._change = np.eye(3)
        self._searches = 0

    def forget(self) -> None:
        """The object was lost."""
        self._last, self._change, self._searches = None, np.eye(3), 0
        self._plane.forget()

    def fit(self, frame: np.ndarray, seen: Observation, lens: Lens) -> Fit | None:
        x, y, w, h = seen.box
        margin = 0.2 * seen.span
        pyramid = _Pyramid(frame, (x - margin, y - margin, w + 2 * margin, h + 2 * margin), seen.span)
        if seen.span < _MIN_SPAN or pyramid.is_empty:
            return None
        for guess in self._guesses(pyramid, seen):
            match = self._refine(pyramid, guess, seen)
            pose = match and self._plane.pose(match.warp, lens, match.noise)
            if match and pose:
                followed = None if self._searches else self._last
                self._change = cv2.invert(followed[0])[1] @ match.warp if followed else np.eye(3)
                self._last, self._searches = (match.warp, seen), 0
                return Fit(pose[0], match.noise, pose[1], self._evidence(match, pose[1]))
        self._change = np.eye(3)
        self._plane.forget()
        return None

    def _evidence(self, match: _Match, turn: Vector) -> Evidence:
        tilt = math.acos(min(cv2.Rodrigues(np.array(turn))[0][2, 2], 1.0))
        if not match.is_close:
            return Evidence.WEAK if tilt < _PROOF_TILT / 2 else Evidence.DOUBTFUL
        if tilt < _PROOF_TILT:
            return Evidence.CLEAR
        return Evidence.PROOF if self._levels[-1].side >= _PROOF_SIDE else Evidence.DOUBTFUL

    def _guesses(self, pyramid: _Pyramid, seen: Observation) -> Iterator[np.ndarray]:
        """Starting points, the likeliest and cheapest first."""
        x, y = seen.centre
        if self._last:
            warp, before = self._last
            onward = warp @ self._change
            onward /= onward[2, 2]
            moved = np.add(warp[:2, 2], (x - before.centre[0], y - before.centre[1]))
            for guess, place in ((onward, onward[:2, 2]), (warp, moved)):
                shifted = guess.copy()
                shifted[:2] += np.outer(place - guess[:2, 2], guess[2])
                yield shifted
        squash, direction = _TILTS[self._searches % len(_TILTS)]
        self._searches += 1
        shape = _rotation(direction) @ np.diag([squash**0.75, squash**-0.25, 1]) @ _rotation(-direction)
        placed = np.array([[seen.span, 0, x], [0, seen.span, y], [0, 0, 1]]) @ shape
        rolled = [placed @ _rotation(seen.angle + k * math.tau / _ROLLS) for k in range(_ROLLS)]
        tried = [pyramid.register(self._levels[0], warp, steps=4, freedom=6) for warp in rolled]
        tried.sort(key=lambda attempt: -np.nansum(attempt[1]))
        yield from (warp for warp, _ in tried[:2])

    def _refine(self, pyramid: _Pyramid, warp: np.ndarray, seen: Observation) -> _Match | None:
        """The homography at the finest level that bears it out; blur can spoil the finest."""
        coarsest, *finer = self._levels
        warp, _ = pyramid.register(coarsest, warp, steps=8, freedom=6)
        found: tuple[np.ndarray, float] | None = None
        is_close = False
        for level, close in zip(finer, _CLEAR_MATCH, strict=False):
            warp, matches = pyramid.register(level, warp, steps=8)
            scale = _scale(warp) if _support(matches) >= _MIN_SUPPORT else 0.0
            if not 0.55 < scale / seen.span < 1.5 or math.dist(warp[:2, 2], seen.centre) > _MAX_STRAY * scale:
                break
            good = matches[matches > _MATCH]
            noise = 0.01 + max(scale / level.side, 1) * math.sqrt(2 * (1.001 - good.mean()) / len(good))
            is_close |= bool(np.count_nonzero(good > close) >= len(matches) / 2)
            found = (warp, noise) if found is None or noise < found[1] else found
        return found and _Match(*found, is_close)
