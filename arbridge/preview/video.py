"""The annotated video of `track`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from arbridge.errors import InputError
from arbridge.pipeline.mirror import mirrored_picture
from arbridge.pipeline.step import Step
from arbridge.preview.overlay import Overlay

# Those that every OpenCV wheel can encode.
_CODECS = {".mp4": "mp4v", ".m4v": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


@contextmanager
def writing_video(draft: Path, name: Path, size: tuple[int, int], rate: float) -> Iterator[Callable[[Step], None]]:
    """Encode into `draft` the video that errors call `name`."""
    if (codec := _CODECS.get(name.suffix.lower())) is None:
        raise InputError(f"cannot write {name}: a video's name must end in {', '.join(_CODECS)}")
    extra_x, extra_y = size[0] % 2, size[1] % 2  # the codecs would crop an odd side
    even = size[0] + extra_x, size[1] + extra_y
    writer = cv2.VideoWriter(str(draft), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), _tidy(rate), even)
    if not writer.isOpened():
        raise InputError(f"cannot write {name}: this OpenCV cannot encode {even[0]}×{even[1]} {codec} video")
    overlay, written = Overlay(), 0

    def write(step: Step) -> None:
        nonlocal written
        pixels = mirrored_picture(step.frame.pixels) if step.snapshot.mirrored else step.frame.pixels
        picture = cv2.copyMakeBorder(pixels, 0, extra_y, 0, extra_x, cv2.BORDER_REPLICATE)
        overlay.follow(step.snapshot.objects, step.frame.time)
        overlay.draw(picture, step.snapshot.objects)
        writer.write(picture)
        written += 1

    try:
        yield write
    finally:
        writer.release()
    if _count_frames(draft) < written:  # the writer itself reports no failure
        raise InputError(f"cannot write {name}: the video came out incomplete; is the disk full?")


def _tidy(rate: float) -> float:
    """MPEG-4 counts time in at most 65535ths of a second."""
    return round(rate, 2 if rate < 600 else 0) or 0.01


def _count_frames(path: Path) -> int:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, (cv2.CAP_PROP_FORMAT, -1))  # packets, not decoded
    try:
        return sum(1 for _ in iter(capture.grab, False))
    finally:
        capture.release()
