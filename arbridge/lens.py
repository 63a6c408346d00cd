"""The camera's intrinsics: assumed or calibrated, at any resolution, and from pixels to directions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from arbridge.checks import as_number
from arbridge.errors import InputError
from arbridge.limits import MAX_FRAME_SIDE, MIN_FRAME_SIDE
from arbridge.state import Lens

TYPICAL_FOV = 65.0
"""Degrees across the longer side of a webcam's picture."""
_UNDISTORT_STEPS = 5


def lens_from_fov(width: int, height: int, fov: float | None = None) -> Lens:
    """An ideal lens with a horizontal field of view of `fov` degrees, or else a typical webcam's."""
    side = max(width, height) if fov is None else width
    degrees = TYPICAL_FOV if fov is None else as_number("the field of view", fov, 1, 170, "degrees")
    focal = side / 2 / math.tan(math.radians(degrees) / 2)
    return Lens(width, height, focal, focal, width / 2, height / 2)


def horizontal_fov(lens: Lens) -> float:
    """In degrees."""
    return math.degrees(2 * math.atan(lens.width / 2 / lens.fx))


def resized(lens: Lens, width: int, height: int) -> Lens:
    """`lens` at another resolution. A picture of another shape is taken to be cut from the middle, as webcams do."""
    scale = max(width / lens.width, height / lens.height)
    cx, cy = width / 2 + (lens.cx - lens.width / 2) * scale, height / 2 + (lens.cy - lens.height / 2) * scale
    return replace(lens, width=width, height=height, fx=lens.fx * scale, fy=lens.fy * scale, cx=cx, cy=cy)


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


def is_invertible(lens: Lens) -> bool:
    """Whether every pixel of the picture has just one direction: a fitted distortion can fold over."""
    x, y = (0 if lens.cx > lens.width / 2 else lens.width), (0 if lens.cy > lens.height / 2 else lens.height)
    for share in range(1, 21):
        across, down = (x - lens.cx) * share / 20, (y - lens.cy) * share / 20
        try:
            radius = math.hypot(*ray(lens, lens.cx + across, lens.cy + down))
        except ZeroDivisionError:
            return False
        sideways, outwards = magnification(lens, radius * radius)
        if not (outwards > 0.1 and abs(radius * sideways - math.hypot(across / lens.fx, down / lens.fy)) < 1e-3):
            return False
    return True


@dataclass(frozen=True)
class Calibration:
    """A measured lens, and how far in pixels (root mean square) the board's corners lay from where it puts them."""

    lens: Lens
    rms: float

    def to_dict(self) -> dict[str, float]:
        return {**asdict(self.lens), "rms": self.rms}

    @classmethod
    def from_dict(cls, fields: Mapping[str, object]) -> Calibration:
        """The reverse of `to_dict`; it refuses values that no camera has."""
        if not isinstance(fields, Mapping):
            raise InputError(f"a calibration must be a map of names to numbers, not {type(fields).__name__}")

        def number(name: str, low: float, high: float) -> float:
            return as_number(f"a calibration's {name}", fields.get(name), low, high)

        width, height = (int(number(side, MIN_FRAME_SIDE, MAX_FRAME_SIDE)) for side in ("width", "height"))
        fx, fy = (number(focal, width / 25, width * 100) for focal in ("fx", "fy"))
        cx, cy = number("cx", 0, width), number("cy", 0, height)
        lens = Lens(width, height, fx, fy, cx, cy, number("k1", -100, 100), number("k2", -100, 100))
        if not is_invertible(lens):
            raise InputError("a calibration's distortion (k1, k2) folds the picture over")
        return cls(lens, number("rms", 0, MAX_FRAME_SIDE))
