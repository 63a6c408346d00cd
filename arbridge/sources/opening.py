"""From what the user typed to a source."""

import os
import re
import stat
from pathlib import Path

from arbridge.errors import InputError
from arbridge.sources.backends import CameraMode
from arbridge.sources.containers import is_cut_short
from arbridge.sources.images import IMAGE_SUFFIXES, Images
from arbridge.sources.recording import Recording
from arbridge.sources.records import MAGIC, SUFFIX
from arbridge.sources.source import Source
from arbridge.sources.stream import SCHEME, Stream
from arbridge.sources.video import Video

_FILE_URL = re.compile(r"file:(?://(?:localhost(?=/))?|(?=/))(?P<path>.+)", re.IGNORECASE)
_MISTYPED_URL = re.compile(r"\w\w:[/\\]|(?<!^[a-zA-Z]):.*@|[?&]\w+=")


def open_source(
    where: str | Path | None = None, *, camera: int | str | None = None, mode: CameraMode | None = None
) -> Source:
    """Open a video, folder of images, recording or URL, or else a camera. Raises `InputError` with the reason."""
    if (where is None) == (camera is None):
        raise InputError("give either a path or URL, or a camera")
    if camera is not None:
        from arbridge.sources.camera import Camera  # on macOS, listing cameras loads all of AVFoundation

        return Camera(camera, mode)
    text = str(where)
    if not text or "\0" in text:
        raise InputError("a source must be a path or a URL")
    if (path := local_path(text)) is None:
        return Stream(text.strip())
    try:
        return _open_path(path)
    except OSError as error:
        if _MISTYPED_URL.search(text):  # not repeated, since it may hold a password
            raise InputError("the source is neither a file nor a URL such as rtsp://HOST/PATH") from None
        hint = f" (for a camera: arbridge serve --camera {text})" if text.isdecimal() else ""
        raise InputError(f"cannot read {text}: {error.strerror}{hint}") from None


def local_path(source: str) -> Path | None:
    """The file or folder that a path or a `file:` URL names. None for any other URL."""
    if url := _FILE_URL.fullmatch(source.strip()):
        from urllib.request import url2pathname  # it loads all of HTTP

        as_typed = Path(url["path"])  # FFmpeg's own file URLs have no escapes
        return as_typed if os.path.lexists(as_typed) or "%00" in url["path"] else Path(url2pathname(url["path"]))
    return None if SCHEME.match(source.strip()) else Path(source)


def _open_path(path: Path) -> Source:
    about = path.stat()
    if stat.S_ISDIR(about.st_mode):
        return Images(path)
    if not stat.S_ISREG(about.st_mode):
        raise InputError(f"{path} is not a file or a folder (a camera is chosen with --camera)")
    with path.open("rb") as file:
        start = file.read(len(MAGIC))
    if not start:
        raise InputError(f"{path} is empty")
    if start == MAGIC or path.suffix.lower() == SUFFIX:
        return Recording(path)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return Images(path)
    # Absolute, because FFmpeg would read "take:1.mp4" as a protocol.
    return Video(str(path.absolute()), str(path), cut_short=is_cut_short(path))
