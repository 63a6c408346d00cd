"""The closed surface of a sampled solid, by marching tetrahedra, which has no ambiguous case."""

from __future__ import annotations

from itertools import permutations

import numpy as np

_TRIANGLES = {
    1: [((0, 1), (0, 2), (0, 3))],
    2: [((0, 2), (0, 3), (1, 3)), ((0, 2), (1, 3), (1, 2))],
    3: [((0, 3), (1, 3), (2, 3))],
}
"""For a tetrahedron whose first so many corners are inside: the edges on which each triangle's corners lie."""
_CLEARANCE = 0.03
"""A vertex keeps this share of an edge from its ends, so that no two fall together."""


def isosurface(field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices, as indices into the 3-D `field`, and outward faces, round the piece in which it is greatest.

    Inside is where it is positive. Other pieces and hollows are left out.
    """
    padded = np.pad(field, 1, constant_values=-abs(field).max())
    piece = _flood(padded > 0, int(padded.argmax()))
    values = (np.where(_flood(~piece, 0), -1, 1) * (abs(padded) + 1e-12)).ravel()
    index = np.arange(padded.size).reshape(padded.shape)
    paths = np.cumsum([(0, *steps) for steps in permutations((index[1, 0, 0], index[0, 1, 0], 1))], axis=1)
    tetrahedra = (index[:-1, :-1, :-1].reshape(-1, 1, 1) + paths).reshape(-1, 4)
    counts, triangles = (values[tetrahedra] > 0).sum(axis=1), []
    for count, edges in _TRIANGLES.items():
        cut = tetrahedra[counts == count]
        cut = np.take_along_axis(cut, np.argsort(values[cut] < 0, axis=1), axis=1)
        triangles.append(cut[:, edges].reshape(-1, 3, 2))
    keys, faces = np.unique((np.vstack(triangles) @ (padded.size, 1)).ravel(), return_inverse=True)
    faces, (inner, outer) = faces.reshape(-1, 3), np.divmod(keys, padded.size)
    start, end = (np.column_stack(np.unravel_index(each, padded.shape)) for each in (inner, outer))
    along = (values[inner] / (values[inner] - values[outer])).clip(_CLEARANCE, 1 - _CLEARANCE)
    a, b, c = (start + end)[faces.T]
    outwards = (np.cross(b - a, c - a) * (end - start)[faces[:, 0]]).sum(axis=1) > 0
    return start + along[:, None] * (end - start) - 1, np.where(outwards[:, None], faces, faces[:, ::-1])


def _flood(region: np.ndarray, seed: int) -> np.ndarray:
    """The part of `region` that is joined to the flat index `seed`."""
    reached = np.zeros_like(region)
    reached.flat[seed], count = True, 0
    while count < (count := int(reached.sum())):
        for axis in range(3):
            reached = region & (reached | np.roll(reached, 1, axis) | np.roll(reached, -1, axis))
    return reached
