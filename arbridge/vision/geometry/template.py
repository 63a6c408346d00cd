"""A taught picture, prepared for registration at several resolutions.

Template coordinates have their origin in the middle of the taught box, x right and y down; its longer side is 1.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.vision.geometry.registration import CELL_POINTS, register
from arbridge.vision.view import View

BLUR = 1.0
"""Pixels; the template and the frame are both smoothed by it."""
_SIDES = (24, 56, 128)
_CELLS_ALONG = (3, 6, 9)
_MIN_SLOPE = 2.0
"""Grey levels a pixel, over a cell's chosen points."""
_MIN_CELLS = 3
_MIN_PRINTED = 0.35


@dataclass(frozen=True)
class Level:
    """The template with `side` pixels along the taught box, as cells of its steepest points."""

    side: float
    points: np.ndarray
    jacobians: np.ndarray
    hessians: np.ndarray
    printed: float
    """The share of the object's cells that have enough detail to be kept."""

    def register(self, picture: np.ndarray, warp: np.ndarray, *, steps: int, freedom: int = 8) -> np.ndarray:
        """Improve `warp` in place, and return each cell's correlation."""
        matches = np.empty(len(self.points))
        register(picture, warp, self.points, self.jacobians, self.hessians, freedom, steps, 0.05 / self.side, matches)
        return matches


def levels(view: View) -> list[Level]:
    """From coarse to fine, with none finer than the view itself."""
    grey = cv2.cvtColor(view.picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    longer = max(view.box[2:])
    wanted = [(min(side, longer), cells) for side, cells in zip(_SIDES, _CELLS_ALONG, strict=True) if side < 2 * longer]
    return [_level(view, grey, side, min(cells, int(side / 7))) for side, cells in wanted]


def _level(view: View, grey: np.ndarray, side: float, cells_along: int) -> Level:
    x, y, w, h = view.box
    height, width = grey.shape
    size = max(round(width * side / max(w, h)), 2), max(round(height * side / max(w, h)), 2)

    def shrunk(picture: np.ndarray) -> np.ndarray:
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small, (5, 5), BLUR, borderType=cv2.BORDER_CONSTANT)

    cover = shrunk((view.mask > 0).astype(np.float32))
    values = shrunk(grey) / np.maximum(cover, 1e-3)
    across, down = width / size[0] / max(w, h), height / size[1] / max(w, h)
    slope_y, slope_x = np.gradient(values)
    rows, columns = np.nonzero(cover > 0.9)  # nearer the outline, a frame would show the room
    steepness = np.hypot(slope_x, slope_y)[rows, columns]
    grid_x, grid_y = (max(round(cells_along * length / side), 2) for length in size)
    cell_of = rows * grid_y // size[1] * grid_x + columns * grid_x // size[0]
    order = np.lexsort((-steepness, cell_of))
    _, starts, counts = np.unique(cell_of[order], return_index=True, return_counts=True)
    starts, counts = starts[counts >= CELL_POINTS], counts[counts >= CELL_POINTS]
    # Spread over each cell's steeper half: the very steepest points all lie at one grey, halfway up an edge.
    stride = np.maximum(counts / 2 / CELL_POINTS, 1)
    chosen = order[starts[:, None] + (np.arange(CELL_POINTS) * stride[:, None]).astype(int)]
    chosen = chosen[np.sqrt((steepness[chosen] ** 2).mean(axis=1)) > _MIN_SLOPE]
    rows, columns = rows[chosen], columns[chosen]
    u = (columns + 0.5) * across - (x + w / 2) / max(w, h)
    v = (rows + 0.5) * down - (y + h / 2) / max(w, h)
    du, dv = slope_x[rows, columns] / across, slope_y[rows, columns] / down
    outward = du * u + dv * v
    jacobians = np.stack([du * u, du * v, du, dv * u, dv * v, dv, -outward * u, -outward * v], axis=1)
    centred = values[rows, columns] - values[rows, columns].mean(axis=1, keepdims=True)
    norm = np.sqrt((centred**2).sum(axis=1, keepdims=True) + 1)
    unit = centred / norm
    jacobians = (jacobians - jacobians.mean(axis=2, keepdims=True)) / norm[:, None]
    jacobians -= (jacobians @ unit[:, :, None]) * unit[:, None]  # what a change of contrast explains is not motion
    return Level(
        side,
        np.ascontiguousarray(np.stack([u, v, unit], axis=1), np.float32),
        np.ascontiguousarray(jacobians, np.float32),
        np.ascontiguousarray(jacobians @ jacobians.transpose(0, 2, 1), np.float32),
        len(chosen) / max(len(starts), 1),
    )


def is_printed(template: list[Level]) -> bool:
    """Whether there is detail enough, and spread widely enough, to tell a tilt by."""
    if len(template) < 2 or min(len(level.points) for level in template) < _MIN_CELLS:
        return False
    return len(template[-1].points) >= 4 * _MIN_CELLS and template[-1].printed >= _MIN_PRINTED
