"""A smooth pose and its velocities, from readings."""

import math

from arbridge.controller.filter import MotionFilter
from arbridge.controller.reading import Reading
from arbridge.quaternions import from_tilt_and_roll, inverse, multiply, to_rotation_vector
from arbridge.state import Quaternion, Vector

_BRISK_SPEED = 1.0
"""Metres a second."""
_BRISK_TURN = 4.0
"""Radians a second."""
_MAX_LOG_DEPTH = 12.0
"""Beyond any real depth. It keeps what a wild velocity predicts finite."""
_INSTANT = 1e-4


class Motion:
    """Filters direction, depth, roll and tilt apart: a camera tells depth far worse than direction."""

    def __init__(self, reading: Reading) -> None:
        self._direction = MotionFilter(reading[0:2])
        self._depth = MotionFilter(reading[2:3])
        self._roll = MotionFilter(reading[3:4])
        self._tilt = MotionFilter(reading[4:6])

    @property
    def roll(self) -> float:
        return self._roll.value[0]

    @property
    def depth_roughness(self) -> float:
        return self._depth.roughness

    def update(self, reading: Reading, step: float, size: float, smoothing: float) -> None:
        brisk = _BRISK_SPEED / (size * math.exp(reading.log_depth))
        self._direction.update(reading[0:2], reading.direction_noise, step, brisk, smoothing)
        self._depth.update(reading[2:3], reading.depth_noise, step, brisk, smoothing)
        if reading.roll or self.roll:
            self._roll.update(reading[3:4], reading.roll_noise, step, _BRISK_TURN, smoothing)
        if reading.tilt_x or self._tilt.value[0]:
            self._tilt.update(reading[4:6], reading.tilt_noise, step, _BRISK_TURN, smoothing)

    def coast(self, step: float) -> None:
        for part in (self._direction, self._depth, self._roll, self._tilt):
            part.coast(step)

    def translation(self, size: float) -> tuple[Vector, Vector]:
        """Position and velocity."""
        (right, up), (rightward, upward) = self._direction.value, self._direction.rate
        depth = size * math.exp(min(max(self._depth.value[0], -_MAX_LOG_DEPTH), _MAX_LOG_DEPTH))
        away = depth * self._depth.rate[0]
        return (right * depth, up * depth, -depth), (
            rightward * depth + right * away,
            upward * depth + up * away,
            -away,
        )

    def rotation(self) -> tuple[Quaternion, Vector]:
        """Rotation and angular velocity."""
        (x, y), (x_rate, y_rate), roll, roll_rate = self._tilt.value, self._tilt.rate, self.roll, self._roll.rate[0]
        if not (x or y):
            return (0.0, 0.0, math.sin(roll / 2), math.cos(roll / 2)), (0.0, 0.0, roll_rate)
        now = from_tilt_and_roll(x, y, roll)
        soon = from_tilt_and_roll(x + x_rate * _INSTANT, y + y_rate * _INSTANT, roll + roll_rate * _INSTANT)
        about_x, about_y, about_z = to_rotation_vector(multiply(soon, inverse(now)))
        return now, (about_x / _INSTANT, about_y / _INSTANT, about_z / _INSTANT)
