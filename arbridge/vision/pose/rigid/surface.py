"""The visible surface in one view: the silhouette inflated, and bent to pass through the landmarks."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.pose.rigid.optimizer import solve_in_place

_BUMPS_ACROSS = 4.5
_PLAIN_TERMS = 4


class Surface:
    """Depth beyond the object's origin as a function of the pixel: a plane, the inflation, and Gaussian bumps.

    Attributes
    ----------
    radius
        Of the largest ball inside the silhouette, in sizes.
    """

    def __init__(self, silhouette: np.ndarray, camera: np.ndarray, thickness: float) -> None:
        self._zoom = camera[12] / camera[11]
        self._origin = camera[9:11] * self._zoom + camera[13:]
        inward = cv2.distanceTransform(silhouette[::2, ::2].copy(), cv2.DIST_L2, 3)
        deepest = max(float(inward.max()), 1.0)
        self.radius = 2 * deepest / self._zoom
        self._inflation = cv2.blur(np.sqrt(1 - (1 - inward / deepest) ** 2), (3, 3)) * np.float32(-thickness * self.radius)
        self._spacing = max(math.sqrt(cv2.countNonZero(silhouette)) / _BUMPS_ACROSS, 8.0)
        step = round(self._spacing)
        covered = cv2.dilate(silhouette[::4, ::4].copy(), None, iterations=max(step // 8, 1))
        grid = np.mgrid[step // 2 : len(silhouette) : step, step // 2 : silhouette.shape[1] : step].reshape(2, -1)
        self._centres = grid[::-1, covered[grid[0] // 4, grid[1] // 4] > 0].T.astype(np.float64, order="C")
        self._weights = np.zeros(_PLAIN_TERMS + len(self._centres))
        self._weights[0] = 1.0

    def inflation(self, pixels: np.ndarray) -> np.ndarray:
        return self._terms(pixels)[:, 0]

    def fit(self, pixels: np.ndarray, depths: np.ndarray, variances: np.ndarray) -> None:
        """Robust Bayesian regression on the landmarks' `depths`."""
        terms, misses = self._terms(pixels), np.zeros(len(depths))
        spreads = np.full(len(self._weights), 0.35 * self.radius)
        spreads[:_PLAIN_TERMS] = 0.7, 0.3, 0.5, 0.5
        variances = variances + (0.08 * self.radius) ** 2
        for _ in range(2):
            normal, side = np.diag(spreads**-2), np.zeros((1, len(spreads)))
            side[0, 0] = normal[0, 0]
            _accumulate(terms, depths, 1 / (variances + misses**2 / 4), normal, side[0])
            solve_in_place(normal, side)
            self._weights = side[0]
            misses = depths - terms.dot(self._weights)

    def depths(self, pixels: np.ndarray) -> np.ndarray:
        return self._terms(pixels).dot(self._weights)

    def normals(self, pixels: np.ndarray) -> np.ndarray:
        """In the viewport's axes, facing the camera."""
        steps = np.array(((3.0, 0), (-3, 0), (0, 3), (0, -3)))
        right, left, below, above = self.depths((pixels + steps[:, None]).reshape(-1, 2)).reshape(4, -1)
        slopes = np.column_stack((right - left, below - above)) * (self._zoom / 6)
        normals = np.column_stack((slopes.clip(-2, 2), np.full(len(pixels), -1.0)))
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def _terms(self, pixels: np.ndarray) -> np.ndarray:
        return _terms(np.ascontiguousarray(pixels), self._inflation, self._origin, self._zoom, self._centres, self._spacing)


@kernel
def _terms(
    pixels: np.ndarray, inflation: np.ndarray, origin: np.ndarray, zoom: float, centres: np.ndarray, spacing: float
) -> np.ndarray:
    terms = np.empty((len(pixels), _PLAIN_TERMS + len(centres)))
    for n in range(len(pixels)):
        u, v = pixels[n, 0], pixels[n, 1]
        x, y = min(max(u / 2, 0.0), inflation.shape[1] - 1.001), min(max(v / 2, 0.0), inflation.shape[0] - 1.001)
        i, j = int(y), int(x)
        top = inflation[i, j] + (x - j) * (inflation[i, j + 1] - inflation[i, j])
        terms[n, 0] = top + (y - i) * (inflation[i + 1, j] + (x - j) * (inflation[i + 1, j + 1] - inflation[i + 1, j]) - top)
        terms[n, 1], terms[n, 2], terms[n, 3] = 1.0, (u - origin[0]) / zoom, (v - origin[1]) / zoom
        for c in range(len(centres)):
            apart = ((u - centres[c, 0]) ** 2 + (v - centres[c, 1]) ** 2) / spacing**2
            terms[n, _PLAIN_TERMS + c] = max(1 - apart / 6, 0.0) ** 4  # nearly a Gaussian, and cheaper
    return terms


@kernel
def _accumulate(terms: np.ndarray, values: np.ndarray, weights: np.ndarray, normal: np.ndarray, side: np.ndarray) -> None:
    for n in range(len(terms)):
        row = terms[n]
        for j in range(len(row)):
            weighted, out = weights[n] * row[j], normal[j]
            if weighted != 0:
                side[j] += weighted * values[n]
                for k in range(j + 1):
                    out[k] += weighted * row[k]
