"""Where things are, and the pinhole that sees them."""

from dataclasses import dataclass

import numpy as np

from arbridge.lens import TYPICAL_FOV, lens_from_fov
from arbridge.quaternions import from_rotation_vector, multiply, rotated
from arbridge.state import IDENTITY, Lens, Quaternion, Vector


@dataclass(frozen=True, slots=True)
class BodyPose:
    """A body's centre and rotation. Unrotated, a card stands upright and faces along +z, towards the camera."""

    position: Vector
    rotation: Quaternion = IDENTITY

    def axes(self) -> np.ndarray:
        """The rotation matrix: its columns are the body's x, y and z."""
        x, y, z, w = self.rotation
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return np.eye(3) + 2 * w * cross + 2 * cross @ cross

    def place(self, point: Vector) -> Vector:
        """Where a point of the body is."""
        x, y, z = rotated(point, self.rotation)
        return x + self.position[0], y + self.position[1], z + self.position[2]


def turned(*, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Quaternion:
    """Roll about z, then pitch about x, then yaw about y, in radians by the right-hand rule."""
    about_y, about_x, about_z = map(from_rotation_vector, ((0, yaw, 0), (pitch, 0, 0), (0, 0, roll)))
    return multiply(about_y, multiply(about_x, about_z))


def lens_of(size: tuple[int, int], fov: float = TYPICAL_FOV) -> Lens:
    """A centred pinhole whose horizontal field of view is `fov` degrees."""
    return lens_from_fov(*size, fov)


def image_from_space(lens: Lens) -> np.ndarray:
    """The matrix from a point to its pixel times its depth, (u·d, v·d, d)."""
    return np.array([[lens.fx, 0, -lens.cx], [0, -lens.fy, -lens.cy], [0, 0, -1]])
