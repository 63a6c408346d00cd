"""The camera's intrinsics: assumed or calibrated, at any resolution, and between pixels and directions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from arbridge.checks import as_number
from arbridge.errors import InputError
from arbridge.limits import MAX_FRAME_SIDE, MIN_FRAME_SIDE
from arbridge.state import Lens

COEFFICIENTS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
"""The names of `Lens.distortion`."""
TYPICAL_FOV = 65.0
"""Degrees across the longer side of a webcam's picture."""
_TANGENTIAL_STEPS = 6
_RADII = np.tan(np.radians(np.linspace(0, 89, 4096)))
"""Of the rays at which radial distortion is tabulated."""
_MIN_SLOPE = 0.1
"""Focal lengths of picture for each radian of direction. Where a lens gives less, its formula is about to fold over."""


def lens_from_fov(width: int, height: int, fov: float | None = None) -> Lens:
    """An ideal lens with a horizontal field of view of `fov` degrees, or else a typical webcam's."""
    side = max(width, height) if fov is None else width
    degrees = TYPICAL_FOV if fov is None else as_number("the field of view", fov, 1, 170, "degrees")
    focal = side / 2 / math.tan(math.radians(degrees) / 2)
    return Lens(width, height, focal, focal, width / 2, height / 2)


def horizontal_fov(lens: Lens) -> float:
    """The angle between what the left and right edges show, in degrees."""
    return math.degrees(math.atan(ray(lens, lens.width, lens.cy)[0]) - math.atan(ray(lens, 0, lens.cy)[0]))


def resized(lens: Lens, width: int, height: int) -> Lens:
    """`lens` at another resolution. A picture of another shape is taken to be cut from the middle, as webcams do."""
    scale = max(width / lens.width, height / lens.height)
    cx, cy = width / 2 + (lens.cx - lens.width / 2) * scale, height / 2 + (lens.cy - lens.height / 2) * scale
    return replace(lens, width=width, height=height, fx=lens.fx * scale, fy=lens.fy * scale, cx=cx, cy=cy)


def magnification(lens: Lens, r2: Any) -> tuple[Any, Any]:
    """What distortion does to small lengths, round the middle and away from it, at a squared radius in ray units."""
    return radial_formula(lens, np.minimum(r2, _radial_table(lens)[2]) if any(lens.distortion) else r2)


def ray(lens: Lens, x: Any, y: Any) -> tuple[Any, Any]:
    """Metres right and up, per metre of depth, of what the pixel shows. Takes floats or arrays."""
    seen_right, seen_up = (x - lens.cx) / lens.fx, (lens.cy - y) / lens.fy
    if not any(lens.distortion):
        return seen_right, seen_up
    radii, scales, _ = _radial_table(lens)
    right = up = 0.0
    for _ in range(_TANGENTIAL_STEPS if lens.p1 or lens.p2 else 1):  # Fixed-point iteration on the small terms.
        shift_right, shift_up = _tangential(lens, right, up)
        right, up = seen_right - shift_right, seen_up - shift_up
        scale = np.interp((right * right + up * up) ** 0.5, radii, scales)
        right, up = right / scale, up / scale
    return right, up


def project(lens: Lens, right: Any, up: Any) -> tuple[Any, Any]:
    """The pixel that shows a direction: the reverse of `ray`. Takes floats or arrays.

    Outside the picture, where the formula would fold over and bring far directions back in, its scale is held.
    """
    if any(lens.distortion):
        scale, _ = magnification(lens, right * right + up * up)
        shift_right, shift_up = _tangential(lens, right, up)
        right, up = right * scale + shift_right, up * scale + shift_up
    return lens.cx + lens.fx * right, lens.cy - lens.fy * up


def corner_radius(lens: Lens) -> float:
    """From the lens's axis to the picture's farthest corner, in focal lengths."""
    return math.hypot(max(lens.cx, lens.width - lens.cx) / lens.fx, max(lens.cy, lens.height - lens.cy) / lens.fy)


def is_invertible(lens: Lens) -> bool:
    """Whether every pixel of the picture has just one direction: a fitted formula can fold over."""
    return bool(_radial_table(lens)[0][-1] >= corner_radius(lens))


def radial_formula(lens: Lens, r2: Any) -> tuple[Any, Any]:
    """As `magnification`, but not held where it folds over."""
    above = 1 + r2 * (lens.k1 + r2 * (lens.k2 + r2 * lens.k3))
    below = 1 + r2 * (lens.k4 + r2 * (lens.k5 + r2 * lens.k6))
    above_slope = lens.k1 + r2 * (2 * lens.k2 + r2 * 3 * lens.k3)
    below_slope = lens.k4 + r2 * (2 * lens.k5 + r2 * 3 * lens.k6)
    scale = above / below
    return scale, scale + 2 * r2 * (above_slope - scale * below_slope) / below


def _tangential(lens: Lens, right: Any, up: Any) -> tuple[Any, Any]:
    """OpenCV's terms, whose y points down."""
    r2, cross = right * right + up * up, 2 * right * up
    return lens.p2 * (r2 + 2 * right * right) - lens.p1 * cross, lens.p2 * cross - lens.p1 * (r2 + 2 * up * up)


@lru_cache(16)
def _radial_table(lens: Lens) -> tuple[np.ndarray, np.ndarray, float]:
    """Distorted radii up to the fold, the scale at each, and the squared radius of the last one's ray."""
    with np.errstate(all="ignore"):
        scales, slopes = radial_formula(lens, _RADII**2)
        radii = _RADII * scales
        rising = (slopes * (1 + _RADII**2) > _MIN_SLOPE) & (np.diff(radii, prepend=-1) > 0)
    count = len(rising) if rising.all() else int(rising.argmin())
    return radii[:count], scales[:count], float(_RADII[count - 1] ** 2)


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
        distortion = {name: number(name, -1e4, 1e4) for name in COEFFICIENTS if name in fields}
        lens = Lens(width, height, fx, fy, cx, cy, **distortion)
        if not is_invertible(lens):
            raise InputError("a calibration's distortion (k1 and so on) folds the picture over")
        return cls(lens, number("rms", 0, MAX_FRAME_SIDE))
