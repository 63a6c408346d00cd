"""A convex hull with few corners: Quickhull, always taking the farthest point next, and stopping at the limit."""

from __future__ import annotations

import numpy as np

from arbridge.limits import MAX_HULL_CORNERS
from arbridge.vision.jit import kernel

_GRID = 1 << 14
"""Points are rounded to this many steps across, so that which side of a face one lies on is computed exactly."""
_TOLERANCE = 0.002 * _GRID
"""A point that is nearer than this to the hull is not worth a corner."""
_LEAST_THICKNESS = 0.002
_TETRAHEDRON = np.array(((0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)))
_CUBE = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


def convex_hull(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners and the outward faces of a hull of N × 3 points. Points in a plane or line are given a thin body."""
    low = points.min(axis=0)
    step = (float((points.max(axis=0) - low).max()) or 1.0) / _GRID
    grid = np.rint((points - low) / step)
    first = _first_corners(grid)
    if first is None:
        grid = np.rint((grid[:, None] + _CUBE * (_LEAST_THICKNESS * _GRID)).reshape(-1, 3))
        first = _first_corners(grid)
        assert first is not None
    faces = np.zeros((MAX_HULL_CORNERS**2, 3), np.int64)
    faces[:4] = first[_TETRAHEDRON]
    planes, alive = np.zeros((len(faces), 4)), np.zeros(len(faces), np.bool_)
    _grow(np.ascontiguousarray(grid), faces, planes, alive, np.zeros(len(grid), np.int64), np.zeros(len(grid)))
    corners, indices = np.unique(faces[alive].ravel(), return_inverse=True)
    return grid[corners] * step + low, indices.reshape(-1, 3)


def _first_corners(grid: np.ndarray) -> np.ndarray | None:
    """Of a large tetrahedron, with the fourth behind the first three. None if the points are flat."""
    corners = [int(((grid - grid[0]) ** 2).sum(axis=1).argmax())]
    rest = grid - grid[corners[0]]
    for _ in range(3):
        squares = np.einsum("nj,nj->n", rest, rest)
        corners.append(far := int(squares.argmax()))
        if squares[far] < (0.25 * _LEAST_THICKNESS * _GRID) ** 2:
            return None
        rest = rest - np.outer(np.einsum("nj,j->n", rest, rest[far] / squares[far]), rest[far])
    a, b, c, d = corners
    return np.array((a, b, c, d) if np.linalg.det(grid[[b, c, d]] - grid[a]) < 0 else (a, c, b, d))


@kernel
def _grow(
    grid: np.ndarray, faces: np.ndarray, planes: np.ndarray, alive: np.ndarray, owners: np.ndarray, heights: np.ndarray
) -> None:
    """From the first four `faces`. Each point outside has a face that it lies over, and its height above that."""
    start, end = 0, 4
    heights[:] = 1.0
    for corners in range(4, MAX_HULL_CORNERS + 1):
        for f in range(start, end):
            a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
            for j in range(3):
                u, v = (j + 1) % 3, (j + 2) % 3
                planes[f, j] = (grid[b, u] - grid[a, u]) * (grid[c, v] - grid[a, v])
                planes[f, j] -= (grid[b, v] - grid[a, v]) * (grid[c, u] - grid[a, u])
                planes[f, 3] += planes[f, j] * grid[a, j]
        far = 0
        for n in range(len(grid)):
            if heights[n] > 0 and not alive[owners[n]]:
                heights[n] = 0.0
                for f in range(start, end):
                    over = planes[f, 0] * grid[n, 0] + planes[f, 1] * grid[n, 1] + planes[f, 2] * grid[n, 2]
                    if over > planes[f, 3]:
                        length = (planes[f, 0] ** 2 + planes[f, 1] ** 2 + planes[f, 2] ** 2) ** 0.5
                        if over - planes[f, 3] > heights[n] * length:
                            owners[n], heights[n] = f, (over - planes[f, 3]) / length
            if heights[n] > heights[far]:
                far = n
        alive[start:end] = True
        if corners == MAX_HULL_CORNERS or heights[far] < _TOLERANCE:
            return
        start = end
        for f in range(start):
            over = planes[f, 0] * grid[far, 0] + planes[f, 1] * grid[far, 1] + planes[f, 2] * grid[far, 2]
            if alive[f] and over > planes[f, 3]:
                alive[f] = False
                for j in range(3):  # an edge that two such faces share cancels, which leaves the horizon
                    a, b, twin = faces[f, j], faces[f, (j + 1) % 3], start
                    while twin < end and (faces[twin, 0] != b or faces[twin, 1] != a):
                        twin += 1
                    if twin < end:
                        end -= 1
                        a, b = faces[end, 0], faces[end, 1]
                    else:
                        end += 1
                    faces[twin, 0], faces[twin, 1], faces[twin, 2] = a, b, far
