"""HOG-like cells of oriented colour distance and colour, from a patch with the light divided out."""

import numpy as np

from arbridge.vision.fused.light import STANDARD
from arbridge.vision.fused.parameters import FeatureParameters
from arbridge.vision.jit import kernel

CELL = 4
"""Pixels along a cell's side."""
DIRECTIONS = 12
CHANNELS = DIRECTIONS + 4
"""Colour distance in each direction, then brightness, V, U and P(object | colour)."""
PROBABILITY = CHANNELS - 1
PROBABILITY_WEIGHT, NEUTRAL = 0.22, 0.3
"""The last channel holds PROBABILITY_WEIGHT × (P − NEUTRAL)."""


def describe(
    patch: np.ndarray, gain: np.ndarray, probability: np.ndarray, p: FeatureParameters, count: int = 1
) -> np.ndarray:
    """Rows × columns × `CHANNELS` float32 cells of a BGR `patch`, or of `count` patches one above another."""
    planes = _planes(patch, gain)
    cells = _pool_edges(planes, len(patch) // count)
    _normalise(cells, len(cells) // count, p.noise * max(gain.tolist()), p.clip, p.unsigned, p.centring)
    _pool_colours(planes, probability, p.brightness_weight, p.chroma_weight, cells)
    if not p.use_distance:
        cells[..., :DIRECTIONS] = 0
    if not p.use_probability:
        cells[..., PROBABILITY] = 0
    return cells


@kernel
def _planes(patch: np.ndarray, gain: np.ndarray) -> np.ndarray:
    height, width, _ = patch.shape
    planes = np.empty((3, height * width), np.float32)
    flat = patch.reshape(-1)
    blue, green, red = gain[0], gain[1], gain[2]
    for i in range(height * width):
        planes[0, i] = blue * np.float32(flat[3 * i])
        planes[1, i] = green * np.float32(flat[3 * i + 1])
        planes[2, i] = red * np.float32(flat[3 * i + 2])
    return planes.reshape(3, height, width)


@kernel
def _steepest(planes: np.ndarray, y: int, distance: np.ndarray, direction: np.ndarray) -> None:
    """For each inner pixel of row `y`: the maximum colour distance across it, and its direction in bins.

    Over all directions, the maximum is the root of the larger eigenvalue of the colour structure tensor. The direction
    points to the brighter side.
    """
    f = np.float32
    b0, b1, b2 = planes[0, y - 1], planes[0, y], planes[0, y + 1]
    g0, g1, g2 = planes[1, y - 1], planes[1, y], planes[1, y + 1]
    r0, r1, r2 = planes[2, y - 1], planes[2, y], planes[2, y + 1]
    for x in range(planes.shape[2] - 2):
        bx, gx, rx = b1[x + 2] - b1[x], g1[x + 2] - g1[x], r1[x + 2] - r1[x]
        by, gy, ry = b2[x + 1] - b0[x + 1], g2[x + 1] - g0[x + 1], r2[x + 1] - r0[x + 1]
        xx, yy, xy = bx * bx + gx * gx + rx * rx, by * by + gy * gy + ry * ry, bx * by + gx * gy + rx * ry
        half = f(0.5) * (xx - yy)
        root = np.sqrt(half * half + xy * xy)
        distance[x + 1] = np.sqrt(f(0.5) * (xx + yy) + root)
        slope = xy / (abs(half) + root + f(1e-12))
        turn = slope * (f(0.125) + f(0.0435) * (f(1) - abs(slope)))  # the arc tangent, in turns
        across, down = bx + gx + rx, by + gy + ry
        rise = across + slope * down if half > 0 else slope * across + down
        turn = turn if half > 0 else f(0.25) - turn
        turn += f(0.5) if rise < 0 else f(0)
        turn += f(1) if turn < 0 else f(0)
        direction[x + 1] = min(turn * f(DIRECTIONS), f(DIRECTIONS - 1e-3))


@kernel
def _pool_edges(planes: np.ndarray, period: int) -> np.ndarray:
    """Colour distance summed by cell and direction, shared linearly between neighbours of both.

    A new patch starts every `period` rows. The image is swept in strips between rows of cell centres.
    """
    f = np.float32
    _, height, width = planes.shape
    rows, columns = height // CELL, width // CELL
    pooled = np.zeros((rows, columns, CHANNELS), np.float32)
    distance, direction = np.zeros(width, np.float32), np.zeros(width, np.float32)
    upper = np.zeros((width + CELL) * CHANNELS, np.float32)
    lower = np.zeros((width + CELL) * CHANNELS, np.float32)
    for row in range(-1, rows):
        for step in range(CELL):
            y = row * CELL + CELL // 2 + step
            if not 0 < y < height or (y + 1) % period < 2:
                continue
            _steepest(planes, y, distance, direction)
            down = f((step + 0.5) / CELL)
            for x in range(1, width - 1):
                whole = np.uint32(direction[x])
                at = np.uint64(whole + (x + CELL // 2) * CHANNELS)
                second = distance[x] * (direction[x] - f(whole))
                first = distance[x] - second
                upper[at] += first - first * down
                upper[at + np.uint64(1)] += second - second * down
                lower[at] += first * down
                lower[at + np.uint64(1)] += second * down
        if row >= 0:
            for column in range(columns):
                cell, strip = pooled[row, column], upper[column * CELL * CHANNELS :]
                for c in range(CHANNELS):
                    total = f(0)
                    for step in range(2 * CELL):
                        total += f((1 - abs(step + 0.5 - CELL) / CELL) / CELL**2) * strip[step * CHANNELS + c]
                    cell[c] = total
                cell[0] += cell[DIRECTIONS]
                cell[DIRECTIONS] = 0
        upper, lower = lower, upper
        lower[:] = 0
    return pooled


@kernel
def _normalise(cells: np.ndarray, period: int, floor: float, clip: float, unsigned: float, centring: float) -> None:
    """Divide each cell by the contrast round it, which takes out what is left of the light."""
    f = np.float32
    rows, columns, _ = cells.shape
    half = DIRECTIONS // 2
    energy = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            total = f(0)
            for c in range(half):
                both = cells[y, x, c] + cells[y, x, c + half]
                total += both * both
            energy[y, x] = total
    for y in range(rows):
        above, here, below = energy[y - (y % period > 0)], energy[y], energy[y + ((y + 1) % period > 0)]
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            around = f(4) * here[x] + f(2) * (here[left] + here[right] + above[x] + below[x])
            around += above[left] + above[right] + below[left] + below[right]
            scale = f(1) / np.sqrt(around / f(16) + f(floor * floor))
            total = f(0)
            for c in range(half):
                one, other = cells[y, x, c] * scale, cells[y, x, c + half] * scale
                line = f(unsigned) * min(one + other, f(clip))
                one = f(1 - unsigned) * min(one, f(clip)) + line
                other = f(1 - unsigned) * min(other, f(clip)) + line
                cells[y, x, c], cells[y, x, c + half] = one, other
                total += one + other
            mean = f(centring / DIRECTIONS) * total
            for c in range(DIRECTIONS):
                cells[y, x, c] -= mean


@kernel
def _pool_colours(
    planes: np.ndarray, probability: np.ndarray, brightness_weight: float, chroma_weight: float, cells: np.ndarray
) -> None:
    f = np.float32
    rows, columns, _ = cells.shape
    width = planes.shape[2]
    slope, offset = f(brightness_weight) * f(1 / (3 * CELL * CELL)), f(brightness_weight) * f(STANDARD)
    sums = np.empty((4, width), np.float32)
    for row in range(rows):
        y = row * CELL
        for c in range(4):
            plane = planes[c] if c < 3 else probability
            for x in range(width):
                sums[c, x] = plane[y, x] + plane[y + 1, x] + plane[y + 2, x] + plane[y + 3, x]
        for column in range(columns):
            blue = green = red = chance = f(0)
            for step in range(CELL):
                x = column * CELL + step
                blue, green, red, chance = blue + sums[0, x], green + sums[1, x], red + sums[2, x], chance + sums[3, x]
            light = (blue + green + red) / f(3 * CELL * CELL)
            scale = f(chroma_weight) / (f(CELL * CELL) * (light + f(50)))
            cells[row, column, DIRECTIONS] = (slope * (blue + green + red) - offset) / (light + f(STANDARD))
            cells[row, column, DIRECTIONS + 1] = scale * (red - green)
            cells[row, column, DIRECTIONS + 2] = scale * (blue - f(0.5) * (red + green))
            cells[row, column, PROBABILITY] = f(PROBABILITY_WEIGHT) * (chance / f(CELL * CELL) - f(NEUTRAL))
