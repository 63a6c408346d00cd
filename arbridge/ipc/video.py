"""The server's side of video: a picture goes into the ring or, failing that, into a JPEG."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable

import numpy as np

from arbridge.ipc.protocol import Message
from arbridge.ipc.ring import RingWriter, ring_folders
from arbridge.limits import MAX_STATE_BYTES

ToRgba = Callable[[np.ndarray, np.ndarray], object]
"""Writes a BGR picture into the RGBA array that it is given."""
ToJpeg = Callable[[np.ndarray], bytes]

_log = logging.getLogger(__name__)


def numpy_to_rgba(picture: np.ndarray, rgba: np.ndarray) -> None:
    """Needs no OpenCV, but is many times slower than ``cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA, rgba)``."""
    rgba[..., 0], rgba[..., 1], rgba[..., 2], rgba[..., 3] = picture[..., 2], picture[..., 1], picture[..., 0], 255


class VideoWriter:
    """Makes the `video` entry of a state. The ring exists from the first picture that someone wants."""

    def __init__(self, to_rgba: ToRgba, to_jpeg: ToJpeg | None) -> None:
        self._to_rgba, self._to_jpeg = to_rgba, to_jpeg
        self._ring: RingWriter | None = None
        self._size: tuple[int, int] | None = None

    def ring(self, picture: np.ndarray, sequence: int) -> Message | None:
        """None if no ring could be made."""
        height, width = picture.shape[:2]
        if self._size != (width, height):
            self.close()
            self._size, self._ring = (width, height), _new_ring(width, height)
        if self._ring is None:
            return None
        slot = self._ring.write(sequence, lambda rgba: self._to_rgba(picture, rgba))
        return {"width": width, "height": height, "ring": str(self._ring.path), "slot": slot}

    def jpeg(self, picture: np.ndarray) -> Message | None:
        """None if there is no encoder, or the JPEG would leave no room for the rest of the state."""
        if self._to_jpeg is None or len(jpeg := self._to_jpeg(picture)) > MAX_STATE_BYTES * 3 // 4:
            return None
        return {"width": picture.shape[1], "height": picture.shape[0], "jpeg": jpeg}

    def close(self) -> None:
        if self._ring:
            self._ring.close()
        self._ring = self._size = None


def _new_ring(width: int, height: int) -> RingWriter | None:
    for folder in ring_folders():
        with contextlib.suppress(OSError):
            return RingWriter(folder, width, height)
    _log.warning("There is no room for shared memory, so video goes out as JPEG.")
    return None
