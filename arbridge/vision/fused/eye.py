"""Looking for an object in one window of a frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.detector import respond
from arbridge.vision.fused.features import CELL, CHANNELS, PROBABILITY, describe
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.palette import colour_bins, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.jit import kernel


@dataclass(slots=True)
class Likeness:
    """All that it takes to recognise an object."""

    weights: np.ndarray
    table: np.ndarray
    typical: float
    beta: float
    by_colour: float


class Sight(NamedTuple):
    pose: Pose
    score: float
    quality: float
    shape: float
    colour: float
    window: Pose
    cells: np.ndarray
    bins: np.ndarray


class Eye:
    def __init__(self, columns: int, rows: int, scene: Scene, gain: np.ndarray) -> None:
        self.columns, self.rows = columns, rows
        self.extent = columns * CELL, rows * CELL
        self.scene, self.gain = scene, gain
        self.still = self.taken = np.zeros(scene.small.shape[:2], np.float32)

    def window_size(self, reach: tuple[int, int]) -> tuple[int, int]:
        return (self.columns + 2 + 2 * reach[0]) * CELL, (self.rows + 2 + 2 * reach[1]) * CELL

    def read(self, table: np.ndarray, pose: Pose, reach: tuple[int, int]):
        patch = pose.cut(self.scene.frame, self.extent, self.window_size(reach))
        bins = colour_bins(patch, self.gain)
        cells = describe(patch, self.gain, look_up(table, bins))
        to_frame = pose.frame_from_patch((self.columns, self.rows), cells.shape[1::-1])
        chance = _discount(cells, to_frame, self.scene.small_scale, self.taken, k("stc", 0.56), k("ste", 0.26), k("wp", 0.12))
        return cells, bins, chance

    def look(self, likeness: Likeness, pose: Pose, reach: tuple[int, int], fade: float = 0.0) -> Sight:
        cells, bins, chance = self.read(likeness.table, pose, reach)
        shape = respond(cells, likeness.weights)
        colour = centre_surround(chance, self.columns, self.rows, k("sur", 0.77), k("core", 0.57))
        x, y, score, by_shape, by_colour = _best(shape, colour, likeness.beta, fade, k("ms", 17.0), k("subc", 0.77))
        found = pose.shifted((x - reach[0]) / self.columns, (y - reach[1]) / self.rows)
        return Sight(found, score, max(score / likeness.typical, by_colour * likeness.by_colour), by_shape, by_colour, pose, cells, bins)


@kernel
def _discount(cells, to_frame, scale, taken, of_colour, of_edges, wp):
    f = np.float32
    rows, columns, _ = cells.shape
    chance = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            u = (to_frame[0, 0] * x + to_frame[0, 1] * y + to_frame[0, 2] + 0.5) * scale[0]
            v = (to_frame[1, 0] * x + to_frame[1, 1] * y + to_frame[1, 2] + 0.5) * scale[1]
            if 0 <= u < taken.shape[1] and 0 <= v < taken.shape[0]:
                other = taken[int(v), int(u)]
                p, keep = cells[y, x, PROBABILITY] * f(max(1 - of_colour * other, 0)), f(max(1 - of_edges * other, 0))
            else:
                p, keep = f(0.3), f(0)
            for c in range(CHANNELS):
                cells[y, x, c] *= keep
            chance[y, x] = p
            cells[y, x, PROBABILITY] = f(2 * wp) * (p - f(0.3))
    return chance


@kernel
def _mean(sums, left, top, right, bottom):
    left, top = max(left, 0), max(top, 0)
    right, bottom = min(right, sums.shape[1] - 1), min(bottom, sums.shape[0] - 1)
    return (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]) / ((right - left) * (bottom - top))


@kernel
def centre_surround(chance, width, height, surround, core):
    rows, columns = chance.shape
    sums = np.zeros((rows + 1, columns + 1), np.float32)
    for y in range(rows):
        line = np.float32(0)
        for x in range(columns):
            line += chance[y, x]
            sums[y + 1, x + 1] = sums[y, x + 1] + line
    response = np.empty((rows - height - 1, columns - width - 1), np.float32)
    ix, iy, ox, oy = (width + 2) // 5, (height + 2) // 5, (2 * width + 2) // 5, (2 * height + 2) // 5
    for y in range(response.shape[0]):
        for x in range(response.shape[1]):
            left, top, right, bottom = x + 1, y + 1, x + 1 + width, y + 1 + height
            inside = core * _mean(sums, left + ix, top + iy, right - ix, bottom - iy) + (1 - core) * _mean(sums, left, top, right, bottom)
            response[y, x] = inside - surround * _mean(sums, left - ox, top - oy, right + ox, bottom + oy)
    return response


@kernel
def _vertex(before, here, after):
    bend = 2 * here - before - after
    return min(max((after - before) / (2 * bend), -1.0), 1.0) if bend > 1e-9 else 0.0


@kernel
def _best(shape, colour, weight, fade, spread, subc):
    rows, columns = shape.shape
    best, x, y = -1e9, 0, 0
    for v in range(rows):
        for u in range(columns):
            away = ((u - columns // 2) ** 2 + (v - rows // 2) ** 2) / (spread * spread)
            value = (shape[v, u] + weight * colour[v, u]) * (1 - fade * away / (away + 1.5))
            if value > best:
                best, x, y = value, u, v
    dx = dy = 0.0
    w = weight * subc
    here = shape[y, x] + w * colour[y, x]
    if 0 < x < columns - 1:
        dx = _vertex(shape[y, x - 1] + w * colour[y, x - 1], here, shape[y, x + 1] + w * colour[y, x + 1])
    if 0 < y < rows - 1:
        dy = _vertex(shape[y - 1, x] + w * colour[y - 1, x], here, shape[y + 1, x] + w * colour[y + 1, x])
    return x + dx, y + dy, shape[y, x] + weight * colour[y, x], shape[y, x], colour[y, x]
