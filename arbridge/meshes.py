"""Triangle meshes as N × 3 vertices and M × 3 faces: solids of revolution, fewer faces, and a consistent winding."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

SEGMENTS = 32
"""Round a solid of revolution."""
_WELDING_CELLS = 1 << 16
_FIRST_CELLS, _LEAST_CELLS = 64, 3
_PULL = 1e-3
"""How strongly a merged vertex is held to the mean of its cell, against the planes of its faces."""


def face_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Each is twice as long as its face's area."""
    first = vertices[faces[:, 0]]
    return np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)


def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Of unit length: the mean of the faces round each, by area."""
    sums = np.column_stack([np.bincount(faces.ravel(), np.repeat(part, 3)) for part in face_normals(vertices, faces).T])
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-300)


def relaxed(vertices: np.ndarray, faces: np.ndarray, steps: int) -> np.ndarray:
    """Laplacian smoothing of a closed surface: in each step, every vertex goes to the mean of its neighbours."""
    here, beside = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    for _ in range(steps):
        vertices = np.column_stack([np.bincount(here, part[beside]) / np.bincount(here) for part in vertices.T])
    return vertices


def lathe(radii: np.ndarray, heights: np.ndarray, ends: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces of a solid of revolution about y: a ring at each rising height, and a point at each end."""
    angles, rings = np.arange(SEGMENTS) * (2 * np.pi / SEGMENTS), len(radii)
    around = np.outer(radii, np.sin(angles)), np.repeat(heights[:, None], SEGMENTS, 1), np.outer(radii, np.cos(angles))
    vertices = np.vstack((np.stack(around, axis=2).reshape(-1, 3), [(0, end, 0) for end in ends]))
    here = np.arange(rings * SEGMENTS).reshape(rings, SEGMENTS)
    beside, bottom = np.roll(here, -1, axis=1), np.full(SEGMENTS, here.size)
    triangles = (
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (bottom, beside[0], here[0]),
        (bottom + 1, here[-1], beside[-1]),
    )
    return vertices, np.vstack([np.stack(corners, axis=-1).reshape(-1, 3) for corners in triangles])


def simplified(vertices: np.ndarray, faces: np.ndarray, most_faces: int) -> tuple[np.ndarray, np.ndarray]:
    """Welded, and with at most `most_faces`, by Lindstrom's vertex clustering, whose quadrics keep edges sharp."""
    low, sides = vertices.min(axis=0), np.ptp(vertices, axis=0)
    cells = float(_WELDING_CELLS if len(faces) <= 4 * most_faces else _FIRST_CELLS)
    while True:
        counts = np.maximum(np.ceil(cells * sides / sides.max()), _LEAST_CELLS).astype(np.int64)
        steps = np.maximum(sides, 1e-9 * sides.max()) / counts
        places = np.minimum((vertices - low) / steps, counts - 1).astype(np.int64)
        _, clusters = np.unique(np.ravel_multi_index(tuple(places.T), tuple(counts)), return_inverse=True)
        merged = _distinct(clusters[faces])
        if len(merged) <= most_faces:
            break
        cells = min(cells * 0.97 * (most_faces / len(merged)) ** 0.5, _FIRST_CELLS)
    used, indices = np.unique(merged.ravel(), return_inverse=True)
    points = _cluster_points(vertices - low, faces, clusters, steps)[used].clip(0, sides)
    return points + low, indices.reshape(-1, 3)


def wound_outwards(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Each connected surface's faces made to agree with their neighbours, and to enclose a positive volume."""
    sharing = defaultdict(list)
    for f, (a, b, c) in enumerate(faces.tolist()):
        for start, end in ((a, b), (b, c), (c, a)):
            sharing[min(start, end), max(start, end)].append((f, start < end))
    neighbours = defaultdict(list)
    for (f, one_way), (g, other_way) in (pair for pair in sharing.values() if len(pair) == 2):
        neighbours[f].append((g, -1 if one_way == other_way else 1))
        neighbours[g].append((f, -1 if one_way == other_way else 1))
    signs, normals, centres = np.zeros(len(faces)), face_normals(vertices, faces), vertices[faces].mean(axis=1)
    middle = vertices.mean(axis=0)
    for first in range(len(faces)):
        if signs[first]:
            continue
        signs[first], surface = 1, [first]
        for f in surface:
            for g, sign in neighbours[f]:
                if not signs[g]:
                    signs[g] = signs[f] * sign
                    surface.append(g)
        if (normals[surface] * (centres[surface] - middle)).sum(axis=1).dot(signs[surface]) < 0:
            signs[surface] *= -1
    return np.where(signs[:, None] > 0, faces, faces[:, ::-1])


def _distinct(faces: np.ndarray) -> np.ndarray:
    """Those with three different corners, each once."""
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    keys = np.sort(faces, axis=1) @ np.array((1 << 42, 1 << 21, 1))
    return faces[np.sort(np.unique(keys, return_index=True)[1])]


def _cluster_points(vertices: np.ndarray, faces: np.ndarray, clusters: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For each cluster, the point within `reach` of its mean that is nearest to the planes of its faces."""
    members = np.bincount(clusters)
    means = np.column_stack([np.bincount(clusters, column) / members for column in vertices.T])
    normals, corners = face_normals(vertices, faces), clusters[faces].ravel()
    normals /= np.sqrt(np.linalg.norm(normals, axis=1, keepdims=True)) + 1e-30
    planes = np.column_stack((normals, (normals * vertices[faces[:, 0]]).sum(axis=1)))
    sums = [np.bincount(corners, np.repeat(a * b, 3), len(members)) for a in planes.T[:3] for b in planes.T]
    quadrics = np.column_stack(sums).astype(np.float64).reshape(-1, 3, 4)
    quadrics /= np.trace(quadrics, axis1=1, axis2=2)[:, None, None] + 1e-300
    misses = quadrics[..., 3:] - quadrics[..., :3] @ means[..., None]
    return means + np.linalg.solve(quadrics[..., :3] + _PULL * np.eye(3), misses)[..., 0].clip(-reach, reach)
