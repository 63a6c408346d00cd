"""A texture for a mesh: six charts, one for each way that a face can look, with colours blended from the keyframes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from arbridge.meshes import face_normals, vertex_normals
from arbridge.vision.pose.rigid.camera import rotation_of
from arbridge.vision.pose.rigid.fit import FLIP
from arbridge.vision.pose.rigid.surface import unit
from arbridge.vision.pose.scan.fusion import Photo, sampled

Painter = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives the BGR colours of N × 3 points on a surface, from them and their normals."""

_TEXELS, _GUTTER = 256, 4
"""Along the longest side of a chart, and round each."""
_CREASE = 0.88
"""A face's corner keeps the face's own normal where the cosine between that and the smooth one is less."""
_GRAZING, _SHARPNESS = 0.1, 16
"""A keyframe counts by this power of how squarely it sees a point, and not at all below that cosine."""
_FEATHER = 6
"""Pixels inside a mask's edge over which its weight rises."""
_DEPTH_CELL, _DEPTH_TOLERANCE = 4, 0.08
"""A point is hidden if its cell of so many pixels has another that is nearer by this share of the object's length."""
_FILL_SAMPLES = 300


@dataclass(frozen=True)
class TexturedMesh:
    """A closed surface. Where charts meet, and at creases, a vertex is repeated at the same place.

    Attributes
    ----------
    uvs
        From 0 to 1, right and down in `texture`, which is BGR.
    """

    vertices: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    faces: np.ndarray
    texture: np.ndarray

    def moved(self, factor: float, shift: np.ndarray | float = 0.0) -> TexturedMesh:
        """Shifted, and then scaled."""
        return replace(self, vertices=(self.vertices + shift) * factor)


def textured(vertices: np.ndarray, faces: np.ndarray, painter: Painter) -> TexturedMesh:
    flat = face_normals(vertices, faces)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True) + 1e-300
    smooth = vertex_normals(vertices, faces)
    charts = np.hstack((flat, -flat)).argmax(axis=1)
    sharp = (smooth[faces] * flat[:, None]).sum(axis=2) < _CREASE
    keys = np.where(sharp, -1 - np.arange(faces.size).reshape(-1, 3), faces * 6 + charts[:, None])
    _, firsts, indices = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    normals = np.where(sharp[..., None], flat[:, None], smooth[faces]).reshape(-1, 3)[firsts]
    vertices, faces, chart = vertices[faces.ravel()[firsts]], indices.reshape(-1, 3), charts[firsts // 3]
    cell = _TEXELS + 2 * _GUTTER
    places = (vertices - vertices.min(axis=0)) * (_TEXELS / np.ptp(vertices, axis=0).max())
    across = np.take_along_axis(places, (chart[:, None] + np.array((1, 2))) % 3, axis=1)
    texels = across + _GUTTER + cell * np.column_stack((chart % 3, chart // 3))

    owners = np.full((2 * cell, 3 * cell), -1, np.int32)
    heights = places[faces[:, 0], charts % 3] * np.where(charts < 3, 1, -1)
    corners = np.rint(texels[faces] * 16).astype(np.int32)
    for f in np.argsort(heights).tolist():  # where faces of a chart overlap, the outermost has the texels
        cv2.fillConvexPoly(owners, corners[f], (f,), cv2.LINE_8, 4)
    rows, columns = np.nonzero(owners >= 0)
    owning = faces[owners[rows, columns]]
    weights = _barycentric(texels[owning] - np.column_stack((columns, rows))[:, None])[..., None]
    colours = painter((vertices[owning] * weights).sum(axis=1), unit((normals[owning] * weights).sum(axis=1)))
    empty = (owners < 0).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    texture = colours.round().clip(0, 255).astype(np.uint8)[nearest.astype(int) - 1]
    return TexturedMesh(vertices, normals, (texels + 0.5) / (3 * cell, 2 * cell), faces, texture)


def blended(photos: Sequence[Photo], points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """A `Painter`, once it has its `photos`. What none of them shows gets the colours that are near it."""
    sums, totals, length = np.zeros((len(points), 3)), np.zeros(len(points)), np.ptp(points, axis=0).max()
    for photo in photos:
        away = rotation_of(photo.camera)[2] * FLIP
        facing = np.flatnonzero(normals @ away < -_GRAZING)
        pixels, depths = photo.pixels(points[facing]), points[facing] @ away
        cells = (pixels // _DEPTH_CELL).clip(0, 255).astype(np.int64) @ (1, 256)
        nearest = np.full(256 * 256, np.inf)
        np.minimum.at(nearest, cells, depths)
        weights = (normals[facing] @ away) ** _SHARPNESS * (photo.inside(pixels) / _FEATHER).clip(0, 1) ** 2
        weights *= depths < nearest[cells] + _DEPTH_TOLERANCE * length
        sums[facing] += weights[:, None] * sampled(photo.picture, pixels)
        totals[facing] += weights
    if not totals.any():
        return np.full((len(points), 3), cv2.mean(photos[0].picture, photos[0].mask)[:3])
    # Grazing views smear, so the fill takes over from them gradually.
    least = min((3 * _GRAZING) ** _SHARPNESS, totals.max() / 2)
    seen, unseen = np.flatnonzero(totals > least), np.flatnonzero(totals < 100 * least)
    samples = seen[:: len(seen) // _FILL_SAMPLES + 1]
    for part in np.array_split(unseen, len(unseen) // 4096 + 1):
        squares = sum((points[part, j, None] - points[samples, j]) ** 2 for j in range(3))
        weights = 1 / (squares + (0.03 * length) ** 2) ** 2
        sums[part] += least * weights @ (sums[samples] / totals[samples, None]) / weights.sum(axis=1, keepdims=True)
        totals[part] += least
    return sums / totals[:, None]


def _barycentric(corners: np.ndarray) -> np.ndarray:
    """Weights of N × 3 × 2 `corners` that give the origin or, if it is outside, a near point of the triangle."""
    a, b = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    areas = (areas * np.sign(areas.sum(axis=1, keepdims=True))).clip(1e-9)
    return areas / areas.sum(axis=1, keepdims=True)
