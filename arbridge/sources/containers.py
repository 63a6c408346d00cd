"""Whether a video file is shorter than its container says. OpenCV ends such a file as if it were whole."""

import io
import struct
from pathlib import Path
from typing import IO

_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"uuid", b"sidx", b"meta")


def is_cut_short(path: Path) -> bool:
    """For MP4, MOV, AVI, MKV and WebM. Other containers declare no size."""
    with path.open("rb") as file:
        start, size = file.read(128), file.seek(0, io.SEEK_END)
        return (_matroska_end(start) if start.startswith(_MATROSKA) else _chunks_end(file, size)) > size


def _matroska_end(start: bytes) -> int:
    before, _, rest = start.partition(_SEGMENT)
    if not rest or not rest[0]:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width]) & unknown
    return 0 if length == unknown else len(before) + len(_SEGMENT) + width + length


def _chunks_end(file: IO[bytes], size: int) -> int:
    """Where the last of MP4's top-level boxes, or of AVI's chunks, claims to end."""
    end = 0
    while end < size:
        file.seek(end)
        head = file.read(16).ljust(16, b"\0")
        if head.startswith(b"RIFF"):
            length = 8 + struct.unpack_from("<I", head, 4)[0]
        else:
            short, kind, long = struct.unpack(">I4sQ", head)
            length = 0 if kind not in _MP4_BOXES else long if short == 1 else short
        if length < 8:
            break
        end += length
    return end
