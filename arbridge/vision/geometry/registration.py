"""The kernel behind the flat fit: lays a template on a picture by a homography.

This is inverse compositional Lucas-Kanade (Baker and Matthews, 2004) on small cells, each normalised for brightness
and contrast by itself and weighted by how well it matches. So light may fall unevenly, and fingers may cover a part.
"""

import math

import numpy as np

from arbridge.vision.jit import kernel

CELL_POINTS = 24
_IGNORED = 0.35
"""The correlation below which a cell has no say."""


@kernel
def register(
    picture: np.ndarray,
    warp: np.ndarray,
    points: np.ndarray,
    jacobians: np.ndarray,
    hessians: np.ndarray,
    freedom: int,
    steps: int,
    enough: float,
    matches: np.ndarray,
) -> None:
    """Improve `warp`, which takes template points to pixel indices of the uint8 `picture`, in place.

    Parameters
    ----------
    points
        cells × 3 × CELL_POINTS: x, y, and the template's value with zero mean and unit length in each cell.
    jacobians, hessians
        cells × 8 × CELL_POINTS and cells × 8 × 8, for those values.
    freedom
        6 for an affine correction, 8 for a projective one.
    steps, enough
        It stops after `steps`, or after a step shorter than `enough`.
    matches
        Receives each cell's correlation before the last step; NaN where the cell is outside the picture.
    """
    height, width = picture.shape
    values = np.empty(CELL_POINTS, np.float32)
    system = np.empty((8, 9))
    for _ in range(max(steps, 1)):
        for i in range(72):
            system[i // 9, i % 9] = 1e-3 if i // 9 == i % 9 else 0.0
        for cell in range(len(points)):
            total, inside = 0.0, True
            for i in range(CELL_POINTS):
                x, y = points[cell, 0, i], points[cell, 1, i]
                scale = 1 / (warp[2, 0] * x + warp[2, 1] * y + warp[2, 2])
                u = (warp[0, 0] * x + warp[0, 1] * y + warp[0, 2]) * scale
                v = (warp[1, 0] * x + warp[1, 1] * y + warp[1, 2]) * scale
                if not (0 <= u < width - 1 and 0 <= v < height - 1):
                    inside = False
                    break
                column, row = np.uint32(u), np.uint32(v)
                a, b = np.float32(picture[row, column]), np.float32(picture[row, column + 1])
                c, d = np.float32(picture[row + 1, column]), np.float32(picture[row + 1, column + 1])
                top = a + (u - column) * (b - a)
                values[i] = top + (v - row) * (c + (u - column) * (d - c) - top)
                total += values[i]
            if not inside:
                matches[cell] = np.nan
                continue
            mean, energy, product = np.float32(total / CELL_POINTS), np.float32(1.0), np.float32(0.0)
            for i in range(CELL_POINTS):
                values[i] -= mean
                energy += values[i] * values[i]
                product += values[i] * points[cell, 2, i]
            norm = 1 / math.sqrt(energy)
            matches[cell] = product * norm
            if steps == 0 or product * norm <= _IGNORED:
                continue
            weight = (product * norm - _IGNORED) / (1.05 - product * norm)
            for j in range(freedom):
                pull = np.float32(0.0)
                for i in range(CELL_POINTS):
                    pull += jacobians[cell, j, i] * values[i]
                system[j, 8] += weight * pull * norm
                for k in range(j, freedom):
                    system[j, k] += weight * hessians[cell, j, k]
        for j in range(8):  # Gaussian elimination on the upper triangle of a positive definite matrix
            for i in range(j + 1, 8):
                for k in range(i, 9):
                    system[i, k] -= system[j, i] / system[j, j] * system[j, k]
        length = 0.0
        for j in range(7, -1, -1):
            for k in range(j + 1, 8):
                system[j, 8] -= system[j, k] * system[k, 8]
            system[j, 8] /= system[j, j]
            length += system[j, 8] ** 2
        for j in range(3):  # to first order, the step's inverse is its negative
            p, q, r = warp[j, 0], warp[j, 1], warp[j, 2]
            warp[j, 0] -= p * system[0, 8] + q * system[3, 8] + r * system[6, 8]
            warp[j, 1] -= p * system[1, 8] + q * system[4, 8] + r * system[7, 8]
            warp[j, 2] -= p * system[2, 8] + q * system[5, 8]
        if length < enough * enough:
            break
