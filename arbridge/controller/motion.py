"""A smooth pose and its velocities, from unfiltered poses."""

from arbridge.controller.filter import MotionFilter
from arbridge.quaternions import Roll, from_rotation_vector, inverse, multiply, nearest, to_rotation_vector
from arbridge.state import ZERO, Vector
from arbridge.vision.pose.pose import Correction, Pose, to_position, to_ray_and_depth

_BRISK_SPEED = 1.0
"""Metres a second."""
_BRISK_TURN = 4.0
"""Radians a second."""


class PoseFilter:
    """Filters direction, depth, roll and tilt apart: a camera tells depth far worse than direction.

    No three angles describe every rotation, so what is filtered is the running sum of each frame's small turn, and
    what the filter adds to that sum is then added to the measured rotation.

    Attributes
    ----------
    rotation
        Filtered.
    """

    def __init__(self, pose: Pose, roll: Roll) -> None:
        self._size, centre = pose.size, to_ray_and_depth(pose.position, pose.size)
        self._direction, self._depth = MotionFilter(centre[:2]), MotionFilter(centre[2:])
        self._tilt, self._roll = MotionFilter((0.0, 0.0)), MotionFilter((0.0,))
        self._measured = self.rotation = pose.rotation
        self._turned, self._unwrapped = ZERO, roll
        roll.follow(self.rotation)

    @property
    def depth_roughness(self) -> float:
        return self._depth.roughness

    @property
    def position(self) -> Vector:
        right, up = self._direction.value
        return to_position(right, up, self._depth.value[0], self._size)

    @property
    def velocity(self) -> Vector:
        (x, y, z), (rightward, upward), away = self.position, self._direction.rate, self._depth.rate[0]
        return x * away - z * rightward, y * away - z * upward, z * away

    @property
    def angular_velocity(self) -> Vector:
        return self._tilt.rate[0], self._tilt.rate[1], self._roll.rate[0]

    def correct(self, correction: Correction) -> None:
        """Move the pose, and leave its velocities as they are."""
        self._direction.shift(correction.shift[:2])
        self._depth.shift(correction.shift[2:])
        self._measured = multiply(correction.turn, self._measured)

    def update(self, pose: Pose, step: float, smoothing: float) -> None:
        centre, noise = to_ray_and_depth(pose.position, self._size), pose.deviations
        brisk = _BRISK_SPEED / -pose.position[2]
        self._direction.update(centre[:2], noise.bearing, step, brisk, smoothing)
        self._depth.update(centre[2:], noise.depth, step, brisk, smoothing)
        (x, y, z), (dx, dy, dz) = self._turned, to_rotation_vector(multiply(pose.rotation, inverse(self._measured)))
        x, y, z = self._turned = x + dx, y + dy, z + dz
        if x or y:
            self._tilt.update((x, y), noise.tilt, step, _BRISK_TURN, smoothing)
        if z:
            self._roll.update((z,), noise.roll, step, _BRISK_TURN, smoothing)
        self._measured = pose.rotation
        self._rotate()

    def coast(self, step: float) -> None:
        for part in (self._direction, self._depth, self._roll, self._tilt):
            part.coast(step)
        self._rotate()

    def _rotate(self) -> None:
        (x, y, z), (about_x, about_y), (about_z,) = self._turned, self._tilt.value, self._roll.value
        smoothed = multiply(from_rotation_vector((about_x - x, about_y - y, about_z - z)), self._measured)
        self.rotation = nearest(smoothed, self.rotation)
        self._unwrapped.follow(self.rotation)
