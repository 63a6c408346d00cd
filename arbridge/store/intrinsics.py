"""The files in which OpenCV's programs and ROS keep a camera's intrinsics: XML, YAML, JSON and .npz."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from arbridge.errors import InputError
from arbridge.limits import MAX_INTRINSICS_BYTES

# Keys in lower case, without what is not a letter or a digit.
_MATRIX = ("cameramatrix", "cammatrix", "cameramtx", "mtx", "k", "intrinsicmatrix", "intrinsics", "arr0")
_DISTORTION = ("distortioncoefficients", "distcoeffs", "distcoeff", "distcoefs", "distortion", "dist", "d", "arr1")
_WIDTH, _HEIGHT = ("imagewidth", "width"), ("imageheight", "height")
_SIZE = ("imagesize", "cameraresolution", "resolution", "dim")
_ERROR = ("avgreprojectionerror", "reprojectionerror", "rms", "ret")
_MODEL = ("distortionmodel", "fisheyemodel")
_STANDARD, _FISHEYE = ("0", "false", "plumb_bob", "rational_polynomial"), ("1", "true", "equidistant", "fisheye")
_MAX_NUMBERS = 14


@dataclass(frozen=True)
class Intrinsics:
    """What a file says, in OpenCV's conventions. None where it does not say."""

    matrix: np.ndarray
    distortion: np.ndarray
    size: tuple[int, int] | None
    fisheye: bool | None
    rms: float | None


def read_intrinsics(path: Path) -> Intrinsics:
    """Raises `InputError` with a reason that calls the file "it"."""
    fields = _Fields(_parsed(path))
    matrix, distortion = fields.numbers(_MATRIX, 9), fields.numbers(_DISTORTION, 0, 4, 5, 8, 12, 14)
    if matrix is None or distortion is None:
        wanted = "camera_matrix, mtx or K" if matrix is None else "distortion_coefficients, dist or D"
        raise InputError(f"it has no {wanted}; its keys are {fields.names:.200}")
    if matrix[[3, 6, 7, 8]].tolist() != [0, 0, 0, 1]:
        raise InputError("its camera matrix is not [fx 0 cx, 0 fy cy, 0 0 1], row by row")
    width, height, error = (fields.numbers(keys, 1) for keys in (_WIDTH, _HEIGHT, _ERROR))
    sides = fields.numbers(_SIZE, 2) if width is None or height is None else np.r_[width, height]
    model = str(fields.first(_MODEL)).strip().casefold()
    if model not in ("none", "", *_STANDARD, *_FISHEYE):
        raise InputError(f"its distortion model is {model!r:.40}, not plumb_bob, rational_polynomial or equidistant")
    return Intrinsics(
        matrix.reshape(3, 3),
        distortion,
        size=None if sides is None else (int(sides[0]), int(sides[1])),
        fisheye=model in _FISHEYE if model in _STANDARD + _FISHEYE else None,
        rms=None if error is None else float(error[0]),
    )


class _Fields:
    """A file's top-level values, under whichever spelling of their keys."""

    def __init__(self, content: Mapping[Any, Any]) -> None:
        self.names = ", ".join(map(repr, content)) or "none"
        self._keys = {_plain(key): key for key in content}
        self._content = content

    def first(self, keys: tuple[str, ...]) -> Any:
        return next((self._content[self._keys[key]] for key in keys if key in self._keys), None)

    def numbers(self, keys: tuple[str, ...], *counts: int) -> np.ndarray | None:
        if (value := self.first(keys)) is None:
            return None
        try:
            rows = _items(value.get("data") if isinstance(value, dict) else value)
            numbers = np.array([float(item) for row in rows for item in _items(row)])
            if len(numbers) in counts and np.isfinite(numbers).all():
                return numbers
        except (TypeError, ValueError):
            pass
        name = next(self._keys[key] for key in keys if key in self._keys)
        raise InputError(f"its {name} must be {' or '.join(map(str, counts))} finite numbers")


def _items(value: Any) -> list[Any]:
    """One more than is ever needed at most, since YAML's aliases can make a small file a vast list."""
    if isinstance(value, np.ndarray):
        return value.ravel()[: _MAX_NUMBERS + 1].tolist()
    if isinstance(value, str):
        value = value.split()
    return value[: _MAX_NUMBERS + 1] if isinstance(value, list) else [value]


def _parsed(path: Path) -> Mapping[Any, Any]:
    kind, parse = _PARSERS.get(path.suffix.lower(), _PARSERS[".yaml"])
    try:
        with path.open("rb") as file:
            data = file.read(MAX_INTRINSICS_BYTES + 1)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from None
    _check_length(len(data))
    try:
        content = parse(data)
    except InputError:
        raise
    except Exception as error:  # each parser has its own ways to fail
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"it is damaged, or not {kind}" + (f" (line {mark.line + 1})" if mark else "")) from None
    if not isinstance(content, Mapping):
        raise InputError("it holds no keys and values, as OpenCV's XML, YAML and .npz and ROS's camera_info do")
    return content


def _check_length(length: int) -> None:
    if length > MAX_INTRINSICS_BYTES:
        raise InputError(f"a file of intrinsics may hold at most {MAX_INTRINSICS_BYTES >> 20} MiB")


def _xml(data: bytes) -> dict[str, str | None]:
    return {node.tag: node.findtext("data", node.text) for node in ElementTree.fromstring(data)}


def _yaml(data: bytes) -> Any:
    """The first document, all as text. OpenCV's directive is not valid YAML, and its tags mean nothing here."""
    return next(yaml.load_all(data.replace(b"%YAML:", b"#"), yaml.BaseLoader), None)


def _npz(data: bytes) -> dict[str, np.ndarray | None]:
    """Only the arrays that matter are read: the others, such as each view's pose, are often pickled."""
    _check_length(sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    wanted = _MATRIX + _DISTORTION + _WIDTH + _HEIGHT + _SIZE + _ERROR + _MODEL
    return {key: arrays[key] if _plain(key) in wanted else None for key in arrays.files}


def _plain(key: object) -> str:
    return re.sub("[^a-z0-9]", "", str(key).casefold())


_PARSERS: dict[str, tuple[str, Callable[[bytes], Any]]] = {
    ".xml": ("XML", _xml),
    ".yaml": ("YAML", _yaml),
    ".json": ("JSON", json.loads),
    ".npz": ("an .npz of plain arrays", _npz),
}
