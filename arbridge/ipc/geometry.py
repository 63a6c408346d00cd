"""An object's geometry to and from its block of a state message. Each is encoded once and decoded once."""

from __future__ import annotations

import struct
import zlib
from functools import lru_cache

import numpy as np

from arbridge.limits import MAX_HULL_CORNERS, MAX_HULL_FACES, MAX_OBJECTS
from arbridge.state import Geometry, Kind

_CHECKSUM = struct.Struct("<I")
_HEADER = struct.Struct("<4I19f")
_KINDS = (Kind.SOFT, Kind.BALL, Kind.STICK, Kind.RIGID)


@lru_cache(2 * MAX_OBJECTS)
def pack_geometry(geometry: Geometry | None) -> bytes:
    """Empty for none, and for one that a client would have to refuse."""
    if geometry is None:
        return b""
    g = geometry
    numbers = (*g.centre, *g.extents, *g.orientation, *g.tip, *g.grip, *g.pointing)
    if not _is_sound(numbers, g.hull, g.faces):
        return b""
    header = _HEADER.pack(_KINDS.index(g.kind), g.sides, len(g.hull), len(g.faces), *numbers)
    body = header + g.hull.astype("<f4").tobytes() + g.faces.astype(np.uint8).tobytes()
    return _CHECKSUM.pack(zlib.crc32(body) or 1) + body


@lru_cache(2 * MAX_OBJECTS)
def unpack_geometry(block: bytes) -> Geometry:
    """The same instance for as long as the block stays the same."""
    n = _HEADER.unpack_from(block, _CHECKSUM.size)
    kind, sides, corner_count, face_count = n[:4]
    start = _CHECKSUM.size + _HEADER.size
    hull = np.frombuffer(block, "<f4", 3 * corner_count, start).reshape(-1, 3)
    faces = np.frombuffer(block, np.uint8, 3 * face_count, start + hull.nbytes).reshape(-1, 3)
    if not _is_sound(n[4:], hull, faces):
        raise ValueError("a geometry that is too large or not finite, or whose faces name no corner")
    return Geometry(
        kind=_KINDS[kind] if kind < len(_KINDS) else Kind.RIGID,
        centre=n[4:7],
        extents=n[7:10],
        orientation=n[10:14],
        tip=n[14:17],
        grip=n[17:20],
        pointing=n[20:23],
        sides=sides,
        hull=hull,
        faces=faces,
    )


def _is_sound(numbers: tuple[float, ...], hull: np.ndarray, faces: np.ndarray) -> bool:
    fits = 4 <= len(hull) <= MAX_HULL_CORNERS and 4 <= len(faces) <= MAX_HULL_FACES and faces.max() < len(hull)
    return bool(fits and np.isfinite(hull).all() and sum(map(abs, numbers)) < 1e9)
