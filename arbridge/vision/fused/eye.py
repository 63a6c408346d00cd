"""Looking for an object in a window of a frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.detector import respond
from arbridge.vision.fused.features import CELL, CHANNELS, NEUTRAL, PROBABILITY, PROBABILITY_WEIGHT, describe
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.palette import colour_bins, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.jit import kernel

Reach = tuple[int, int]
"""How many cells a window lets the object move, across and down."""

_CELLS = 9.5
_FEWEST_CELLS = 7
_PIXELS_A_CELL = 7.0
"""A small object gets fewer cells, and so a window that is wider for its size."""
_ELONGATION = 0.29
_COLOUR_WEIGHT = 0.63
"""Of colour against the detector, when colour separates the object averagely well."""
_COLOUR_POWER = 0.25
_SURROUND = 0.81
_CORE = 0.59
_TAKEN_COLOUR = 0.59
_TAKEN_EDGES = 0.37
"""How much of a cell's colour probability, and of the rest of it, goes when it shows the room."""
_FADE_CELLS = 15.0


class Sight(NamedTuple):
    """A place where the object may be, and the window in which it was found."""

    pose: Pose
    score: float
    colour: float
    window: Pose
    cells: np.ndarray


class Eye:
    """Sees the present frame on one object's grid of cells.

    Attributes
    ----------
    gain
        Takes the lamp out.
    room, taken
        Over the scene's small copy: 1 where it shows the room; and also more than 1 where it shows another object.
    """

    def __init__(self, scene: Scene, gain: np.ndarray, pose: Pose) -> None:
        cells = min(_CELLS, max(_FEWEST_CELLS, pose.size / _PIXELS_A_CELL))
        aspect = min(max(pose.width / pose.height, 1 / 4), 4) ** _ELONGATION
        self.columns, self.rows = round(cells * aspect), round(cells / aspect)
        self.extent = self.columns * CELL, self.rows * CELL
        self.open(scene, gain)

    def open(self, scene: Scene, gain: np.ndarray, room: np.ndarray | None = None) -> None:
        self.scene, self.gain = scene, gain
        self.room = self.taken = np.zeros(scene.small.shape[:2], np.float32) if room is None else room

    def window_size(self, reach: Reach) -> tuple[int, int]:
        return (self.columns + 2 + 2 * reach[0]) * CELL, (self.rows + 2 + 2 * reach[1]) * CELL

    def read(self, table: np.ndarray, pose: Pose, reach: Reach) -> np.ndarray:
        """The cells of the window round `pose`, faded where they are taken or off the frame."""
        return self.describe(table, pose, self.cut(pose, reach))

    def cut(self, pose: Pose, reach: Reach) -> np.ndarray:
        return pose.cut(self.scene.frame, self.extent, self.window_size(reach))

    def describe(self, table: np.ndarray, pose: Pose, patch: np.ndarray) -> np.ndarray:
        cells = describe(patch, self.gain, look_up(table, colour_bins(patch, self.gain)))
        grid = cells.shape[1], cells.shape[0]
        to_small = pose.picture_from_patch((self.columns, self.rows), grid, self.scene.small_scale)
        _discount(cells, to_small, self.taken, _TAKEN_COLOUR, _TAKEN_EDGES)
        return cells

    def look(self, likeness: Likeness, pose: Pose, reach: Reach, *, fade: float = 0.0, count: int = 1) -> list[Sight]:
        """The `count` best places in the window round `pose`. `fade` favours its middle."""
        cells = self.read(likeness.table, pose, reach)
        colour = _centre_surround(cells, self.columns, self.rows, _SURROUND, _CORE)
        weight = _COLOUR_WEIGHT * (max(likeness.habits.separation, 0.05) / 0.4) ** _COLOUR_POWER
        peaks = _peaks(respond(cells, likeness.weights), colour, weight, fade, _FADE_CELLS, count)
        return [
            Sight(pose.shifted((x - reach[0]) / self.columns, (y - reach[1]) / self.rows), score, hue, pose, cells)
            for x, y, score, hue in peaks.tolist()
        ]


