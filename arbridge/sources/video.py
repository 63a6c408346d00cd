"""Whatever FFmpeg decodes, upright, with square pixels and on its own timestamps."""

import re
import time
from collections.abc import Iterator

import cv2

from arbridge.checks import check_frame_size
from arbridge.errors import InputError
from arbridge.sources.capture import open_capture, pixel_format
from arbridge.sources.frame import DEFAULT_RATE, Frame
from arbridge.sources.source import Source

_BELIEVABLE_RATES = (0.1, 500.0)
"""Containers of variable rate often give their clock, 1000 or 90000, as the rate, and a frame count to match."""
_DAMAGED_PACKETS = 64
"""OpenCV reports a packet that fails to decode just as it does the end, so this many in a row are the end."""
_TIMED_OUT = 1.0
"""A failure that took this many seconds is a silent network, not a damaged packet."""
_TEXT_CODECS = ("ansi", "bint", "xbin", "idf")
"""FFmpeg will draw a text file as a film of a terminal."""


class Video(Source):
    """A video file."""

    _PARAMETERS: tuple[int, ...] = ()
    _UNREADABLE = "{} is damaged, cut short or not a video"

    def __init__(self, target: str, name: str, *, cut_short: bool = False) -> None:
        if re.search("[\ud800-\udfff]", target):  # bytes that Python could not decode crash OpenCV
            raise InputError(f"cannot open {name}: its full name is not valid UTF-8")
        self.name, self._target, self._cut_short = name, target, cut_short
        capture = self._open()
        self._unread: cv2.VideoCapture | None = capture
        self._stretch = _stretch(capture)
        self.size = self._shown(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_frame_size(name, *self.size)
        rate, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        believable = _BELIEVABLE_RATES[0] <= rate <= _BELIEVABLE_RATES[1]
        self.rate = rate if believable else DEFAULT_RATE
        self.length = int(count) if believable and count > 0 else None
        self._finite, self._codec = count > 0, pixel_format(capture)

    def close(self) -> None:
        if self._unread is not None:
            self._take().release()

    def _open(self) -> cv2.VideoCapture:
        capture = open_capture(self._target, cv2.CAP_FFMPEG, self._PARAMETERS)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        width, height = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if not capture.isOpened() or width <= 0 or pixel_format(capture) in _TEXT_CODECS:
            raise InputError(self._UNREADABLE.format(self.name))
        check_frame_size(self.name, width, height)
        return capture

    def _shown(self, width: float, height: float) -> tuple[int, int]:
        return round(width * self._stretch[0]), round(height * self._stretch[1])

    def _take(self) -> cv2.VideoCapture:
        """A capture at the first frame, now the caller's to release. Seeking is inexact, so it is never used."""
        capture, self._unread = self._unread, None
        return self._open() if capture is None else capture

    def _frames(self, start: int) -> Iterator[Frame]:
        capture = self._take()
        index, moment = 0, 0.0
        try:
            while _grab(capture):
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if index == 0:
                    origin = stamp
                else:  # raw streams have no timestamps, and joined files repeat theirs
                    moment = stamp - origin if stamp - origin > moment + 1e-6 else moment + 1 / self.rate
                if index >= start:
                    decoded, pixels = capture.retrieve()
                    if not decoded:
                        raise InputError(f"frame {index} of {self.name} cannot be decoded")
                    if (shown := self._shown(*pixels.shape[1::-1])) != pixels.shape[1::-1]:
                        pixels = cv2.resize(pixels, shown, interpolation=cv2.INTER_LINEAR)
                    yield Frame(pixels, time.perf_counter(), moment, index)
                index += 1
        finally:
            capture.release()
        if index == 0:
            raise InputError(self._UNREADABLE.format(self.name))
        if self._cut_short:
            self._warn_once(f"{self.name} was cut short after {index} frames")


def _stretch(capture: cv2.VideoCapture) -> tuple[float, float]:
    """What makes anamorphic pixels square, across and down the upright picture. As in players, rows are stretched."""
    wide, high = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    aspect = wide / high if wide > 0 and high > 0 else 1.0
    return (1.0, aspect) if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90 else (aspect, 1.0)


def _grab(capture: cv2.VideoCapture) -> bool:
    for _ in range(_DAMAGED_PACKETS):
        began = time.perf_counter()
        if capture.grab():
            return True
        if time.perf_counter() - began > _TIMED_OUT:
            break
    return False
