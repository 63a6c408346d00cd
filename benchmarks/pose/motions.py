"""How a hand moves an object. Every motion begins with the object held still, to be taught.

steer   it wanders by 17 cm sideways and in depth, and tilts by up to about 45° every way
swing   the same at three times the speed
away    as steer, but it drops out of sight for a second
turn    it is turned right round its long axis in five seconds
slash   a stick, taught at a slant, is swung from the wrist through 140° about once a second
"""

from __future__ import annotations

import numpy as np

from arbridge.quaternions import from_rotation_vector, multiply, rotated
from arbridge.sources.scene import BodyPose, turned

MOTIONS = {"solid": ("steer", "swing", "away", "turn"), "stick": ("steer", "slash", "away")}
GRIP = -0.33
"""Where the hand holds an object: along y from its centre, as a share of its length."""
_STILL = 0.3
_SHIFT, _TILT = np.array([0.17, 0.06, 0.17]), np.array([0.75, 0.85, 0.75])


def _smoothstep(time: float, start: float, duration: float) -> float:
    share = min(max((time - start) / duration, 0), 1)
    return share * share * (3 - 2 * share)


class Trajectory:
    """One random run of `motion`, for an object `length` metres long."""

    def __init__(self, motion: str, length: float, random: np.random.Generator) -> None:
        self._motion, self._length = motion, length
        self._rates = 2 * np.pi * random.uniform(0.12, 0.4, (2, 6)) * (3 if motion == "swing" else 1)
        self._phases = random.uniform(0, 2 * np.pi, (2, 6))
        self._first = from_rotation_vector(random.uniform(-0.12, 0.12, 3).tolist())
        self._home = np.append(random.uniform(-0.04, 0.04, 2), -max(0.52, 3 * length))
        self._way = int(random.choice([-1, 1]))

    def at(self, time: float) -> BodyPose:
        wander = np.sin(self._rates * time + self._phases).mean(axis=0) * _smoothstep(time, _STILL, 0.9)
        shift, tilt, start = wander[:3] * _SHIFT, wander[3:] * _TILT, self._first
        if self._motion == "turn":
            shift, tilt = 0.6 * shift, tilt * (0.3, 0, 0.3)
            start = multiply(start, turned(yaw=self._way * 2 * np.pi * _smoothstep(time, _STILL, 5)))
        if self._motion == "away":
            shift[1] += 1.4 * self._home[2] * (_smoothstep(time, 2.6, 0.6) - _smoothstep(time, 3.8, 0.6))
        rotation = multiply(from_rotation_vector(tilt.tolist()), start)
        if self._motion == "slash":
            sweep = 0.5 + (1.22 * np.sin(5 * time) - 0.5) * _smoothstep(time, _STILL, 0.6)
            rotation = multiply(turned(roll=self._way * sweep), multiply(turned(pitch=tilt[0]), start))
            grip = (0.0, GRIP * self._length, 0.0)
            shift = 0.5 * shift + grip - rotated(grip, rotation)
        return BodyPose(tuple((self._home + shift).tolist()), rotation)
