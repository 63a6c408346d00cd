"""A webcam: asked for its quickest mode, found again when unplugged, and left as it was."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.checks import check_frame_size
from arbridge.errors import InputError
from arbridge.sources.backends import (
    AVFOUNDATION,
    PLAYABLE_RATE,
    QUICKEST_RATE,
    QUICKEST_SIZE,
    UNCOMPRESSED_SIZE,
    V4L2,
    Backend,
    CameraMode,
    Exposure,
)
from arbridge.sources.capture import open_capture, pixel_format
from arbridge.sources.devices import Device, choose, describe, find_again, list_cameras
from arbridge.sources.feed import Feed
from arbridge.sources.frame import DEFAULT_RATE, Frame
from arbridge.sources.live import LiveFeed
from arbridge.sources.source import Source
from arbridge.system import macos

_log = logging.getLogger(__name__)

SLOW = 0.75
"""A camera that delivers less than this share of its nominal rate is being held back by something."""
_TRIES = 5
"""Cameras fail a read now and then, above all as they start."""
_QUEUED = 4
"""Frames that may have waited in the driver since the camera was opened, before its exposure had settled."""
_OLDEST_STAMP = 0.5
_TIMED_FRAMES = (15, 75)
_PROPERTIES = ("FRAME_WIDTH", "FRAME_HEIGHT", "FPS", "FOURCC", "BUFFERSIZE", "AUTO_EXPOSURE", "EXPOSURE", "GAIN")
_RATE_SAMPLE = 7
"""Frames that are timed on opening, where the back end does not tell the rate."""


@dataclass(frozen=True, slots=True)
class _CameraConnection:
    capture: cv2.VideoCapture
    backend: Backend
    rate: float
    undo: ExitStack
    """Closing it puts the settings back and releases the camera."""


class Camera(Source):
    """A camera by number or name. Make it on the main thread: only there can macOS ask the user's permission."""

    mirror = True

    def __init__(self, wanted: int | str = 0, mode: CameraMode | None = None) -> None:
        self._mode = mode or CameraMode()
        self._listed = list_cameras()
        self._device = choose(str(wanted), self._listed)
        self.name = self._device.name
        self.format = ""
        """What the camera sends, such as MJPG or YUYV, if the back end tells."""
        self.exposure: float | None = None
        """Milliseconds, if it was asked to hold an exposure and does."""
        self._restore: list[tuple[int, float]] | None = None
        self._feed: Feed | None = None
        began = time.perf_counter()
        connection, first = self._connect(self._device)
        self.opening_time = time.perf_counter() - began
        """Seconds until the first picture."""
        self.properties = {name: connection.capture.get(getattr(cv2, f"CAP_PROP_{name}")) for name in _PROPERTIES}
        """What the back end answers, true or not, for a bug report."""
        self._unread: _CameraConnection | None = connection
        self.backend = connection.backend
        self.size = first.shape[1], first.shape[0]
        self.format = pixel_format(connection.capture)
        self.rate = connection.rate if 1 <= connection.rate <= 1000 else DEFAULT_RATE
        if self._mode.exposure is not None and self.exposure is None:
            _log.warning("%s does not let its exposure be set through %s", self.name, self.backend.name)

    @property
    def summary(self) -> str:
        """The mode that the camera really gave."""
        exposure = f"exposure {self.exposure:.3g} ms" if self.exposure else ""
        return ", ".join(filter(None, [super().summary, self.format, exposure, self.backend.name]))

    def feed(self, *, loop: bool = False) -> Feed:
        self._feed = LiveFeed(self.name, self.frames, self.rate, noisy=True)
        return self._feed

    def close(self) -> None:
        if self._feed is not None:
            self._feed.close()
        connection, self._unread = self._unread, None
        if connection is not None:
            connection.undo.close()

    def _connect(self, device: Device) -> tuple[_CameraConnection, np.ndarray]:
        for backend, index in device.routes:
            if backend is AVFOUNDATION:
                macos.ask_for_camera(lambda: _log.warning("Waiting for permission to use the camera."))
            with ExitStack() as undo:
                capture = open_capture(index, backend.api)
                undo.callback(capture.release)
                if not capture.isOpened():
                    continue
                rate = _configure(capture, backend, self._mode)
                if self._mode.exposure is not None and backend.exposure is not None:
                    self._hold_exposure(capture, backend.exposure, self._mode.exposure, undo)
                if first := _read(capture, backend):
                    check_frame_size(f"the picture from {self.name}", first[0].shape[1], first[0].shape[0])
                    return _CameraConnection(capture, backend, rate, undo.pop_all()), first[0]
        if device.path is None:
            raise InputError(f"there is no {device.name}; {describe(self._listed)}")
        raise InputError(f"cannot get a picture from {device.name}: {device.routes[0][0].advice}")

    def _hold_exposure(self, capture: cv2.VideoCapture, exposure: Exposure, ms: float, undo: ExitStack) -> None:
        if self._restore is None:  # after a reconnection the camera may still hold what was set here
            was = capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) if exposure.tells_mode else exposure.automatic
            self._restore = [
                (cv2.CAP_PROP_AUTO_EXPOSURE, was),
                (cv2.CAP_PROP_EXPOSURE, capture.get(cv2.CAP_PROP_EXPOSURE)),
            ]
        for setting in self._restore:  # undone in reverse: the time can be set only while the mode is still manual
            undo.callback(capture.set, *setting)
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, exposure.manual)
        if capture.set(cv2.CAP_PROP_EXPOSURE, asked := exposure.from_ms(ms)):
            self.exposure = exposure.to_ms(capture.get(cv2.CAP_PROP_EXPOSURE) if exposure.tells_time else asked)

    def _frames(self, start: int) -> Iterator[Frame]:
        connection, self._unread = self._unread, None
        connection = connection or self._connect(find_again(self._device, self._listed))[0]
        with connection.undo:
            for _ in range(_QUEUED):
                connection.capture.read()
            index, origin, captured, timed_from = 0, 0.0, 0.0, 0.0
            while picture := _read(connection.capture, connection.backend):
                captured = max(picture[1], captured + 1e-6)
                origin = origin or captured
                if index == _TIMED_FRAMES[0]:
                    timed_from = captured
                elif index == _TIMED_FRAMES[1]:
                    self._report_if_slow((index - _TIMED_FRAMES[0]) / (captured - timed_from))
                if index >= start:
                    yield Frame(picture[0], captured, captured - origin, index)
                index += 1

    def _report_if_slow(self, measured: float) -> None:
        if measured < SLOW * self.rate:
            _log.warning("%s gives %.0f fps, not %.0f: `arbridge doctor` says why", self.name, measured, self.rate)


