"""Measures of a triangle mesh."""

from collections import Counter

import numpy as np


def volume(vertices, faces):
    """Negative if the faces are wound inwards."""
    return float(np.linalg.det(np.asarray(vertices, float)[faces]).sum() / 6)


def is_watertight(faces):
    """Whether each edge is run along exactly once each way."""
    edges = Counter(map(tuple, np.asarray(faces)[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2).tolist()))
    return all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())


def height_above(vertices, faces, points):
    """How far the farthest of `points` lies outside a convex mesh."""
    a, b, c = np.asarray(vertices, float)[faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return float((points @ normals.T - (normals * a).sum(axis=1)).max())
