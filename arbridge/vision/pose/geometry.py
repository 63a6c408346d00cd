"""The `Geometry` of each kind of object.

Points are in the object's frame, with the protocol's axes, and in sizes; `size` is how many metres one size is.
"""

from __future__ import annotations

import math
from functools import cache

import cv2
import numpy as np

from arbridge.limits import MAX_HULL_CORNERS
from arbridge.quaternions import from_rotation_vector
from arbridge.state import SECTORS, ZERO, Geometry, Kind, Vector
from arbridge.vision.pose.hull import convex_hull

FORWARD: Vector = (0.0, 0.0, 1.0)
ALL_SIDES = (1 << SECTORS) - 1

_ELONGATED = 2.0
_STEEPEST_VIEW = math.sin(math.radians(65))
"""A view from higher above or below shows no side."""
_STRAY_SHARE, _STRAY_MARGIN = 0.01, 0.08
"""A stray lies beyond all but this share of the points, in some direction, by this much of the object's length."""
_DIRECTIONS = np.array([(x, y, z) for x in (0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if (x, y, z) > (0, 0, 0)])
_DIRECTIONS = _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
_BULGE, _SHOULDER = 0.7, 0.7
"""An unseen side is guessed to stand out by this much of half the object's width, over this much of its outline."""
_FRONT_KNOWN, _BACK_KNOWN = math.radians(30), math.radians(100)
"""The turn after which nothing is left of that guess."""
_BOX_CANDIDATES = 12
_WORTH_TILTING = 0.95
"""The box keeps the object's own axes unless another has less than this much of its volume."""


def of_ball(size: float, diameter: float = 1.0) -> Geometry:
    corners, faces = _unit_ball()
    box = np.zeros(3), np.full(3, diameter), np.eye(3)
    tip = np.multiply(FORWARD, diameter / 2)
    return _geometry(Kind.BALL, size, box, tip, np.zeros(3), FORWARD, ALL_SIDES, corners * diameter, faces)


def of_stick(size: float, axis: Vector, length: float, width: float, grip: float, centre: Vector = ZERO) -> Geometry:
    """`axis` is the unit direction from butt to tip, and `grip` the hand's place along it from `centre`."""
    axes, middle = _signed(np.array(axis), _across(np.array(axis))[1]), np.array(centre)
    angles = np.arange(8) * (np.pi / 4)
    ring = (np.outer(np.cos(angles), axes[0]) + np.outer(np.sin(angles), axes[2])) * (width / 2)
    end = np.multiply(axis, length / 2)
    hull = convex_hull(np.vstack((ring + end, ring - end)) + middle)
    box = middle, np.array((width, length, width)), axes
    return _geometry(Kind.STICK, size, box, middle + end, middle + np.multiply(axis, grip), axis, ALL_SIDES, *hull)


def of_soft(size: float, outline: np.ndarray) -> Geometry:
    """`outline` is N × 2: the taught one, x right and y up from the object's origin."""
    flat = np.column_stack((outline, np.zeros(len(outline))))
    return _of_points(Kind.SOFT, size, _thickened(flat, np.array([FORWARD])), FORWARD, 1)


def of_rigid(size: float, points: np.ndarray, views: np.ndarray, pointing: Vector) -> Geometry:
    """From N × 3 `points` on what has been seen of it, a few of them strays, and the unit directions it was seen from.

    `pointing` is the `pointing_of` its taught outline.
    """
    return _of_points(Kind.RIGID, size, _thickened(_without_strays(points), views), pointing, sides_seen(views))


def of_mesh(size: float, vertices: np.ndarray, views: np.ndarray, pointing: Vector) -> Geometry:
    """As `of_rigid`, from the `vertices` of a known shape, once they have been moved into the object's frame."""
    return _of_points(Kind.RIGID, size, vertices, pointing, sides_seen(views))


def pointing_of(outline: np.ndarray) -> Vector:
    """Which way a rigid object points, from its taught outline in N × 2 pixels, y down.

    That is at the screen, unless it is twice as long as it is wide: then along its length, upper end first.
    """
    along, length, width = _long_side(outline * (1, -1))
    if length < _ELONGATED * width or not length:
        return FORWARD
    x, y = (along if (round(along[1], 6), along[0]) > (0, 0) else -along).tolist()
    return x, y, 0.0


def sides_seen(views: np.ndarray) -> int:
    """`Geometry.sides`, from N × 3 unit directions."""
    x, _, z = views[abs(views[:, 1]) < _STEEPEST_VIEW].T
    return sum(1 << sector for sector in {round(turns * SECTORS) % SECTORS for turns in np.arctan2(x, z) / math.tau})


def _of_points(kind: Kind, size: float, points: np.ndarray, pointing: Vector, sides: int) -> Geometry:
    corners, faces = convex_hull(points)
    normals = np.cross(corners[faces[:, 1]] - corners[faces[:, 0]], corners[faces[:, 2]] - corners[faces[:, 0]])
    box = _oriented_box(corners, normals)
    if pointing == FORWARD:
        facing = normals[:, 2] > 0
        reach = (normals * (corners[faces[:, 0]] - box[0])).sum(axis=1)[facing] / normals[facing, 2]
        tip, grip = box[0] + np.multiply(FORWARD, max(reach.min(), 0)), box[0]
    else:
        along = corners.dot(pointing)
        end = corners[along >= along.max() - 0.03 * np.ptp(along)]
        tip = (end.min(axis=0) + end.max(axis=0)) / 2
        tip += np.multiply(pointing, along.max() - tip.dot(pointing))
        grip = box[0] - np.multiply(pointing, np.ptp(along) / 4)
    return _geometry(kind, size, box, tip, grip, pointing, sides, corners, faces)


def _geometry(
    kind: Kind,
    size: float,
    box: tuple[np.ndarray, np.ndarray, np.ndarray],
    tip: np.ndarray,
    grip: np.ndarray,
    pointing: Vector,
    sides: int,
    corners: np.ndarray,
    faces: np.ndarray,
) -> Geometry:
    def metres(point: np.ndarray) -> Vector:
        x, y, z = (point * size).tolist()
        return x, y, z

    centre, extents, axes = box
    return Geometry(
        kind=kind,
        centre=metres(centre),
        extents=metres(extents),
        orientation=from_rotation_vector(cv2.Rodrigues(axes.T.copy())[0].ravel().tolist()),
        tip=metres(tip),
        grip=metres(grip),
        pointing=pointing,
        sides=sides,
        hull=(corners * size).astype(np.float32),
        faces=faces.astype(np.uint8),
    )


@cache
def _unit_ball() -> tuple[np.ndarray, np.ndarray]:
    """The hull of a Fibonacci lattice."""
    steps = np.arange(MAX_HULL_CORNERS) + 0.5
    y, angles = 1 - 2 * steps / MAX_HULL_CORNERS, steps * np.pi * (1 + math.sqrt(5))
    radii = np.sqrt(1 - y * y)
    return convex_hull(np.column_stack((radii * np.sin(angles), y, radii * np.cos(angles))) / 2)


def _without_strays(points: np.ndarray) -> np.ndarray:
    few = min(2 + int(_STRAY_SHARE * len(points)), len(points) // 16)
    along = _DIRECTIONS.astype(np.float32) @ points.T.astype(np.float32)
    low, high = np.sort(along, axis=1)[:, (few, -1 - few)].T
    margin = _STRAY_MARGIN * (high - low).max()
    return points[((along >= low[:, None] - margin) & (along <= high[:, None] + margin)).all(axis=0)]


def _thickened(points: np.ndarray, views: np.ndarray) -> np.ndarray:
    """With a guess at the depth that no view has shown yet."""
    turn = math.acos(max(min(float((views @ views.T).min()), 1.0), -1.0))
    if turn >= _BACK_KNOWN:
        return points
    towards = views.sum(axis=0) / np.linalg.norm(views.sum(axis=0))
    across = _across(towards)
    flat = (points @ across.T).astype(np.float32)
    rim = cv2.convexHull(flat, returnPoints=False).ravel()
    middle = (points[rim].min(axis=0) + points[rim].max(axis=0)) / 2
    shoulder, bulge = middle + _SHOULDER * (points[rim] - middle), _BULGE * _long_side(flat[rim])[2] / 2 * towards
    front, back = max(1 - turn / _FRONT_KNOWN, 0), 1 - turn / _BACK_KNOWN
    return np.vstack((points, shoulder + front * bulge, shoulder - back * bulge))


def _oriented_box(corners: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre, sides and axes (as rows) of a small box that lies on one of the hull's large faces."""
    areas = np.linalg.norm(normals, axis=1)
    largest = np.argsort(-areas)[:_BOX_CANDIDATES]
    candidates = [np.eye(3)]
    for normal in (np.array(FORWARD), *(normals[largest] / areas[largest, None])):
        across = _across(normal)
        x, y = _long_side(corners @ across.T)[0]
        candidates.append(np.array((x * across[0] + y * across[1], x * across[1] - y * across[0], normal)))
    sides = np.ptp(np.array(candidates) @ corners.T, axis=2)
    volumes = sides.prod(axis=1)
    volumes[0] *= _WORTH_TILTING
    best = int(volumes.argmin())
    # Sides that are about equal keep their order, so that a cube's box has the object's own axes.
    thin, _, long = np.argsort(sides[best] * (1, 1.001, 0.999))
    axes = _signed(candidates[best][long] * math.copysign(1, candidates[best][long, 1]), candidates[best][thin])
    along = corners @ axes.T
    return (along.min(axis=0) + along.max(axis=0)) / 2 @ axes, np.ptp(along, axis=0), axes


def _long_side(flat: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The direction, length and width of the smallest rectangle round N × 2 points."""
    _, (a, b), degrees = cv2.minAreaRect(flat.astype(np.float32) * 1024)
    angle = math.radians(degrees if a >= b else degrees + 90)
    return np.array((math.cos(angle), math.sin(angle))), max(a, b) / 1024, min(a, b) / 1024


def _across(normal: np.ndarray) -> np.ndarray:
    """Two unit vectors at right angles to a unit `normal` and each other. The second is as near to z as can be."""
    x, y, z = normal.tolist()
    level = math.hypot(x, y)
    cos, sin = (x / level, y / level) if level > 1e-9 else (0.0, 1.0)
    return np.array(((sin, -cos, 0.0), (-z * cos, -z * sin, level)))


def _signed(y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Right-handed axes, as rows, with `z` turned to the front."""
    z = z * math.copysign(1, z[2])
    return np.array((np.cross(y, z), y, z))
