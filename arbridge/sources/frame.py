"""One picture and when it was taken."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from arbridge.errors import InputError

DEFAULT_RATE = 30.0
"""Frames a second, for whatever does not say."""
_SAME_SHAPE = 0.01


@dataclass(frozen=True, slots=True)
class Frame:
    pixels: np.ndarray
    """Contiguous BGR uint8, upright and never mirrored. The source does not write to it again."""
    captured: float
    """`time.perf_counter()` at capture, or when a file's frame was handed over."""
    time: float
    """Seconds on the source's own timeline. It always rises, across a loop too: this is the clock for filters."""
    index: int
    """The place in the source, from 0. It skips where a feed dropped frames, and is 0 again when a file loops."""
    commands: tuple[Any, ...] = ()
    """From a recording: what to apply before this frame is processed."""
    state: Any = None
    """From a recording: the state that the run sent, as plain data."""


def fitted(what: str, pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`pixels` scaled to the size of a source's first frame. Stretching would falsify poses, so it is refused."""
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    if abs(width * size[1] / (height * size[0]) - 1) > _SAME_SHAPE:
        raise InputError(f"{what} is {width}×{height}, which is not the shape of the first frame, {size[0]}×{size[1]}")
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if width > size[0] else cv2.INTER_LINEAR)
