"""How each of OpenCV's camera back ends wants to be asked for a mode."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2

from arbridge.checks import check_frame_size
from arbridge.errors import InputError
from arbridge.sources.capture import pixel_format

QUICKEST_SIZE, QUICKEST_RATE = (1280, 720), 60.0
"""Asked for by default, as Motion JPEG: uncompressed, USB 2 carries only 10 such frames a second."""
PLAYABLE_RATE = 24.0
UNCOMPRESSED_SIZE = (640, 480)
"""Asked for instead if the rate would otherwise not be playable."""


@dataclass(frozen=True, slots=True)
class CameraMode:
    """What to ask a camera for; it gives the nearest that it has. None leaves the choice to arbridge."""

    size: tuple[int, int] | None = None
    rate: float | None = None
    """Frames a second."""
    exposure: float | None = None
    """Milliseconds. None leaves the camera's own setting alone."""

    def __post_init__(self) -> None:
        if self.size is not None:
            check_frame_size("the size asked of the camera", *self.size)
        if self.rate is not None and not 1 <= self.rate <= 1000:
            raise InputError(f"a camera's rate must be 1 to 1000 frames a second, not {self.rate:g}")
        if self.exposure is not None and not 0.1 <= self.exposure <= 1000:
            raise InputError(f"a camera's exposure must be 0.1 to 1000 ms, not {self.exposure:g}")


@dataclass(frozen=True, slots=True)
class Exposure:
    """The meaning of a back end's two exposure properties."""

    manual: float
    automatic: float
    from_ms: Callable[[float], float]
    to_ms: Callable[[float], float]
    tells_mode: bool
    """Whether reading `CAP_PROP_AUTO_EXPOSURE` gives the truth. Where not, automatic is what is put back."""
    tells_time: bool = True
    """Whether reading `CAP_PROP_EXPOSURE` gives the present time, rather than the camera's default."""


@dataclass(frozen=True, slots=True)
class Backend:
    name: str
    api: int
    steps: tuple[str, ...]
    """What can be set, in the order in which it must be."""
    exposure: Exposure | None
    advice: str
    """What to try when a camera will not open."""
    tells_rate: bool = True
    """Whether reading `CAP_PROP_FPS` gives the camera's rate, rather than the one that was asked for."""
    grab_waits: bool = True
    """Whether it is `grab` that waits for a frame, rather than `retrieve`."""

    def ask(self, capture: cv2.VideoCapture, size: tuple[int, int], rate: float) -> None:
        """Set only what differs: each change restarts the camera, which on Windows can take seconds."""
        width, height = size
        wanted = {
            # OpenCV holds one buffer while it decodes, so with a single one the camera would skip every other frame.
            "buffers": {cv2.CAP_PROP_BUFFERSIZE: 2.0},
            "size": {cv2.CAP_PROP_FRAME_WIDTH: float(width), cv2.CAP_PROP_FRAME_HEIGHT: float(height)},
            "rate": {cv2.CAP_PROP_FPS: rate},
        }
        for step in self.steps:
            if step == "format":
                if pixel_format(capture) != "MJPG":
                    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            elif any(abs(capture.get(key) - value) > 0.5 for key, value in wanted[step].items()):
                for key, value in wanted[step].items():
                    capture.set(key, value)


_TENTHS_OF_MS = Exposure(1, 3, lambda ms: round(ms * 10), lambda value: value / 10, tells_mode=True)
_LOG2_SECONDS = Exposure(0, 1, lambda ms: round(math.log2(ms / 1000)), lambda value: 1000 * 2**value, tells_mode=False)
_WINDOWS_ADVICE = "close other programs that use it, and allow desktop apps in Settings > Privacy & security > Camera"

V4L2 = Backend(
    "V4L2",
    cv2.CAP_V4L2,
    ("format", "size", "rate", "buffers"),
    _TENTHS_OF_MS,
    "close other programs that use it, and check that you are in the 'video' group",
)
MEDIA_FOUNDATION = Backend(
    "Media Foundation",
    cv2.CAP_MSMF,
    ("size", "rate"),  # it picks the format that fits these best, and refuses to be told one
    replace(_LOG2_SECONDS, tells_time=False),
    _WINDOWS_ADVICE,
)
DIRECTSHOW = Backend(
    "DirectShow",
    cv2.CAP_DSHOW,
    ("size", "rate", "format"),
    _LOG2_SECONDS,
    _WINDOWS_ADVICE,
    tells_rate=False,
    grab_waits=False,
)
AVFOUNDATION = Backend(
    "AVFoundation",
    cv2.CAP_AVFOUNDATION,
    ("size", "rate"),
    None,
    "allow this terminal or game in System Settings > Privacy & Security > Camera, then start it again",
)

BY_PLATFORM = {"win32": (MEDIA_FOUNDATION, DIRECTSHOW), "darwin": (AVFOUNDATION,), "linux": (V4L2,)}
"""Best first."""