@kernel
def _discount(cells: np.ndarray, to_small: np.ndarray, taken: np.ndarray, of_colour: float, of_rest: float) -> None:
    f = np.float32
    unlikely = f(-PROBABILITY_WEIGHT * NEUTRAL)
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            u = to_small[0, 0] * x + to_small[0, 1] * y + to_small[0, 2] + 0.5
            v = to_small[1, 0] * x + to_small[1, 1] * y + to_small[1, 2] + 0.5
            keep = chance = f(0)
            if 0 <= u < taken.shape[1] and 0 <= v < taken.shape[0]:
                other = taken[int(v), int(u)]
                keep = f(max(1 - of_rest * other, 0))
                chance = unlikely + (cells[y, x, PROBABILITY] - unlikely) * f(max(1 - of_colour * other, 0))
            for c in range(CHANNELS):
                cells[y, x, c] *= keep
            cells[y, x, PROBABILITY] = chance


@kernel
def _mean(sums: np.ndarray, x: int, y: int, width: int, height: int, grow_x: int, grow_y: int) -> float:
    left, right = max(x - grow_x, 0), min(x + width + grow_x, sums.shape[1] - 1)
    top, bottom = max(y - grow_y, 0), min(y + height + grow_y, sums.shape[0] - 1)
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return total / np.float32((right - left) * (bottom - top))


@kernel
def _centre_surround(cells: np.ndarray, width: int, height: int, surround: float, core: float) -> np.ndarray:
    """At each of the filter's places: the mean P(object | colour) in the object's box, less that round about."""
    rows, columns, _ = cells.shape
    sums = np.zeros((rows + 1, columns + 1), np.float32)
    for y in range(rows):
        line = np.float32(0)
        for x in range(columns):
            line += cells[y, x, PROBABILITY] / np.float32(PROBABILITY_WEIGHT) + np.float32(NEUTRAL)
            sums[y + 1, x + 1] = sums[y, x + 1] + line
    contrast = np.empty((rows - height - 1, columns - width - 1), np.float32)
    for y in range(1, rows - height):
        for x in range(1, columns - width):
            middle = _mean(sums, x, y, width, height, -((width + 2) // 5), -((height + 2) // 5))
            whole = _mean(sums, x, y, width, height, 0 * x, 0 * y)  # numba would compile again for a literal 0
            around = _mean(sums, x, y, width, height, (2 * width + 2) // 5, (2 * height + 2) // 5)
            contrast[y - 1, x - 1] = core * middle + (1 - core) * whole - surround * around
    return contrast


@kernel
def _vertex(before: float, here: float, after: float) -> float:
    bend = 2 * here - before - after
    return min(max((after - before) / (2 * bend), -1.0), 1.0) if bend > 1e-9 else 0.0


@kernel
def _peaks(score: np.ndarray, colour: np.ndarray, weight: float, fade: float, width: float, count: int) -> np.ndarray:
    """Add `colour` to `score`, and give its highest separate peaks as rows of x, y, score and colour."""
    rows, columns = score.shape
    merit = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            score[y, x] += weight * colour[y, x]
            away = ((x - columns // 2) ** 2 + (y - rows // 2) ** 2) / (width * width)
            merit[y, x] = (score[y, x] + 1e-6) * (1 - (fade + 1e-3) * away / (away + 1.5))  # a tie goes to the middle
    peaks = np.empty((count, 4))
    for i in range(count):
        y = x = 0
        for v in range(rows):
            for u in range(columns):
                if merit[v, u] > merit[y, x]:
                    y, x = v, u
        dx = _vertex(score[y, x - 1], score[y, x], score[y, x + 1]) if 0 < x < columns - 1 else 0.0
        dy = _vertex(score[y - 1, x], score[y, x], score[y + 1, x]) if 0 < y < rows - 1 else 0.0
        peaks[i, 0], peaks[i, 1], peaks[i, 2], peaks[i, 3] = x + dx, y + dy, score[y, x], colour[y, x]
        for v in range(max(y - 3, 0), min(y + 4, rows)):
            for u in range(max(x - 3, 0), min(x + 4, columns)):
                merit[v, u] = -1e9
    return peaks
