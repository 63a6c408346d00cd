"""A z-buffer renderer for printed, shaded solids."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.vision.jit import kernel

SIDE = 128
_FINE = 2 * SIDE


class Finish(NamedTuple):
    """For each of the six sides of the cube round a mesh, a pattern's index and its inks."""

    patterns: np.ndarray
    inks: np.ndarray
    gloss: float


class Part(NamedTuple):
    """A mesh (rings × segments × position and normal, within ±1), placed by `matrix` and `offset`."""

    mesh: np.ndarray
    matrix: np.ndarray
    offset: np.ndarray
    finish: Finish

    def moved(self, matrix: np.ndarray, offset: np.ndarray) -> Part:
        return Part(self.mesh, matrix @ self.matrix, matrix @ self.offset + offset, self.finish)


class Lamp(NamedTuple):
    direction: np.ndarray
    ambient: float


def render(parts: Iterable[Part], patterns: np.ndarray, lamp: Lamp, perspective: float = 0.0) -> np.ndarray:
    """SIDE × SIDE × 4 float32, BGR premultiplied by alpha. Parts are in pixels from the centre; z comes nearer."""
    layer, depth = np.zeros((_FINE, _FINE, 4), np.uint8), np.full((_FINE, _FINE), -1e9, np.float32)
    for mesh, matrix, offset, finish in parts:
        vertices = _project(mesh, matrix, np.linalg.inv(matrix).T.copy(), offset, perspective)
        _rasterise(layer, depth, vertices, patterns, *finish, *lamp)
    return cv2.resize(layer, (SIDE, SIDE), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


@kernel
def _project(
    mesh: np.ndarray, matrix: np.ndarray, for_normals: np.ndarray, offset: np.ndarray, perspective: float
) -> np.ndarray:
    """For each vertex: its place in the fine picture, its normal there, and its place in the mesh."""
    out = np.zeros((mesh.shape[0], mesh.shape[1], 9))
    for ring in range(mesh.shape[0]):
        for segment in range(mesh.shape[1]):
            vertex, source = out[ring, segment], mesh[ring, segment]
            for i in range(3):
                vertex[i], vertex[6 + i] = offset[i], source[i]
                for j in range(3):
                    vertex[i] += matrix[i, j] * source[j]
                    vertex[3 + i] += for_normals[i, j] * source[3 + j]
            length = np.sqrt(vertex[3] ** 2 + vertex[4] ** 2 + vertex[5] ** 2) + 1e-12
            for i in range(3):
                vertex[3 + i] /= length
            for i in range(2):
                vertex[i] = 2 * vertex[i] / max(1 - perspective * vertex[2], 0.3) + _FINE / 2
    return out


@kernel
def _rasterise(
    layer: np.ndarray,
    depth: np.ndarray,
    vertices: np.ndarray,
    patterns: np.ndarray,
    chosen: np.ndarray,
    inks: np.ndarray,
    gloss: float,
    lamp: np.ndarray,
    ambient: float,
) -> None:
    at, last = np.empty(9), patterns.shape[1] - 1
    halfway = (lamp + np.array([0.0, 0.0, 1.0])) / np.sqrt(2 + 2 * lamp[2])
    for ring in range(vertices.shape[0] - 1):
        for half in range(2 * vertices.shape[1] - 2):
            segment, upper = half // 2, half % 2
            a, c = vertices[ring, segment], vertices[ring + 1, segment + 1]
            b = vertices[ring + upper, segment + 1 - upper]
            area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
            if abs(area) < 1e-6 or max(a[5], b[5], c[5]) < -0.45:
                continue
            for y in range(max(int(min(a[1], b[1], c[1])), 0), min(int(max(a[1], b[1], c[1])) + 1, _FINE)):
                for x in range(max(int(min(a[0], b[0], c[0])), 0), min(int(max(a[0], b[0], c[0])) + 1, _FINE)):
                    of_b = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / area
                    of_c = ((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) / area
                    if of_b < -1e-6 or of_c < -1e-6 or of_b + of_c > 1 + 1e-6:
                        continue
                    for i in range(2, 9):
                        at[i] = a[i] + of_b * (b[i] - a[i]) + of_c * (c[i] - a[i])
                    if at[2] <= depth[y, x]:
                        continue
                    depth[y, x] = at[2]
                    axis = 0 if abs(at[6]) > max(abs(at[7]), abs(at[8])) else 1 if abs(at[7]) > abs(at[8]) else 2
                    side = 2 * axis + (at[6 + axis] > 0)
                    u = min(max(int((at[6 + (axis + 1) % 3] + 1) / 2 * last), 0), last)
                    v = min(max(int((at[6 + (axis + 2) % 3] + 1) / 2 * last), 0), last)
                    length = np.sqrt(at[3] ** 2 + at[4] ** 2 + at[5] ** 2) + 1e-9
                    lit = max((at[3] * lamp[0] + at[4] * lamp[1] + at[5] * lamp[2]) / length, 0.0)
                    glint = max((at[3] * halfway[0] + at[4] * halfway[1] + at[5] * halfway[2]) / length, 0.0) ** 32
                    light = ambient * (0.75 + 0.25 * abs(at[5]) / length) + 1.2 * (1 - ambient) * lit
                    ink, light = patterns[chosen[side], v, u, 0], light * patterns[chosen[side], v, u, 1] / 128
                    for i in range(3):
                        layer[y, x, i] = min(255 * (inks[side, ink, i] * light + gloss * glint), 255)
                    layer[y, x, 3] = 255
