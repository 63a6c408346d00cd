"""The pose that the 2-D tracker's box gives."""

from __future__ import annotations

import math

from arbridge.lens import magnification, ray
from arbridge.state import Kind, Lens, Vector
from arbridge.vision.observation import Observation
from arbridge.vision.pose.pose import Deviations

# How much a tracker's observation wavers from frame to frame: in spans, in spans, in radians.
_CENTRE_NOISE = 0.004
_SPAN_NOISE = 0.007
_ANGLE_NOISE = 0.01
_STRETCH_NOISE = 0.1
"""A change of the box's proportions by less than this is mostly the tracker's error."""


def from_box(seen: Observation, lens: Lens, kind: Kind) -> tuple[Vector, Deviations]:
    """The box's centre as in `to_ray_and_depth`, in multiples of the object's size.

    Turning shrinks one side of the box and distance scales both, so depth is read from the side that has shrunk less.
    """
    x, y = seen.centre
    x, y = min(max(x, 0.0), lens.width), min(max(y, 0.0), lens.height)  # distortion is known only within the frame
    right, up = ray(lens, x, y)
    r2 = right * right + up * up
    span = max(seen.span, 1.0) / lens.fx / math.sqrt(math.prod(magnification(lens, r2)))
    if kind == Kind.BALL:  # off centre, its outline is stretched away from the middle
        span /= (1 + r2) ** 0.25
    else:
        span *= math.exp((math.hypot(math.log(seen.stretch), _STRETCH_NOISE) - _STRETCH_NOISE) / 2)
    right, up = float(right + (seen.centre[0] - x) / lens.fx), float(up - (seen.centre[1] - y) / lens.fy)
    return (right, up, -math.log(span)), Deviations(_CENTRE_NOISE * span, _SPAN_NOISE, _ANGLE_NOISE, _ANGLE_NOISE)
