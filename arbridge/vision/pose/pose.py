"""An object's pose in one frame, before any filter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from arbridge.state import IDENTITY, ZERO, Axes, Quaternion, Vector


class Deviations(NamedTuple):
    """Standard deviations: of the direction to the object, of log depth, and of roll and tilt. Angles are radians."""

    bearing: float
    depth: float
    roll: float
    tilt: float


class Correction(NamedTuple):
    """A change of pose that is not motion: `shift` is added to `to_ray_and_depth`, and `turn` is in camera space."""

    shift: Vector = ZERO
    turn: Quaternion = IDENTITY


@dataclass(frozen=True, slots=True)
class Pose:
    """In the protocol's space: x right, y up, the camera looking along −z.

    Attributes
    ----------
    position
        In metres.
    rotation
        x, y, z, w; the identity when the object was taught.
    axes
        Those of `rotation` that this frame observed. The others stay as they last were.
    size
        The object's, in metres, given or guessed. `position` is in proportion to it.
    correction
        The part of the change since the last frame that came from learning or from a change of source, if any.
    """

    position: Vector
    rotation: Quaternion
    axes: Axes
    size: float
    deviations: Deviations
    correction: Correction | None = None


def to_ray_and_depth(position: Vector, unit: float = 1.0) -> Vector:
    """The terms in which a camera's errors are independent: right and up per unit of depth, and log depth in `unit`."""
    x, y, z = position
    return x / -z, y / -z, math.log(-z / unit)


def to_position(right: float, up: float, log_depth: float, unit: float = 1.0) -> Vector:
    """The reverse of `to_ray_and_depth`."""
    depth = unit * math.exp(min(max(log_depth, -_MAX_LOG_DEPTH), _MAX_LOG_DEPTH))
    return right * depth, up * depth, -depth


_MAX_LOG_DEPTH = 12.0
"""Beyond any real depth. It keeps what a wild velocity predicts finite."""
