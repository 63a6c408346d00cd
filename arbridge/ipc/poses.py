"""What a client does to a pose: move it on in time, or into a headset's play space."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from arbridge.limits import MAX_OBJECTS
from arbridge.quaternions import from_rotation_vector, multiply, rotated
from arbridge.state import SECTORS, Geometry, ObjectState, Presence, Quaternion, Vector

MAX_EXTRAPOLATION = 0.1
"""Seconds. Past this a hand has changed course, and a stalled stream must not fling the object away."""


def extrapolated(each: ObjectState, seconds: float) -> ObjectState:
    """A copy with position and rotation moved on by a bounded time. What lies in the picture stays as it is."""
    if each.state == Presence.LOST:
        return replace(each)
    t = min(max(seconds, 0.0), MAX_EXTRAPOLATION)
    turn = from_rotation_vector([speed * t for speed in each.angular_velocity])
    return replace(each, position=_moved(each.position, each.velocity, t), rotation=multiply(turn, each.rotation))


@dataclass(frozen=True, slots=True)
class Alignment:
    """From the state's space to a play space, as `Client.align` fits it."""

    rotation: Quaternion
    translation: Vector
    unmirror: bool
    """Whether x is negated first, to undo the server's mirror."""
    residual: float
    """Root mean square error of the fit, in metres."""
    scale: float = 1.0
    """Not applied. Far from 1, it is the factor by which the object's size should be multiplied."""

    def apply(self, each: ObjectState) -> ObjectState:
        """A copy with position, rotation and both velocities in the play space, and so its ray too."""
        sign = -1.0 if self.unmirror else 1.0
        (px, py, pz), (vx, vy, vz), (wx, wy, wz) = each.position, each.velocity, each.angular_velocity
        qx, qy, qz, qw = each.rotation
        return replace(
            each,
            position=_moved(self.translation, rotated((sign * px, py, pz), self.rotation), 1.0),
            velocity=rotated((sign * vx, vy, vz), self.rotation),
            # A mirror keeps the part of a turn that is about its normal, and reverses the rest.
            rotation=multiply(self.rotation, (qx, sign * qy, sign * qz, qw)),
            angular_velocity=rotated((wx, sign * wy, sign * wz), self.rotation),
            geometry=mirrored_geometry(each.geometry) if self.unmirror and each.geometry else each.geometry,
        )


@lru_cache(2 * MAX_OBJECTS)
def mirrored_geometry(geometry: Geometry) -> Geometry:
    """`geometry` with x negated, to go with a mirrored pose. One instance always gives one instance."""

    def flipped(vector: Vector) -> Vector:
        return -vector[0], vector[1], vector[2]

    x, y, z, w = geometry.orientation
    return replace(
        geometry,
        centre=flipped(geometry.centre),
        orientation=(x, -y, -z, w),
        tip=flipped(geometry.tip),
        grip=flipped(geometry.grip),
        pointing=flipped(geometry.pointing),
        sides=sum(1 << (-side % SECTORS) for side in range(SECTORS) if geometry.sides >> side & 1),
        hull=(geometry.hull * (-1, 1, 1)).astype("float32"),
        faces=geometry.faces[:, ::-1].copy(),
    )


def _moved(start: Vector, step: Vector, times: float) -> Vector:
    return (start[0] + step[0] * times, start[1] + step[1] * times, start[2] + step[2] * times)
