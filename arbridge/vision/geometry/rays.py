"""From pixels to directions."""

from typing import Any

from arbridge.state import Lens

_UNDISTORT_STEPS = 5


def magnification(lens: Lens, r2: Any) -> tuple[Any, Any]:
    """What distortion does to small lengths, round the middle and away from it, at a squared radius in ray units."""
    return 1 + r2 * (lens.k1 + r2 * lens.k2), 1 + r2 * (3 * lens.k1 + 5 * r2 * lens.k2)


def ray(lens: Lens, x: Any, y: Any) -> tuple[Any, Any]:
    """Metres right and up, per metre of depth, of what the pixel shows. Takes floats or arrays."""
    right, up = (x - lens.cx) / lens.fx, (lens.cy - y) / lens.fy
    if not (lens.k1 or lens.k2):
        return right, up
    distorted, shrink = right * right + up * up, 1.0
    for _ in range(_UNDISTORT_STEPS):  # Newton's method on the radius
        sideways, outwards = magnification(lens, distorted * shrink * shrink)
        shrink -= (shrink * sideways - 1) / outwards
    return right * shrink, up * shrink
