"""The file that holds objects, stored or exported: a zip of one JSON manifest and raw pixels (docs/teaching.md)."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from arbridge.checks import as_name, as_number, as_size
from arbridge.errors import InputError
from arbridge.limits import MAX_FRAME_SIDE, MAX_OBJECT_FILE_BYTES, MAX_STORED_OBJECTS, MAX_VIEWS
from arbridge.vision.view import ROOM_SAMPLES, VIEW_SIDE, View

FORMAT = "arbridge objects"
VERSION = 1
SUFFIX = ".arobjects"

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 4 << 20
_DIRECTORY_ENTRY = b"PK\1\2"
_MAX_MEMBERS = MAX_STORED_OBJECTS * (2 * MAX_VIEWS + 1) + 1000
_GREY = bytes((128, 128, 128))
"""The room of an object that filled its frame."""
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),  # the zip; JSON nested too deep
    *(LookupError, TypeError, ValueError, OverflowError),  # what it holds
)


@dataclass(frozen=True)
class StoredObject:
    """All that is needed to find an object again.

    Attributes
    ----------
    size
        The longer side of the taught box in metres, or None to work it out from the views.
    taught
        When, in seconds since 1970.
    """

    name: str
    size: float | None
    views: tuple[View, ...]
    taught: float = 0.0

    @property
    def thumbnail(self) -> np.ndarray:
        """BGRA, clear off the object."""
        return _with_alpha(self.views[0])


class _NewerError(Exception):
    pass


def encode(objects: Sequence[StoredObject]) -> bytes:
    """The bytes of a file that holds `objects`."""
    if len(objects) > MAX_STORED_OBJECTS:
        raise InputError(f"a file holds at most {MAX_STORED_OBJECTS} objects, not {len(objects)}")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        entries = [_put(archive, str(number), stored) for number, stored in enumerate(objects)]
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "version": VERSION, "objects": entries}, indent=1))
        _check_unpacked_size(archive)
    return buffer.getvalue()


def read(path: Path) -> list[StoredObject]:
    """The objects in a file. One that is damaged, too big or from a newer release raises `InputError`."""
    with path.open("rb") as file:
        data = file.read(min(path.stat().st_size, MAX_OBJECT_FILE_BYTES) + 1)
    return decode(data, str(path))


def decode(data: bytes, source: str) -> list[StoredObject]:
    """Like `read`, from the bytes of the file that errors call `source`."""
    if len(data) > MAX_OBJECT_FILE_BYTES:
        raise InputError(f"{source} is larger than the {MAX_OBJECT_FILE_BYTES >> 20} MB that a file of objects may be")
    try:
        if data.count(_DIRECTORY_ENTRY) > _MAX_MEMBERS:  # zipfile would hold ten times their bytes
            raise ValueError("it has too many members")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked_size(archive)
            return [_get(archive, str(number), entry) for number, entry in enumerate(_entries(archive))]
    except _NewerError as error:
        raise InputError(f"{source} has format {error} and this arbridge reads {VERSION}: update it") from None
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{source} is damaged, or not a file of arbridge objects ({cause:.120})") from None


def _with_alpha(view: View) -> np.ndarray:
    return np.dstack((view.picture, view.mask))


def _put(archive: zipfile.ZipFile, folder: str, stored: StoredObject) -> dict[str, Any]:
    if len(stored.views) > MAX_VIEWS:
        raise InputError(f"an object is stored with at most {MAX_VIEWS} views, not {len(stored.views)}")
    archive.writestr(f"{folder}/thumbnail.png", cv2.imencode(".png", stored.thumbnail)[1].tobytes())
    views = []
    for number, view in enumerate(stored.views):
        archive.writestr(f"{folder}/{number}.bgra", _with_alpha(view).tobytes())
        archive.writestr(f"{folder}/{number}.room", view.room.tobytes())
        height, width = view.mask.shape
        views.append({"width": width, "height": height, "box": list(map(float, view.box)), "share": float(view.share)})
    return {"name": as_name(stored.name), "size": stored.size, "taught": stored.taught, "views": views}


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_OBJECT_FILE_BYTES:
        raise InputError(f"a file's objects may unpack to at most {MAX_OBJECT_FILE_BYTES >> 20} MB")


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.NameToInfo:
        raise KeyError(name)
    member = archive.getinfo(name)
    # zipfile stops deflate at the size that it was asked for, but lets the other methods unpack without bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.file_size > limit:
        raise ValueError(f"{name} is too big, or packed with something other than deflate")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _entries(archive: zipfile.ZipFile) -> list[Any]:
    manifest = json.loads(_member(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise ValueError("it has another format")
    if as_number("version", manifest["version"], 1, 1e6) > VERSION:
        raise _NewerError(manifest["version"])
    return _list(manifest["objects"], "objects", 1, MAX_STORED_OBJECTS)


def _get(archive: zipfile.ZipFile, folder: str, entry: Any) -> StoredObject:
    views = _list(entry["views"], "views", 1, MAX_VIEWS)
    return StoredObject(
        as_name(entry["name"]),
        None if entry["size"] is None else as_size(entry["size"]),
        tuple(_view(archive, f"{folder}/{number}", view) for number, view in enumerate(views)),
        as_number("taught", entry["taught"], 0, 3e10),
    )


def _view(archive: zipfile.ZipFile, stem: str, entry: Any) -> View:
    width, height = (math.floor(as_number(side, entry[side], 1, VIEW_SIDE)) for side in ("width", "height"))
    x, y, w, h = (as_number("box", part, -1, VIEW_SIDE + 1) for part in _list(entry["box"], "box", 4, 4))
    pixels = np.frombuffer(_member(archive, f"{stem}.bgra", width * height * 4), np.uint8).reshape(height, width, 4)
    room = np.frombuffer(_member(archive, f"{stem}.room", ROOM_SAMPLES * 3) or _GREY, np.uint8).reshape(-1, 3)
    mask = (pixels[..., 3] > 127) * np.uint8(255)
    if min(w, h) < 0.1 or x + w > width + 1 or y + h > height + 1 or not mask.any():
        raise ValueError(f"view {stem} shows no object")
    share = as_number("share", entry["share"], max(w, h, 1) / (MAX_FRAME_SIDE + 1), 1)  # it came from a frame
    return View(pixels[..., :3].copy(), mask, (x, y, w, h), share, room.copy())


def _list(value: Any, what: str, shortest: int, longest: int) -> list[Any]:
    if not isinstance(value, list) or not shortest <= len(value) <= longest:
        raise ValueError(f"{what} must be a list of {shortest} to {longest}")
    return value
