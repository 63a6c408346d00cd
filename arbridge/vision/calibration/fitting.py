"""A lens from views of a chessboard's corners (Zhang, 2000)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.lens import Calibration, is_invertible
from arbridge.state import Lens

MIN_VIEWS = 3
_MAX_VIEWS = 50
"""More add time, but no accuracy."""
_MAX_DOUBT = 0.03
"""The focal length's standard error, as a share of it."""
_MIN_TILT_SPREAD = np.radians(10)
_MIN_PERSPECTIVE = 1.03
"""The depth of a board's far corner over its near one's. Only perspective tells a long lens from a near board."""
_MAX_RMS = 0.003
"""As a share of the picture's longer side."""
_RADIAL_ONLY = cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3
_TILT_MORE = "the views do not fix the focal length: hold the board near, and tilt it by some 30° in several directions"


class _Solution(NamedTuple):
    calibration: Calibration
    errors: np.ndarray
    """Of each view, in pixels."""
    is_determined: bool


def distance_between(a: np.ndarray, b: np.ndarray) -> float:
    """How far the corners moved, on average, from one view to another. Either may list them backwards."""
    return float(min(np.linalg.norm(a - each, axis=1).mean() for each in (b, b[::-1])))


def calibrate(
    views: Mapping[str, np.ndarray], board: tuple[int, int], size: tuple[int, int], skip: Callable[[str, str], None]
) -> tuple[Calibration, list[str]]:
    """The calibration, and the names of the views that it rests on.

    Parameters
    ----------
    views
        The board's inner corners, row by row, in pixels of pictures of `size`.
    skip
        Is told the name of each view that is left out, and why.
    """
    usable: dict[str, np.ndarray] = {}
    for name, corners in views.items():
        twin = next((other for other in usable if distance_between(usable[other], corners) < 0.002 * max(size)), None)
        if twin is None:
            usable[name] = corners
        else:
            skip(name, f"it shows the same view as {twin}")
    names = [list(usable)[k] for k in np.linspace(0, len(usable) - 1, min(len(usable), _MAX_VIEWS)).astype(int)]
    while True:
        if len(names) < MIN_VIEWS:
            raise InputError(f"calibration needs at least {MIN_VIEWS} different views of the board, not {len(names)}")
        calibration, errors, is_determined = _solve([usable[name] for name in names], board, size)
        worst = int(errors.argmax())
        if errors[worst] <= max(3 * np.median(errors), 0.001 * max(size)):
            break
        skip(names.pop(worst), f"its corners are {errors[worst]:.1f} px off (a bent board, blur or another camera)")
    if calibration.rms > _MAX_RMS * max(size):
        raise InputError(
            f"no lens fits these views ({calibration.rms:.1f} px off): is the board flat, and the camera one?"
        )
    if not is_determined:
        raise InputError(_TILT_MORE)
    if not is_invertible(calibration.lens):
        raise InputError("the views do not fix the distortion: show the board in the picture's corners too")
    return calibration, names


def _solve(views: Sequence[np.ndarray], board: tuple[int, int], size: tuple[int, int]) -> _Solution:
    grid = np.zeros((board[0] * board[1], 3), np.float32)
    grid[:, :2] = np.indices(board).T.reshape(-1, 2)
    points = [(corners - 0.5).astype(np.float32) for corners in views]  # OpenCV's first pixel is centred on (0, 0)
    matrix: np.ndarray = np.eye(3)
    distortion: np.ndarray = np.zeros(5)
    flags = _RADIAL_ONLY
    for _ in range(2):
        try:
            rms, matrix, distortion, turns, places, deviations, _, errors = cv2.calibrateCameraExtended(
                [grid] * len(views), points, size, matrix, distortion, flags=flags
            )
        except cv2.error:
            raise InputError(_TILT_MORE) from None
        (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
        k1, k2 = distortion.ravel()[:2].tolist()
        if not (0 < cx < size[0] and 0 < cy < size[1] and min(fx, fy) > size[0] / 25):
            raise InputError(_TILT_MORE)
        lens = Lens(*size, fx, fy, cx + 0.5, cy + 0.5, k1, k2)
        if is_invertible(lens):
            break
        # Where no view reached, the polynomial has folded the picture over. With this k2 it cannot.
        distortion, flags = np.array([k1, k1 * k1, 0, 0, 0]), flags | cv2.CALIB_FIX_K2 | cv2.CALIB_USE_INTRINSIC_GUESS
    axes = np.array([cv2.Rodrigues(turn)[0] for turn in turns])
    depths = axes[:, 2] @ grid.T + np.array(places)[:, 2]
    slanted = np.count_nonzero(depths.max(axis=1) > _MIN_PERSPECTIVE * depths.min(axis=1)) >= 2
    varied = slanted and abs(axes[:, :, 2] @ axes[:, :, 2].T).min() < np.cos(_MIN_TILT_SPREAD)
    return _Solution(Calibration(lens, rms), errors.ravel(), bool(varied and deviations.flat[0] < _MAX_DOUBT * fx))
