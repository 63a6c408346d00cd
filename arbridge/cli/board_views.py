"""Where `arbridge calibrate` gets its views of the board: pictures, videos or the camera."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from arbridge import sources
from arbridge.cli.output import say
from arbridge.errors import InputError
from arbridge.limits import MAX_CALIBRATION_IMAGES
from arbridge.preview import display
from arbridge.preview.calibrating import ADVICE, collect
from arbridge.sources.backends import CameraMode
from arbridge.sources.images import IMAGE_SUFFIXES, list_images, read_image
from arbridge.vision.calibration.boards import BoardFinder
from arbridge.vision.calibration.fitting import distance_between

Size = tuple[int, int]
Views = dict[str, np.ndarray]

_FRAMES_TRIED = 200
"""Of one video, evenly spread."""
_NEW_VIEW = 0.02
"""How far the board must have moved from every earlier view of a video, as a share of the picture's longer side."""


def views_in_files(paths: list[Path], finder: BoardFinder, skip: Callable[[str, str], None]) -> tuple[Views, Size]:
    """From pictures, folders of them and videos; only those of the commonest size."""
    files = list(dict.fromkeys(file for path in paths for file in (list_images(path) if path.is_dir() else [path])))
    if not 0 < len(files) <= MAX_CALIBRATION_IMAGES:
        hint = "" if files else " (a video is given by its own name, not its folder's)"
        raise InputError(f"calibration takes 1 to {MAX_CALIBRATION_IMAGES} pictures, and found {len(files)}{hint}")
    found: dict[str, tuple[np.ndarray, Size]] = {}
    unreadable = 0
    for file in files:
        read = _in_picture if file.suffix.lower() in IMAGE_SUFFIXES else _in_video
        try:
            views = {name: (points, size) for name, points, size in read(file, finder)}
        except InputError as error:
            if (unreadable := unreadable + 1) == len(files):
                raise
            skip(str(file), str(error).replace(str(file), "it"))
            continue
        if not views:
            skip(str(file), "the whole board is not to be seen")
        found |= views
    if not found:
        raise InputError(
            f"no picture shows a whole {finder.counts[0]}x{finder.counts[1]} board; --board counts a chessboard's"
            " inner corners, not squares, or a circle grid's circles in one row and its rows, such as 4x11"
        )
    usual = Counter(size for _, size in found.values()).most_common(1)[0][0]
    for name, (_, size) in found.items():
        if size != usual:
            skip(name, f"it is {size[0]}×{size[1]}, and most are {usual[0]}×{usual[1]}")
    return {name: points for name, (points, size) in found.items() if size == usual}, usual


def views_from_camera(camera: str, resolution: Size | None, finder: BoardFinder) -> tuple[Views, Size, str]:
    """Also the camera's name."""
    obstacle = display.why_no_window()
    with sources.open_source(camera=camera, mode=CameraMode(size=resolution)) as source, source.feed() as feed:
        if obstacle:
            say(f"No preview: {obstacle}.")
        say(f"Show {source.name} the board (`arbridge calibrate --print board.pdf` makes one). {ADVICE}")
        views = collect(feed, finder, say, window=obstacle is None)
        return {f"view {k}": points for k, points in enumerate(views, 1)}, source.size, source.name


def _in_picture(file: Path, finder: BoardFinder) -> Iterator[tuple[str, np.ndarray, Size]]:
    picture = read_image(file)
    if (points := finder.find(picture)) is not None:
        yield str(file), points, (picture.shape[1], picture.shape[0])


def _in_video(file: Path, finder: BoardFinder) -> Iterator[tuple[str, np.ndarray, Size]]:
    earlier: list[np.ndarray] = []
    with sources.open_source(file) as source:
        step = math.ceil(source.length / _FRAMES_TRIED if source.length else source.rate / 2)
        for frame in islice(source.frames(), 0, step * MAX_CALIBRATION_IMAGES, step):
            points = finder.find(frame.pixels)
            if points is not None and all(distance_between(points, e) > _NEW_VIEW * max(source.size) for e in earlier):
                earlier.append(points)
                yield f"frame {frame.index} of {file}", points, source.size
