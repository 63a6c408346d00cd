"""Still pictures, and a folder of them as a clip.

Pillow decodes them because, unlike OpenCV, it tells a picture's size before allocating it, refuses a truncated file
and prints nothing.
"""

import re
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from arbridge.checks import check_frame_size
from arbridge.errors import InputError
from arbridge.limits import MAX_FRAME_SIDE
from arbridge.sources.frame import Frame, fitted
from arbridge.sources.source import Source

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
    | {".heic", ".heif", ".hif"}
)
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "JPEG2000", "GIF", "HEIF")
_DEEP_WHITE = {"I": 65535, "F": 1}
"""White in Pillow's 16-bit and floating-point grey, which it would clip rather than scale."""

register_heif_opener(thumbnails=False)
# Pillow warns of odd metadata, and of sizes that `check_frame_size` is about to refuse.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_image(path: Path) -> np.ndarray:
    """The picture in a file as upright BGR uint8, whatever its depth, channels and EXIF rotation."""
    return _as_bgr(open_image(path))


def decode_image(file: IO[bytes], name: str, formats: Sequence[str] = _FORMATS) -> np.ndarray:
    """As `read_image`, from an open file that errors call `name`."""
    return _as_bgr(_load(file, name, formats))


def open_image(path: Path) -> Image.Image:
    """The picture in a file, loaded and upright, with its own depth, palette and alpha."""
    try:
        with path.open("rb") as file:
            return _load(file, str(path), _FORMATS)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _load(file: IO[bytes], name: str, formats: Sequence[str]) -> Image.Image:
    try:
        image = Image.open(file, formats=tuple(formats))
        check_frame_size(name, *image.size)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{name} is too large: a frame's sides may be at most {MAX_FRAME_SIDE} px") from None
    except Exception:  # each of Pillow's decoders has its own ways to fail
        raise InputError(f"{name} is damaged, cut short or not a picture") from None
    return image


def _as_bgr(image: Image.Image) -> np.ndarray:
    if white := _DEEP_WHITE.get(image.mode[0]):
        return cv2.cvtColor(cv2.convertScaleAbs(np.asarray(image, np.float32), alpha=255 / white), cv2.COLOR_GRAY2BGR)
    return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)


def list_images(folder: Path, also: Iterable[str] = ()) -> list[Path]:
    """The pictures in a folder in natural order (2 before 10), without hidden files and other strays.

    `also` names further suffixes, in lower case.
    """
    suffixes = IMAGE_SUFFIXES.union(also)
    try:
        paths = [
            path
            for path in folder.iterdir()
            if path.suffix.lower() in suffixes and not path.name.startswith(".") and not path.is_dir()
        ]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    return sorted(paths, key=_natural_key)


def no_pictures(folder: Path) -> InputError:
    """The error for a folder in which `list_images` found nothing, naming what is there instead."""
    others = sorted({path.suffix.lower() for path in folder.iterdir() if not path.name.startswith(".")} - {""})
    instead = f", only {', '.join(others[:5])} files" if others else ""
    return InputError(f"{folder} holds no pictures that can be read (PNG, JPEG, HEIC, BMP, TIFF, WebP or PPM){instead}")


def _natural_key(path: Path) -> tuple[list[str | float], str]:
    if re.fullmatch(r"\d+\.\d+", path.stem):  # seconds, so 1.05 comes before 1.5
        return ["", float(path.stem)], path.name
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


class Images(Source):
    """A folder of pictures, or just one. Those of another size are scaled to the first; another shape is refused."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._paths = list_images(path) if path.is_dir() else [path]
        if not self._paths:
            raise no_pictures(path)
        self.length = len(self._paths)
        height, width = read_image(self._paths[0]).shape[:2]
        self.size = width, height

    def _frames(self, start: int) -> Iterator[Frame]:
        for index, path in enumerate(self._paths[start:], start):
            pixels = fitted(str(path), read_image(path), self.size)
            yield Frame(pixels, time.perf_counter(), index / self.rate, index)
