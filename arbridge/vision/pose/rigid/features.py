"""Where new landmarks go: corners and edges of the texture, and places on the outline, clear of those there are."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.jit import kernel

_CELL = 4
_EDGE_SHARE = 0.06
"""What an edge is worth beside a corner of the same contrast."""


def find_corners(grey: np.ndarray, mask: np.ndarray, taken: np.ndarray, gap: float, least: float) -> np.ndarray:
    """The strongest Shi-Tomasi corners, and then edges, well inside `mask` and `gap` from each other and from `taken`."""
    x, y, w, h = cv2.boundingRect(mask)
    if min(w, h) < 2 * _CELL:
        return np.zeros((0, 2))
    part, inner = grey[y : y + h, x : x + w], cv2.erode(mask, None, iterations=3)[y : y + h, x : x + w]
    found = _strengths(cv2.blur(_gradient_products(part.copy(), inner.copy()), (5, 5)), inner.copy())
    found = found[found[:, 2] > least]
    pixels = found[np.argsort(-found[:, 2]), :2] + (x, y)
    return pixels[spread_out(pixels, taken, gap)]


def trace_outline(silhouette: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`count` evenly spaced pixels round the largest part of `silhouette`, and the outward normal at each."""
    contours, _ = cv2.findContours(silhouette, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = max(contours, key=len)[:, 0].astype(np.float64)
    at = np.arange(count) * len(edge) // count
    along = sum(edge[(at + step) % len(edge)] - edge[(at - step) % len(edge)] for step in (3, 5))
    normals = along[:, ::-1] * (-1, 1)  # OpenCV goes round anticlockwise
    return edge[at], normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9)


@kernel
def spread_out(pixels: np.ndarray, taken: np.ndarray, gap: float) -> np.ndarray:
    """Which `pixels`, taken in order, lie `gap` from those before them and from `taken`."""
    kept, count, keep = np.empty((len(taken) + len(pixels), 2)), len(taken), np.zeros(len(pixels), np.bool_)
    for n in range(count):
        kept[n, 0], kept[n, 1] = taken[n, 0], taken[n, 1]
    for n in range(len(pixels)):
        keep[n] = True
        for other in range(count - 1, -1, -1):
            if (kept[other, 0] - pixels[n, 0]) ** 2 + (kept[other, 1] - pixels[n, 1]) ** 2 < gap * gap:
                keep[n] = False
                break
        if keep[n]:
            kept[count, 0], kept[count, 1], count = pixels[n, 0], pixels[n, 1], count + 1
    return keep


@kernel
def _gradient_products(grey: np.ndarray, mask: np.ndarray) -> np.ndarray:
    products = np.zeros((grey.shape[0], grey.shape[1], 3), np.float32)
    for i in range(1, grey.shape[0] - 1):
        for j in range(1, grey.shape[1] - 1):
            if mask[i, j]:
                x, y = np.float32(0.5) * (grey[i, j + 1] - grey[i, j - 1]), np.float32(0.5) * (grey[i + 1, j] - grey[i - 1, j])
                products[i, j, 0], products[i, j, 1], products[i, j, 2] = x * x, x * y, y * y
    return products


@kernel
def _strengths(tensors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The best pixel of each cell: u, v and its strength."""
    rows, columns = mask.shape[0] // _CELL, mask.shape[1] // _CELL
    found = np.zeros((rows * columns, 3))
    for i in range(rows * _CELL):
        for j in range(columns * _CELL):
            if mask[i, j]:
                half = (tensors[i, j, 0] + tensors[i, j, 2]) / 2
                gap = math.sqrt((tensors[i, j, 0] - half) ** 2 + tensors[i, j, 1] ** 2)
                strength, n = half - gap + _EDGE_SHARE * (half + gap), i // _CELL * columns + j // _CELL
                if strength > found[n, 2]:
                    found[n, 0], found[n, 1], found[n, 2] = j, i, strength
    return found
