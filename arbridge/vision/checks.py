"""Turn what callers pass into what the methods expect, or say why not."""

from collections.abc import Sequence

import cv2
import numpy as np

from arbridge.checks import check_frame_size
from arbridge.errors import InputError
from arbridge.limits import MIN_OBJECT_SIDE
from arbridge.state import Box

_TO_BGR = {1: cv2.COLOR_GRAY2BGR, 4: cv2.COLOR_BGRA2BGR}


def as_frame(frame: np.ndarray) -> np.ndarray:
    """A grey, BGR or BGRA uint8 picture as contiguous BGR, copied only if need be."""
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise InputError(f"a frame must be uint8 (0 to 255), not {frame.dtype}")
    channels = frame.shape[2] if frame.ndim == 3 else 1
    if frame.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise InputError(f"a frame must be grey, BGR or BGRA (height × width × 1, 3 or 4), not of shape {frame.shape}")
    check_frame_size("the frame", frame.shape[1], frame.shape[0])
    frame = np.ascontiguousarray(frame)
    return frame if channels == 3 else cv2.cvtColor(frame, _TO_BGR[channels])


def as_numbers(what: str, value: Sequence[float], parts: str) -> tuple[float, ...]:
    """`value` as one finite number for each of the comma-separated `parts`."""
    try:
        numbers = np.array(value, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (parts.count(",") + 1,) or not np.isfinite(numbers).all():
        raise InputError(f"{what} must be the finite numbers ({parts}), not {value!r}")
    return tuple(numbers.tolist())


def as_box(box: Sequence[float], frame: np.ndarray) -> Box:
    """The part of `box` that lies in the frame."""
    x, y, w, h = as_numbers("box", box, "x, y, w, h")
    height, width = frame.shape[:2]
    given = f"box {x:g},{y:g},{w:g},{h:g}"
    if min(w, h) < MIN_OBJECT_SIDE:
        raise InputError(f"{given} is too small: its width and height must be at least {MIN_OBJECT_SIDE} px")
    left, top, right, bottom = max(x, 0.0), max(y, 0.0), min(x + w, width), min(y + h, height)
    if min(right - left, bottom - top) < MIN_OBJECT_SIDE - 1e-6:
        raise InputError(f"{given} is outside the {width}×{height} frame")
    return left, top, right - left, bottom - top


def as_point(point: Sequence[float], frame: np.ndarray) -> tuple[float, float]:
    x, y = as_numbers("point", point, "x, y")
    height, width = frame.shape[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"point {x:g},{y:g} is outside the {width}×{height} frame")
    return x, y


def as_mask(mask: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """A frame-sized array that is above zero on the object, as 0 and 255."""
    if np.shape(mask) != frame.shape[:2]:
        raise InputError(f"mask must have the frame's shape {frame.shape[:2]}, not {np.shape(mask)}")
    solid = np.ascontiguousarray(np.asarray(mask) > 0).view(np.uint8) * np.uint8(255)
    if min(cv2.boundingRect(solid)[2:]) < MIN_OBJECT_SIDE:
        raise InputError(f"mask must mark an object at least {MIN_OBJECT_SIDE} px wide and high")
    return solid
