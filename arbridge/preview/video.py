"""The annotated video of `track`."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2

from arbridge.errors import InputError
from arbridge.files import OutputKind
from arbridge.pipeline.mirror import mirrored_picture
from arbridge.pipeline.step import Step
from arbridge.preview.overlay import Overlay

_MARK = b"written by arbridge track\0"
# The mark goes at the end of the file, in the container's own kind of padding, which players skip.
_FREE_BOX = struct.pack(">I4s", 8 + len(_MARK), b"free")
_JUNK_CHUNK = struct.pack("<4sI", b"JUNK", len(_MARK))
_VOID_ELEMENT = bytes((0xEC, 0x80 | len(_MARK)))
_FORMATS = {
    ".mp4": ("mp4v", _FREE_BOX),
    ".m4v": ("mp4v", _FREE_BOX),
    ".mov": ("mp4v", _FREE_BOX),
    ".mkv": ("mp4v", _VOID_ELEMENT),
    ".avi": ("MJPG", _JUNK_CHUNK),
}
"""For each container, a codec that every OpenCV wheel can encode, and its padding."""


def _is_marked(file: IO[bytes]) -> bool:
    file.seek(max(file.seek(0, io.SEEK_END) - len(_MARK), 0))
    return file.read() == _MARK


ANNOTATED_VIDEO = OutputKind("an annotated video that `track` wrote", _is_marked)


@contextmanager
def writing_video(draft: Path, name: Path, size: tuple[int, int], rate: float) -> Iterator[Callable[[Step], None]]:
    """Encode into `draft` the video that errors call `name`."""
    if name.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot write {name}: a video's name must end in {', '.join(_FORMATS)}")
    codec, padding = _FORMATS[name.suffix.lower()]
    extra_x, extra_y = size[0] % 2, size[1] % 2  # the codecs would crop an odd side
    even = size[0] + extra_x, size[1] + extra_y
    writer = cv2.VideoWriter(str(draft), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), _tidy(rate), even)
    if not writer.isOpened():
        raise InputError(f"cannot write {name}: this OpenCV cannot encode {even[0]}×{even[1]} {codec} video")
    overlay, written = Overlay(inviting=False), 0

    def write(step: Step) -> None:
        nonlocal written
        pixels = mirrored_picture(step.frame.pixels) if step.snapshot.mirrored else step.frame.pixels
        picture = cv2.copyMakeBorder(pixels, 0, extra_y, 0, extra_x, cv2.BORDER_REPLICATE)
        overlay.follow(step.snapshot.objects, step.frame.time)
        overlay.draw(picture, step.snapshot)
        writer.write(picture)
        written += 1

    try:
        yield write
    finally:
        writer.release()
    if _count_frames(draft) < written:  # the writer itself reports no failure
        raise InputError(f"cannot write {name}: the video came out incomplete; is the disk full?")
    with draft.open("ab") as file:
        file.write(padding + _MARK)


def _tidy(rate: float) -> float:
    """MPEG-4 counts time in at most 65535ths of a second."""
    return round(rate, 2 if rate < 600 else 0) or 0.01


def _count_frames(path: Path) -> int:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, (cv2.CAP_PROP_FORMAT, -1))  # packets, not decoded
    try:
        return sum(1 for _ in iter(capture.grab, False))
    finally:
        capture.release()
