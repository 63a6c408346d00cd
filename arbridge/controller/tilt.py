"""How far the pointing direction has turned from rest."""

import math

from arbridge.quaternions import rotated
from arbridge.state import Quaternion, Vector

_ALONG_X = math.sin(math.radians(10))


def turn_from_rest(rotation: Quaternion, rest: Quaternion, pointing: Vector) -> tuple[float, float]:
    """Radians right and up, for the unit vector `pointing` in the object's frame.

    For a direction a at rest, up is a × x: so a face that looks at the camera looks up, and an upright wand is pulled
    back. For one that lies along x, up is y.
    """
    a = ax, ay, az = rotated(pointing, rest)
    across = math.hypot(ay, az)
    if across > _ALONG_X:
        up = 0.0, az / across, -ay / across
    else:
        length = math.hypot(ax, az)
        up = -ax * ay / length, length, -az * ay / length
    right = up[1] * az - up[2] * ay, up[2] * ax - up[0] * az, up[0] * ay - up[1] * ax
    x, y, z = rotated(pointing, rotation)
    rightward, upward, forward = (x * way[0] + y * way[1] + z * way[2] for way in (right, up, a))
    aside = math.hypot(rightward, upward)
    scale = math.atan2(aside, forward) / aside if aside else 0.0
    return rightward * scale, upward * scale
