"""Propose where a lost stick may be, at a cost that does not grow with the frame.

A sparse grid of rows and columns is scanned for a ridge of one station's colour. Places that have lately changed come
first, and those that were tried wait their turn, so that a room full of similar lines only delays the find.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.state import Box, Lens
from arbridge.vision.pose.stick.model import STATIONS, StickModel
from arbridge.vision.pose.stick.placement import StickPlacement, sight
from arbridge.vision.pose.stick.ridge import best_heading, score_rows

_SAMPLES = 9000
"""The most that a frame's scan takes."""
_SEEDS = 3
_SCALES = (1.0, 0.7, 1.4, 1.0, 0.5, 2.0)
"""Sizes to try in turn, over the size at which it was last seen."""
_MIN_SEED, _MIN_LINE = 0.3, 0.35
_CHANGED = 25.0
"""Grey levels."""


class _Scan:
    """Every `spacing`-th row of a frame, or column if `upright`, sampled at every `step`-th pixel."""

    def __init__(self, spacing: int, step: int, *, upright: bool) -> None:
        self.spacing, self.step, self.upright = spacing, step, upright
        self._usual = self.tried = self.changed = np.empty((0, 0), np.float32)

    def priorities(self, frame: np.ndarray, shape: np.ndarray, hint: Box | None) -> np.ndarray:
        pixels = np.ascontiguousarray((frame.swapaxes(0, 1) if self.upright else frame)[:: self.spacing, :: self.step])
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32)
        if self._usual.shape != grey.shape:
            self._usual, self.tried = grey, np.zeros_like(grey)
        self.changed = np.minimum(cv2.absdiff(grey, self._usual) / _CHANGED, 1)
        self._usual += 0.1 * (grey - self._usual)
        self.tried *= 0.95
        scores = np.empty_like(grey)
        score_rows(pixels, shape * (1, 1, 1, 1, 0, 1.5 / self.step, 1) + (0, 0, 0, 0, 0, 0.5, 0), scores)
        interest = 1 + self.changed - self.tried
        if hint is not None:
            x, y, w, h = (hint[1], hint[0], hint[3], hint[2]) if self.upright else hint
            rows = slice(max(int(y / self.spacing), 0), max(int((y + h) / self.spacing) + 1, 0))
            interest[rows, max(int(x / self.step), 0) : max(int((x + w) / self.step) + 1, 0)] += 0.7
        return np.where(scores > _MIN_SEED, scores * interest, 0)

    def pixel(self, row: int, column: int) -> tuple[float, float]:
        x, y = column * self.step + 0.5, row * self.spacing + 0.5
        return (y, x) if self.upright else (x, y)


class StickRedetector:
    """Searches frame after frame for one stick, which was last seen at `size`."""

    def __init__(self, model: StickModel, size: float) -> None:
        self._model, self._size = model, size
        self._stations = np.flatnonzero(model.visible & (model.radii > 0.7 * model.radius))
        self._scans: list[_Scan] = []
        self._lens: Lens | None = None
        self._count = 0

    def propose(self, frame: np.ndarray, lens: Lens, colours: np.ndarray, hint: Box | None) -> StickPlacement | None:
        """This frame's likeliest line, if it has one. Either end may be the tip."""
        if lens != self._lens:
            self._lens, self._scans = lens, self._plan(lens)
        self._count += 1
        station = self._stations[int(self._count * 0.618 % 1 * len(self._stations))]
        scan = self._scans[self._count % 2]

        def shape(scale: float) -> np.ndarray:
            radius = self._model.radii[station] * self._size * scale * lens.fx
            return np.array(
                [*colours[station], min(radius, 1), 0.6 * radius, 1.4 * radius + 2, self._model.spreads[station]]
            )

        scale = _SCALES[self._count // 2 % len(_SCALES)]
        priorities, lines = scan.priorities(frame, shape(max(scale, 1)), hint), []
        for _ in range(_SEEDS):
            row, column = divmod(int(priorities.argmax()), priorities.shape[1])
            if priorities[row, column] <= 0:
                break
            near = np.s_[row, max(column - 3, 0) : column + 4]
            weight = 1 + 0.3 * scan.changed[row, column]
            priorities[near], scan.tried[near] = 0, 0.9
            reach = 0.2 * self._size * scale * lens.fx
            score, *line = best_heading(frame, *scan.pixel(row, column), shape(scale), reach)
            if score > _MIN_LINE:
                lines.append((score * weight, *line))
        if not lines:
            return None
        _, x, y, angle = max(lines)
        point = sight(lens, x, y)
        direction = sight(lens, x + math.cos(angle), y + math.sin(angle)) - point
        direction /= np.linalg.norm(direction)
        point /= np.linalg.norm(point) * self._size * scale
        return StickPlacement.of(point - STATIONS[self._model.visible].mean() * direction, direction)

    def _plan(self, lens: Lens) -> list[_Scan]:
        length = self._size * lens.fx
        step = max(round(self._model.radius * length), 1)
        spacing = max(round(length / 10), math.ceil(lens.width * lens.height / step / _SAMPLES))
        return [_Scan(spacing, step, upright=upright) for upright in (False, True)]
