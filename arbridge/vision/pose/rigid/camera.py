"""A pinhole camera and its pose as one row of 15 numbers, which kernels can take.

The row holds the rotation from the object's frame (row by row), the translation, the focal length and the principal
point. Pixels are indices here, so the centre of the first one is (0, 0).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arbridge.vision.jit import kernel


class Transform(NamedTuple):
    """The object's frame in the real camera's."""

    rotation: np.ndarray
    translation: np.ndarray


def rotation_of(camera: np.ndarray) -> np.ndarray:
    return camera[:9].reshape(3, 3)


def view_direction(camera: np.ndarray) -> np.ndarray:
    """From the object's origin towards the camera, in the object's frame."""
    towards = camera[9:12].dot(rotation_of(camera))
    return towards / -math.sqrt(towards.dot(towards))


def looking_at(target: np.ndarray) -> np.ndarray:
    """The smallest rotation that brings `target` on to the z axis."""
    x, y, z = target.tolist()
    length = math.hypot(x, y, z)
    x, y, z = x / length, y / length, z / length
    k = 1 / max(1 + z, 1e-9)
    return np.array(((1 - k * x * x, -k * x * y, -x), (-k * x * y, 1 - k * y * y, -y), (x, y, z)))


def about_z(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array(((cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0)))


def roll_between(one: np.ndarray, other: np.ndarray) -> float:
    """The turn about z that brings the rotation `one` nearest to `other`."""
    (a, b, _), (c, d, _), _ = other.dot(one.T).tolist()
    return math.atan2(c - b, a + d)


@kernel
def to_pixels(camera: np.ndarray, points: np.ndarray) -> np.ndarray:
    pixels = np.empty((len(points), 2))
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        zoom = camera[12] / max(camera[6] * x + camera[7] * y + camera[8] * z + camera[11], 1e-3)
        for j in range(2):
            across = camera[3 * j] * x + camera[3 * j + 1] * y + camera[3 * j + 2] * z + camera[9 + j]
            pixels[n, j] = zoom * across + camera[13 + j]
    return pixels


@kernel
def from_pixels(cameras: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The points that each camera sees at its `places`: u, v and the depth beyond the object's origin."""
    points = np.empty(places.shape)
    for k in range(len(places)):
        for n in range(places.shape[1]):
            z = places[k, n, 2]
            x = (places[k, n, 0] - cameras[k, 13]) * (z + cameras[k, 11]) / cameras[k, 12] - cameras[k, 9]
            y = (places[k, n, 1] - cameras[k, 14]) * (z + cameras[k, 11]) / cameras[k, 12] - cameras[k, 10]
            for j in range(3):
                points[k, n, j] = cameras[k, j] * x + cameras[k, 3 + j] * y + cameras[k, 6 + j] * z
    return points


def cast(camera: np.ndarray, pixels: np.ndarray, depths: np.ndarray | float) -> np.ndarray:
    """`from_pixels` for one camera."""
    places = np.empty((1, len(pixels), 3))
    places[0, :, :2], places[0, :, 2] = pixels, depths
    return from_pixels(camera[None], places)[0]
