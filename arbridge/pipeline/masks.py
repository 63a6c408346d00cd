"""A folder of mask images: a subfolder for each object, and in it a PNG for each frame."""

from __future__ import annotations

import hashlib
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePath

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.files import OutputKind, draft_folder
from arbridge.limits import MAX_OBJECTS
from arbridge.pipeline.mirror import mirrored_picture
from arbridge.pipeline.step import Step
from arbridge.system import make_private_folder

_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}")
"""The same on every file system: no capitals, which some confuse, and none of Windows' devices."""
_MASK_FILE = re.compile(r"mask-\d{6,}\.png")
_HEADER_BYTES = 33
"""A PNG's signature and its IHDR chunk."""
_TEXT = b"tEXtSoftware\0arbridge track"
_MARK = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))

_MASK = OutputKind("a mask that `track` wrote", lambda file: file.read(_HEADER_BYTES + len(_MARK)).endswith(_MARK))


@lru_cache(maxsize=MAX_OBJECTS)
def folder_name(name: str) -> str:
    """A plain name as it is. Of any other, the plain letters and a digest, so that no two objects share a folder."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    letters = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:24] or "object"
    return f"{letters}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def mask_path(name: str, index: int) -> PurePath:
    return PurePath(folder_name(name), f"mask-{index:06}.png")


@contextmanager
def writing_masks(folder: Path) -> Iterator[Callable[[Step], None]]:
    """If the block succeeds, its masks replace these objects' earlier ones. No other file in `folder` is touched."""
    with draft_folder(folder, folder) as drafts:

        def write(step: Step) -> None:
            for name in step.snapshot.objects:
                path = drafts / mask_path(name, step.frame.index)
                if not path.parent.exists():
                    _check_free(folder / path.parent.name)
                    make_private_folder(path.parent)
                path.write_bytes(_marked_png(_full_mask(step, name)))

        yield write
        for draft in drafts.iterdir():
            _check_free(folder / draft.name)
        for draft in list(drafts.iterdir()):
            _move_in(draft, folder / draft.name)


def _full_mask(step: Step, name: str) -> np.ndarray:
    """A replay has only the mask that was sent, whose resolution is lower if the object is large."""
    if seen := step.seen.get(name):
        return mirrored_picture(seen.full_mask()) if step.snapshot.mirrored else seen.full_mask()
    height, width = step.frame.pixels.shape[:2]
    if (sent := step.snapshot.objects[name].mask) is None:
        return np.zeros((height, width), np.uint8)
    x, y, w, h = sent.rect
    across, down = w / sent.pixels.shape[1], h / sent.pixels.shape[0]
    stretch = np.array(((across, 0, x + (across - 1) / 2), (0, down, y + (down - 1) / 2)))
    return cv2.threshold(cv2.warpAffine(sent.pixels, stretch, (width, height)), 127, 255, cv2.THRESH_BINARY)[1]


def _marked_png(mask: np.ndarray) -> bytes:
    png = cv2.imencode(".png", mask, (cv2.IMWRITE_PNG_BILEVEL, 1))[1].tobytes()
    return png[:_HEADER_BYTES] + _MARK + png[_HEADER_BYTES:]


def _masks_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.png") if _MASK_FILE.fullmatch(path.name)]


def _check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot write masks to {folder}: it is a file")
    for old in _masks_in(folder):
        _MASK.check_replaceable(old)


def _move_in(draft: Path, folder: Path) -> None:
    make_private_folder(folder)
    for old in _masks_in(folder):
        if not (draft / old.name).exists():
            old.unlink()
    for new in draft.iterdir():
        new.replace(folder / new.name)
