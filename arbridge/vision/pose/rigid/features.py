"""Where new landmarks go: corners and edges of the texture, and places on the outline, clear of those there are."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.pose.rigid.surface import unit

_EDGE_SHARE = 0.06
"""What an edge is worth beside a corner of the same contrast."""
_SQUARE = 0.12
"""The cosine within which two sides may be at right angles."""
_FINGER = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
_THREE, _FIVE = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


def filled(mask: np.ndarray) -> np.ndarray:
    """`mask` without the bites that fingers take out of it."""
    small = cv2.copyMakeBorder(mask[2::4, 2::4], 4, 4, 4, 4, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _FINGER)[4:-4, 4:-4]
    return cv2.threshold(cv2.resize(closed, mask.shape[::-1]), 200, 255, cv2.THRESH_BINARY)[1] | mask


def find_corners(grey: np.ndarray, mask: np.ndarray, taken: np.ndarray, gap: float, least: float) -> np.ndarray:
    """The strongest Shi-Tomasi corners, then edges, well inside `mask` and `gap` from each other and `taken`."""
    x, y, w, h = cv2.boundingRect(mask)
    if min(w, h) < 8:
        return np.zeros((0, 2))
    part = np.s_[y : y + h, x : x + w]
    inner = cv2.erode(mask[part], _FIVE, borderValue=(0,))
    across, down = (cv2.copyTo(cv2.Sobel(grey[part], -1, dx, 1 - dx, ksize=1), inner) for dx in (1, 0))
    xx, xy, yy = (cv2.blur(product, (5, 5))[::2, ::2] for product in (across * across, across * down, down * down))
    half, gap_between = (xx + yy) / 8, np.sqrt((xx - yy) ** 2 / 64 + xy * xy / 16)
    strengths = ((1 + _EDGE_SHARE) * half - (1 - _EDGE_SHARE) * gap_between) * (inner[::2, ::2] > 0)
    rows, columns = (strengths >= np.maximum(0.8 * cv2.dilate(strengths, _THREE), least)).nonzero()
    pixels = (np.column_stack((columns, rows)) * 2.0 + (x, y))[(-strengths[rows, columns]).argsort()]
    return pixels[spread_out(pixels, taken, gap)]


def trace_outline(silhouette: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`count` evenly spaced pixels round the largest part of `silhouette`, and the outward normal at each."""
    contours, _ = cv2.findContours(silhouette, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = max(contours, key=len)[:, 0].astype(np.float64)
    at = np.arange(count) * len(edge) // count
    near = edge[(at + np.array((3, 5, -3, -5))[:, None]) % len(edge)]
    along = near[0] + near[1] - near[2] - near[3]
    return edge[at], unit(along[:, ::-1] * (-1, 1))  # OpenCV goes round anticlockwise


@kernel
def spread_out(pixels: np.ndarray, taken: np.ndarray, gap: float) -> np.ndarray:
    """Which `pixels`, taken in order, lie `gap` from those before them and from `taken`."""
    kept, count, keep = np.empty((len(taken) + len(pixels), 2)), 0, np.empty(len(pixels), np.bool_)
    for n in range(-len(taken), len(pixels)):
        u, v, near = taken[n, 0] if n < 0 else pixels[n, 0], taken[n, 1] if n < 0 else pixels[n, 1], 0
        if n >= 0:
            for other in range(count):
                near += (kept[other, 0] - u) * (kept[other, 0] - u) + (kept[other, 1] - v) * (
                    kept[other, 1] - v
                ) < gap * gap
            keep[n] = near == 0
        if near == 0:
            kept[count, 0], kept[count, 1], count = u, v, count + 1
    return keep


def rectangle_slant(mask: np.ndarray, camera: np.ndarray) -> np.ndarray | None:
    """If `mask` could be a rectangle seen in perspective: how its depth grows with x and with y."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = max(contours, key=len)
    hull = cv2.convexHull(edge)
    corners = cv2.approxPolyDP(hull, 0.04 * cv2.arcLength(hull, True), True)[:, 0].astype(np.float64)
    if len(corners) != 4:
        return None
    pixels, lines = edge[:, 0].astype(np.float64), []
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        (x, y), length = end - start, math.dist(start, end)
        along, across = (pixels - start).dot(np.array(((x, y), (y, -x))) / length).T
        near = pixels[(abs(along / length - 0.5) < 0.4) & (abs(across) < 0.04 * length + 2)]
        if len(near) < 0.4 * length:
            return None
        dx, dy, u, v = cv2.fitLine(
            ((near - camera[13:]) / camera[12] * 100).astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01
        ).ravel()
        lines.append((dy, -dx, (dx * v - dy * u) / 100))
    one, other = unit(np.cross(lines[:2], lines[2:]))  # towards the vanishing points
    normal = np.cross(one, other)
    return -normal[:2] / normal[2] if abs(one.dot(other)) < _SQUARE and abs(normal[2]) > 0.4 else None
