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
_MAX_JPEG_BYTES = MAX_STATE_BYTES * 3 // 4
"""Leaves room for the rest of the largest state."""


def numpy_to_rgba(picture: np.ndarray, rgba: np.ndarray) -> None:
    """Needs no OpenCV, but is many times slower than ``cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA, rgba)``."""
    rgba[..., 0], rgba[..., 1], rgba[..., 2], rgba[..., 3] = picture[..., 2], picture[..., 1], picture[..., 0], 255


class VideoWriter:
    """Makes the `video` entry of the newest state. Each form is made once, when it is first asked for."""

    def __init__(self, to_rgba: ToRgba, to_jpeg: ToJpeg | None) -> None:
        self._to_rgba, self._to_jpeg = to_rgba, to_jpeg
        self._ring: RingWriter | None = None
        self._size: tuple[int, int] | None = None
        self.show(None, 0)

    def show(self, picture: np.ndarray | None, sequence: int) -> None:
        self._picture, self._sequence = picture, sequence
        self._entries: dict[str, Message | None] = {}

    def entry(self, form: str) -> Message | None:
        """For `form` "ring" or "jpeg"; None if there is no picture or it cannot travel that way."""
        if self._picture is not None and form not in self._entries:
            height, width = self._picture.shape[:2]
            place = self._write_ring(self._picture) if form == "ring" else self._encode(self._picture)
            self._entries[form] = place and {"width": width, "height": height, **place}
        return self._entries.get(form)

    def close(self) -> None:
        if self._ring:
            self._ring.close()
        self._ring = self._size = None

    def _write_ring(self, picture: np.ndarray) -> Message | None:
        height, width = picture.shape[:2]
        if self._size != (width, height):
            self.close()
            self._size, self._ring = (width, height), _new_ring(width, height)
        if self._ring is None:
            return None
        slot = self._ring.write(self._sequence, lambda rgba: self._to_rgba(picture, rgba))
        return {"ring": str(self._ring.path), "slot": slot}

    def _encode(self, picture: np.ndarray) -> Message | None:
        if self._to_jpeg is None or len(jpeg := self._to_jpeg(picture)) > _MAX_JPEG_BYTES:
            return None
        return {"jpeg": jpeg}


def _new_ring(width: int, height: int) -> RingWriter | None:
    for folder in ring_folders():
        with contextlib.suppress(OSError):
            return RingWriter(folder, width, height)
    _log.warning("There is no room for shared memory, so video goes out as JPEG.")
    return None
