"""From what the user typed to a source."""

import stat
from pathlib import Path

from arbridge.errors import InputError
from arbridge.sources.images import IMAGE_SUFFIXES, Images
from arbridge.sources.source import Source
from arbridge.sources.video import Video


def open_source(where: str | Path) -> Source:
    """Open a video or a folder of images, or raise `InputError` with the reason."""
    path = Path(where)
    try:
        about = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if stat.S_ISDIR(about.st_mode):
        return Images(path)
    if about.st_size == 0:
        raise InputError(f"{path} is empty")
    return Images(path) if path.suffix.lower() in IMAGE_SUFFIXES else Video(str(path.absolute()), str(path))
