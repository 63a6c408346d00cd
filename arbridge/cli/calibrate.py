"""`arbridge calibrate`: measure a lens with a chessboard."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arbridge.cli.options import parse_pair, parse_resolution
from arbridge.cli.output import say
from arbridge.errors import InputError
from arbridge.limits import MAX_CALIBRATION_IMAGES

if TYPE_CHECKING:
    import numpy as np

    from arbridge.vision.calibration.boards import Board

    _Views = tuple[dict[str, np.ndarray], tuple[int, int]]

_CORNERS = range(3, 51)


def calibrate(
    images: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[IMAGES]...", help="Pictures of the board, or folders of them. Default: the camera."),
    ] = None,
    board: Annotated[str, typer.Option(metavar="COLUMNSxROWS", help="Its inner corners, where squares meet.")] = "9x6",
    camera: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="The camera to film with, or the one that took IMAGES.")
    ] = None,
    resolution: Annotated[str | None, typer.Option(metavar="WxH", help="Film at the size that you play at.")] = None,
    page: Annotated[
        Path | None, typer.Option("--print", metavar="FILE", help="Only write the board, as a .pdf or .png to print.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Measure and store a camera's lens, with a chessboard."""
    corners = _parse_board(board)
    if page is not None:
        if images:
            raise InputError("--print only writes the board: leave out either it or the images")
        _write_board(page, corners)
        return

    from arbridge.lens import horizontal_fov
    from arbridge.sources.devices import choose, list_cameras
    from arbridge.store.calibrations import save_calibration
    from arbridge.vision.calibration import fitting

    skipped = []

    def skip(name: str, reason: str) -> None:
        skipped.append(name)
        say(f"Skipped {name}: {reason}.")

    if images:
        owner = None if camera is None else choose(camera, list_cameras()).name
        views, size = _from_files(images, corners, skip)
    else:
        owner, (views, size) = _from_camera(camera or "0", parse_resolution(resolution), corners)
    result, used = fitting.calibrate(views, corners, size, skip)
    lens, fov = result.lens, horizontal_fov(result.lens)
    if as_json:
        print(json.dumps({**result.to_dict(), "fov": fov, "views": len(used), "skipped": skipped}))
    else:
        print(f"{lens.width}×{lens.height}, {len(used)} views, {result.rms:.2f} px rms, field of view {fov:.1f}°")
        print("  ".join(f"{name} {getattr(lens, name):.4g}" for name in ("fx", "fy", "cx", "cy", "k1", "k2")))
    if owner is None:
        say(f"Not stored: add --camera to say which camera took these. For its videos, use --fov {fov:.1f}.")
    else:
        say(f"Stored for {owner} in {save_calibration(owner, result)}.")


def _parse_board(text: str) -> Board:
    counts = parse_pair(text)
    if not (counts and all(count in _CORNERS for count in counts)):
        raise InputError(f"--board takes two counts of inner corners from 3 to 50, such as 9x6, not {text!r:.40}")
    return counts


def _write_board(path: Path, board: Board) -> None:
    from PIL import Image

    from arbridge.files import replacing
    from arbridge.vision.calibration.boards import DOTS_PER_INCH, draw_board

    if path.suffix.lower() not in (".pdf", ".png"):
        raise InputError(f"--print writes a .pdf or a .png, not {path}")
    if path.exists():
        raise InputError(f"{path} exists already: choose another name")
    with replacing(path) as draft:
        Image.fromarray(draw_board(board) > 0).save(draft, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
    say(f"Wrote {path}. Print it at any size and fix it to something flat, or show it on a tablet.")


def _from_files(paths: list[Path], board: Board, skip: Callable[[str, str], None]) -> _Views:
    from arbridge.sources.images import list_images, read_image
    from arbridge.vision.calibration.boards import find_corners

    files = list(dict.fromkeys(file for path in paths for file in (list_images(path) if path.is_dir() else [path])))
    if not 0 < len(files) <= MAX_CALIBRATION_IMAGES:
        raise InputError(f"calibration takes 1 to {MAX_CALIBRATION_IMAGES} pictures, and found {len(files)}")
    found = {}
    for file in files:
        try:
            picture = read_image(file)
        except InputError as error:
            skip(str(file), str(error).replace(str(file), "it"))
            continue
        if (corners := find_corners(picture, board)) is None:
            skip(str(file), "the whole board is not to be seen")
        else:
            found[str(file)] = corners, (picture.shape[1], picture.shape[0])
    if not found:
        raise InputError(f"no picture shows a {board[0]}x{board[1]} board; --board counts inner corners, not squares")
    usual = Counter(size for _, size in found.values()).most_common(1)[0][0]
    for name, (_, size) in found.items():
        if size != usual:
            skip(name, f"it is {size[0]}×{size[1]}, and most are {usual[0]}×{usual[1]}")
    return {name: corners for name, (corners, size) in found.items() if size == usual}, usual


def _from_camera(camera: str, resolution: tuple[int, int] | None, board: Board) -> tuple[str, _Views]:
    from arbridge.preview.calibrating import ADVICE, collect
    from arbridge.preview.display import why_no_window
    from arbridge.sources import open_source
    from arbridge.sources.backends import CameraMode

    obstacle = why_no_window()
    with open_source(camera=camera, mode=CameraMode(size=resolution)) as source, source.feed() as feed:
        if obstacle:
            say(f"No preview: {obstacle}.")
        say(f"Show {source.name} the board (`arbridge calibrate --print board.pdf` makes one). {ADVICE}")
        views = collect(feed, board, say, window=obstacle is None)
        return source.name, ({f"view {k}": corners for k, corners in enumerate(views, 1)}, source.size)
