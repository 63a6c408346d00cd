"""Video from a URL, whose password goes to FFmpeg and nowhere else."""

import re
from collections.abc import Iterator
from dataclasses import replace

import cv2

from arbridge.sources.feed import Feed
from arbridge.sources.frame import Frame
from arbridge.sources.live import LiveFeed
from arbridge.sources.video import Video

SCHEME = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:[^/?#]*@)?(?P<host>(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?)(?P<rest>[/?#][^@]*)?")
_TIMEOUT_MS = 8000


def without_secrets(url: str) -> str:
    """Only the scheme, host and port: cameras take passwords before the host, in the path and in the query.

    An unescaped password can make it unclear which part is the host. Then that is left out too.
    """
    scheme = SCHEME.match(url)
    if scheme is None:
        return "…"
    address = _ADDRESS.fullmatch(url, scheme.end())
    return scheme[0] + (address["host"] + ("/…" if address["rest"] else "") if address else "…")


class Stream(Video):
    """RTSP, HTTP, or whatever else FFmpeg reaches. A URL of a whole video plays as a file does."""

    # Each decoding thread beyond the first would hold back one more frame.
    _PARAMETERS = (
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS),
        *(cv2.CAP_PROP_N_THREADS, 1),
    )
    _UNREADABLE = "cannot get video from {}: check the address, the user name and the password"

    def __init__(self, url: str) -> None:
        super().__init__(url, without_secrets(url))

    def feed(self, *, loop: bool = False) -> Feed:
        return super().feed(loop=loop) if self._finite else LiveFeed(self.name, self.frames, self.rate, noisy=False)

    def _frames(self, start: int) -> Iterator[Frame]:
        if self._finite or self._codec != "MJPG":
            yield from super()._frames(start)
            return
        origin = None  # Motion JPEG has no timestamps; FFmpeg makes up 25 a second
        for frame in super()._frames(start):
            origin = frame.captured if origin is None else origin
            yield replace(frame, time=frame.captured - origin)
