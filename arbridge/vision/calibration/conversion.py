"""Another program's calibration, in OpenCV's conventions, as one of ours."""

from __future__ import annotations

from dataclasses import astuple

import numpy as np

from arbridge.checks import as_number
from arbridge.errors import InputError
from arbridge.lens import COEFFICIENTS, Calibration
from arbridge.state import Lens
from arbridge.vision.calibration.fitting import tolerated_error
from arbridge.vision.calibration.rational import from_fisheye, unfolded

_MAX_SKEW = 1.0
"""Pixels by which it may shift the picture's top row."""


def converted(
    matrix: np.ndarray, distortion: np.ndarray, size: tuple[int, int], rms: float, *, fisheye: bool
) -> Calibration:
    """From a 3 × 3 camera matrix and the coefficients of OpenCV's standard model, or of its fisheye model."""
    if not rms <= tolerated_error(size):
        raise InputError(f"by its own account it is {rms:.1f} px off, which is too poor to use: calibrate again")
    (fx, skew, cx), (_, fy, cy), _ = matrix.tolist()
    # OpenCV's first pixel is centred on (0, 0).
    fields = {"width": size[0], "height": size[1], "fx": fx, "fy": fy, "cx": cx + 0.5, "cy": cy + 0.5, "rms": rms}
    pinhole = Calibration.from_dict(fields).lens
    terms = [as_number("a distortion coefficient", term, -1e4, 1e4) for term in distortion.tolist()]
    if abs(skew) * cy / fy > _MAX_SKEW or any(terms[len(COEFFICIENTS) :]):
        raise InputError("it has skew, thin-prism or tilt terms, which arbridge lacks: calibrate without them")
    if not fisheye:
        return Calibration(unfolded(Lens(*astuple(pinhole)[:6], *terms[: len(COEFFICIENTS)])), rms)
    if any(terms[4:]):
        raise InputError(f"a fisheye model has 4 distortion coefficients, not {len(terms)}")
    return Calibration(from_fisheye(pinhole, terms[:4]), rms)
