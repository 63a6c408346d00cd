"""A rigid object's surface: the hull of its landmarks and outlines, carved by the keyframes' silhouettes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.meshes import face_normals, relaxed, vertex_normals
from arbridge.quaternions import to_rotation_vector
from arbridge.state import Geometry
from arbridge.vision.pose.rigid.camera import to_pixels
from arbridge.vision.pose.rigid.fit import FLIP
from arbridge.vision.pose.scan.isosurface import isosurface

_CELLS, _LEAST_CELLS = 36, 10
"""Along the longest side, and at least along each."""
_OUTVOTED = 0.2
"""This share of the silhouettes may lack a part without carving it away: fingers cover it, or a mask is wrong."""
_BITE = 0.6
"""A notch is filled if a disc cannot enter it whose radius is this much of the root of the silhouette's area."""
_RIM = 1.0
"""Pixels that a stored mask has lost all round."""
_REACH, _STIFFNESS = 0.07, 0.3
"""A landmark acts over this share of the object's length, against a surface that weighs as much as so many."""
_RELAXING = 3
_SMOOTHING = 0.7
_HULL_MARGIN = 0.4
"""In cells."""


class Photo(NamedTuple):
    """A keyframe: its camera, which takes points with OpenCV's axes, its BGR picture, and the object's mask in it."""

    camera: np.ndarray
    picture: np.ndarray
    mask: np.ndarray

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where it shows points that have the protocol's axes."""
        return to_pixels(self.camera, points * FLIP).astype(np.float32)

    def inside(self, pixels: np.ndarray) -> np.ndarray:
        """How far within the mask each is, in pixels; negative outside."""
        mask = np.pad(self.mask, 1)
        within, without = (cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for each in (mask, ~mask))
        return sampled(np.where(mask > 0, within - 0.5, 0.5 - without), pixels + 1)


def sampled(picture: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The values of `picture` at N × 2 float32 `pixels`."""
    rows = np.resize(pixels, (len(pixels) // 1024 + 1, 1024, 2))  # `remap` takes no side above 32767
    found = cv2.remap(picture, rows, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found.reshape(-1, *picture.shape[2:])[: len(pixels)]


def fused(bounds: Geometry, photos: Sequence[Photo]) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of what is left of the hull of `bounds`, in the units of the `photos`' cameras."""
    extents, axes = np.array(bounds.extents), cv2.Rodrigues(np.array(to_rotation_vector(bounds.orientation)))[0].T
    counts = np.maximum(np.ceil(_CELLS * extents / extents.max()), _LEAST_CELLS).astype(int)
    steps = extents / counts
    first = bounds.centre - (extents / 2 + 1.5 * steps) @ axes
    points = first + (np.indices(counts + 4).reshape(3, -1).T * steps) @ axes
    corners, field = bounds.hull.astype(np.float64), np.full(len(points), np.inf)
    for normal, corner in zip(face_normals(corners, bounds.faces), corners[bounds.faces[:, 0]], strict=True):
        field = np.minimum(field, (corner - points) @ (normal / np.linalg.norm(normal)))
    field += _HULL_MARGIN * steps.min()
    if photos:
        insides = [_depth_inside(photo, points) for photo in photos]
        carved = np.minimum(field, np.sort(insides, axis=0)[int(_OUTVOTED * len(photos))])
        field = carved if carved.max() > steps.min() else field
    vertices, faces = isosurface(_smoothed(field.reshape(counts + 4)))
    return first + (vertices * steps) @ axes, faces


def through_landmarks(
    vertices: np.ndarray, faces: np.ndarray, landmarks: np.ndarray, facings: np.ndarray
) -> np.ndarray:
    """`vertices`, pressed in to the N × 3 `landmarks`, with these normals. Silhouettes leave a flat side bulging."""
    normals, reach = vertex_normals(vertices, faces), _REACH * np.ptp(vertices, axis=0).max()
    sums, totals = np.zeros_like(vertices), np.full(len(vertices), _STIFFNESS)
    for landmark, facing in zip(landmarks, facings, strict=True):
        nearest = np.where(normals @ facing > 0.5, ((vertices - landmark) ** 2).sum(axis=1), np.inf).argmin()
        depth = (vertices[nearest] - landmark).dot(normals[nearest])
        if -reach < depth < 3 * reach:
            weights = np.exp(((vertices - vertices[nearest]) ** 2).sum(axis=1) / (-2 * reach**2))
            weights *= (normals @ normals[nearest] + 0.5).clip(0, 1)  # an edge goes along, and the far side stays
            sums += np.outer(weights, max(depth, 0) * normals[nearest])
            totals += weights
    return relaxed(vertices - sums / totals[:, None], faces, _RELAXING)  # or slivers would fold over


def _depth_inside(photo: Photo, points: np.ndarray) -> np.ndarray:
    """How far within its silhouette each point is, once that has lost the bites that fingers take out of it."""
    reach = round(_BITE * cv2.countNonZero(photo.mask) ** 0.5) + 1
    outside = cv2.distanceTransform(~np.pad(photo.mask, reach + 1), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    closed = cv2.distanceTransform((outside <= reach).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    inside = np.where(outside <= reach, closed - reach, 1 - outside) - 0.5
    return (sampled(inside, photo.pixels(points) + reach + 1) + _RIM) * photo.camera[11] / photo.camera[12]


def _smoothed(field: np.ndarray) -> np.ndarray:
    for _ in range(3):
        rows = cv2.GaussianBlur(field.reshape(-1, field.shape[2]), (5, 1), _SMOOTHING, borderType=cv2.BORDER_REPLICATE)
        field = np.ascontiguousarray(rows.reshape(field.shape).transpose(1, 2, 0))
    return field