def _configure(capture: cv2.VideoCapture, backend: Backend, mode: CameraMode) -> float:
    """Ask for a mode, or for a smaller picture if that would be too slow. Returns the rate; 0 if it is unknown."""
    wanted = mode.rate or QUICKEST_RATE

    def rate_at(size: tuple[int, int]) -> float:
        backend.ask(capture, size, wanted)
        return capture.get(cv2.CAP_PROP_FPS) if backend.tells_rate else _measure_rate(capture, backend)

    rate = rate_at(mode.size or QUICKEST_SIZE)
    # A measured rate is also low in dim light, where a smaller picture would be no faster.
    size_is_to_blame = backend.tells_rate or pixel_format(capture) != "MJPG"
    if mode.size is None and 0 < rate < min(wanted - 0.5, PLAYABLE_RATE) and size_is_to_blame:
        return rate_at(UNCOMPRESSED_SIZE)
    return rate


def _measure_rate(capture: cv2.VideoCapture, backend: Backend) -> float:
    """From the median gap, since a camera's first frames come unevenly."""
    moments: list[float] = []
    while len(moments) < _RATE_SAMPLE:
        if (picture := _read(capture, backend)) is None:
            return 0.0
        moments.append(picture[1])
    return 1 / max(float(np.median(np.diff(moments))), 1e-6)


def _read(capture: cv2.VideoCapture, backend: Backend) -> tuple[np.ndarray, float] | None:
    """The next picture and when it was captured, which is before it is decoded where the back end allows."""
    for _ in range(_TRIES):
        if not capture.grab():
            time.sleep(0.02)
            continue
        captured = time.perf_counter()
        if backend is V4L2:  # the driver's own stamp is on the same clock, and counts the time on the cable too
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            captured = stamp if 0 <= captured - stamp < _OLDEST_STAMP else captured
        decoded, pixels = capture.retrieve()
        if not backend.grab_waits:
            captured = time.perf_counter()
        if decoded and pixels is not None:
            return (cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels), captured
    return None
