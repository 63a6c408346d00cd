"""From pixels to directions."""

from typing import Any

from arbridge.state import Lens

_UNDISTORT_STEPS = 4


def ray(lens: Lens, x: Any, y: Any) -> tuple[Any, Any]:
    """Metres right and up, per metre of depth, of what the pixel shows. Takes floats or arrays."""
    right, up = (x - lens.cx) / lens.fx, (lens.cy - y) / lens.fy
    if not (lens.k1 or lens.k2):
        return right, up
    distorted, shrink = right * right + up * up, 1.0
    for _ in range(_UNDISTORT_STEPS):  # Newton's method on the radius
        r2 = distorted * shrink * shrink
        shrink -= (shrink * (1 + r2 * (lens.k1 + r2 * lens.k2)) - 1) / (1 + r2 * (3 * lens.k1 + 5 * r2 * lens.k2))
    return right * shrink, up * shrink
