"""Rotations as x, y, z, w tuples. For one at a time, plain floats are many times faster than NumPy."""

import math
from collections.abc import Sequence

from arbridge.state import IDENTITY, ZERO, Quaternion, Vector


def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation `b`, then `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


def rotated(vector: Vector, q: Quaternion) -> Vector:
    return multiply(multiply(q, (*vector, 0.0)), inverse(q))[:3]


def from_rotation_vector(turn: Sequence[float]) -> Quaternion:
    """`turn` is the axis times the angle in radians."""
    angle = math.hypot(*turn)
    if angle < 1e-12:
        return IDENTITY
    scale = math.sin(angle / 2) / angle
    return turn[0] * scale, turn[1] * scale, turn[2] * scale, math.cos(angle / 2)


def to_rotation_vector(q: Quaternion) -> Vector:
    """The axis times the angle, the shorter way round."""
    sine = math.hypot(*q[:3])
    if sine < 1e-12:
        return ZERO
    scale = math.copysign(2 * math.atan2(sine, abs(q[3])) / sine, q[3])
    return q[0] * scale, q[1] * scale, q[2] * scale


def from_tilt_and_roll(tilt_x: float, tilt_y: float, roll: float) -> Quaternion:
    """`roll` about z, then a turn by the rotation vector (`tilt_x`, `tilt_y`, 0)."""
    return multiply(from_rotation_vector((tilt_x, tilt_y, 0.0)), (0.0, 0.0, math.sin(roll / 2), math.cos(roll / 2)))


def to_tilt_and_roll(q: Quaternion) -> Vector:
    """The reverse of `from_tilt_and_roll`, with the roll from −π to π."""
    roll = math.remainder(2 * math.atan2(q[2], q[3]), math.tau)
    tilt_x, tilt_y, _ = to_rotation_vector(multiply(q, from_rotation_vector((0.0, 0.0, -roll))))
    return tilt_x, tilt_y, roll
