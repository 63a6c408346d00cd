"""Any radial distortion as OpenCV's rational model, the one that `Lens` has, valid out to the picture's corners."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arbridge.errors import InputError
from arbridge.lens import corner_radius, is_invertible, radial_formula
from arbridge.state import Lens

_MAX_ANGLE = 85
"""Degrees from the axis. Towards 90 a pinhole's picture, and so an engine's, grows without end."""
_ANGLES = np.radians(np.linspace(0.1, _MAX_ANGLE, 850))
_MIN_SLOPE = 0.85
"""Of a profile, as a share of its mean slope so far. A fisheye's stays near 1; less is the start of a fold."""
_MIN_TRUSTED = 0.6
"""The share of the way to the corners for which a formula must hold."""
_EXACT, _SAME, _MAX_ERROR = 0.05, 0.1, 1.0
"""Pixels in a picture 1000 wide."""
_REWEIGHTINGS = 8


def from_fisheye(lens: Lens, coefficients: Sequence[float]) -> Lens:
    """The pinhole `lens`, with the distortion of OpenCV's fisheye model (Kannala and Brandt, 2006)."""
    return _fitted(lens, _ANGLES * np.polyval([*coefficients[::-1], 1], _ANGLES**2))


def unfolded(lens: Lens) -> Lens:
    """`lens`, mended if its formula folds over near the corners, as one does that was fitted to no points there."""
    return lens if is_invertible(lens) else _fitted(lens, _profile(lens))


def extrapolated(lens: Lens, covered: float) -> Lens:
    """A wide `lens` that was measured out to `covered` focal lengths from its axis, made to hold beyond that.

    The rational model strays by degrees there, and the fisheye model with two terms does not. So that one is used,
    if it says the same where the lens was measured.
    """
    radii = _profile(lens)
    measured = np.logical_and.accumulate(radii <= covered)
    angles, radii = _ANGLES[measured], radii[measured]
    powers = angles[:, None] ** (3, 5)
    terms = np.linalg.lstsq(powers, radii - angles, rcond=None)[0]
    if _in_pixels(lens, (angles + powers @ terms - radii).std()) > _SAME:
        return unfolded(lens)
    return from_fisheye(lens, terms.tolist())


def _profile(lens: Lens) -> np.ndarray:
    """The radius at which the formula shows each of `_ANGLES`, past a fold too."""
    rays = np.tan(_ANGLES)
    return rays * radial_formula(lens, rays**2)[0]


def _in_pixels(lens: Lens, radius: float) -> float:
    return radius * lens.fx * 1000 / lens.width


def _fitted(lens: Lens, radii: np.ndarray) -> Lens:
    """`lens` with the fewest radial terms that show each of `_ANGLES` at its radius, in focal lengths."""
    corner = corner_radius(lens)
    radii = _continued(radii, corner)
    if radii[-1] < corner:
        raise InputError(f"the lens sees more than {2 * _MAX_ANGLE}° from corner to corner: choose a narrower mode")
    count = int((radii >= corner).argmax()) + 2
    rays, radii = np.tan(_ANGLES[:count]), radii[:count]
    best, least = None, _MAX_ERROR
    for degree in (1, 2, 3):
        (k1, k2, k3), (k4, k5, k6) = _rational_fit(rays, radii, degree)
        candidate = replace(lens, k1=k1, k2=k2, k3=k3, k4=k4, k5=k5, k6=k6)
        error = _in_pixels(lens, abs(_profile(candidate)[:count] - radii).max())
        if is_invertible(candidate) and error < least and least > _EXACT:
            best, least = candidate, error
    if best is None:
        raise _folds()
    return best


def _continued(radii: np.ndarray, corner: float) -> np.ndarray:
    """If the profile folds before `corner`, it goes straight on from where it began to, as a fisheye's would."""
    slopes = np.gradient(radii, _ANGLES)
    inside = np.logical_and.accumulate(radii < corner)
    if (slopes[inside] > _MIN_SLOPE / 2).all():
        return radii
    last = int((slopes < _MIN_SLOPE * radii / _ANGLES).argmax())
    if radii[last] < _MIN_TRUSTED * corner:
        raise _folds()
    return np.where(_ANGLES[last] > _ANGLES, radii, radii[last] + slopes[last] * (_ANGLES - _ANGLES[last]))


def _rational_fit(rays: np.ndarray, radii: np.ndarray, degree: int) -> list[list[float]]:
    """Three terms above and three below, by reweighted linear least squares (Sanathanan and Koerner, 1963)."""
    powers = rays[:, None] ** (2 * np.arange(1, degree + 1))
    system = np.hstack([rays[:, None] * powers, -radii[:, None] * powers])
    below = np.ones_like(rays)
    for _ in range(_REWEIGHTINGS):
        terms = np.linalg.lstsq(system / below[:, None], (radii - rays) / below, rcond=None)[0].reshape(2, degree)
        below = np.maximum(abs(1 + powers @ terms[1]), 1e-6)
    return np.pad(terms, ((0, 0), (0, 3 - degree))).tolist()


def _folds() -> InputError:
    return InputError("the distortion folds the picture over: calibrate with the board in the picture's corners too")
