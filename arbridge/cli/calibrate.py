"""`arbridge calibrate`: measure a lens with a printed board, or take it from another program's file."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arbridge.cli.options import parse_pair, parse_resolution
from arbridge.cli.output import say
from arbridge.errors import InputError

if TYPE_CHECKING:
    from arbridge.lens import Calibration
    from arbridge.state import Lens

_CORNERS = range(3, 51)
_MAX_OFF_CENTRE = 0.15
"""How far a lens's axis may be from the middle, as a share of the picture, before the size given is not believed."""
_NEARLY_STRAIGHT = 2.0
"""Degrees by which distortion may change the field of view, for `--fov` still to stand in for the lens."""


def calibrate(
    images: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[IMAGES]...", help="Pictures of the board, folders of them, or videos. Default: the camera."
        ),
    ] = None,
    board: Annotated[
        str, typer.Option(metavar="COLUMNSxROWS", help="Its inner corners, where squares meet, or its circles.")
    ] = "9x6",
    camera: Annotated[
        str | None,
        typer.Option(metavar="N|NAME", help="The camera to film with, or the camera or video that it is for."),
    ] = None,
    resolution: Annotated[
        str | None, typer.Option(metavar="WxH", help="The size to film at, or that the file of --from was made at.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="OpenCV's XML, YAML or .npz, or ROS's camera_info.")
    ] = None,
    fisheye: Annotated[
        bool | None, typer.Option("--fisheye/--no-fisheye", help="That file's model, if it does not say.")
    ] = None,
    page: Annotated[
        Path | None, typer.Option("--print", metavar="FILE", help="Only write the board, as a .pdf or .png to print.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Measure a lens with a printed board, or read it from a file."""
    counts, size = _parse_board(board), parse_resolution(resolution)
    if sum(map(bool, (images, file, page))) > 1:
        raise InputError("give only one of the images, --from and --print")
    if fisheye is not None and file is None:
        raise InputError("--fisheye and --no-fisheye describe the file of --from; a board's views need neither")
    if page is not None:
        _write_board(page, counts)
        return

    from arbridge.cli.board_views import views_from_camera, views_in_files
    from arbridge.store.calibrations import save_calibration
    from arbridge.vision.calibration import fitting
    from arbridge.vision.calibration.boards import BoardFinder

    used: list[str] = []
    skipped = []

    def skip(name: str, reason: str) -> None:
        skipped.append(name)
        say(f"Skipped {name}: {reason}.")

    owner, is_absent = _owner(camera) if camera is not None and (file or images) else (None, False)
    if file:
        result = _from_file(file, size, fisheye)
    else:
        finder = BoardFinder(counts)
        if images:
            views, size = views_in_files(images, finder, skip)
        else:
            views, size, owner = views_from_camera(camera or "0", size, finder)
        result, used = fitting.calibrate(views, finder.grid, size, skip)
    _print(result, len(used), skipped, as_json=as_json)
    if owner is None:
        say(f"Not stored: add --camera to say which camera this is.{_fov_advice(result.lens)}")
    else:
        path = save_calibration(owner, result, partial_name=is_absent)
        whom = f"any camera with {owner!r} in its name (none is plugged in)" if is_absent else owner
        say(f"Stored for {whom} in {path}.")


def _owner(camera: str) -> tuple[str, bool]:
    """The camera's full name, or a video's path. If none that is plugged in fits, the name as given, and True."""
    from arbridge.checks import as_name
    from arbridge.sources.devices import choose, list_cameras

    if os.path.isfile(camera):  # noqa: PTH113 (it takes any text, however long)
        return str(Path(camera).resolve()), False
    devices, words = list_cameras(), as_name(camera.strip())
    is_number = words.isdecimal() and len(words) <= 2
    if not is_number and not any(words.casefold() in device.name.casefold() for device in devices):
        return words, True
    device = choose(words, devices)
    if device not in devices:
        say(f"The system lists no camera {words}. If it is unplugged, give its name: a number cannot tell it later.")
    return device.name, False


def _from_file(file: Path, resolution: tuple[int, int] | None, fisheye: bool | None) -> Calibration:
    from arbridge.store.intrinsics import read_intrinsics
    from arbridge.vision.calibration.conversion import converted

    try:
        found = read_intrinsics(file)
        if not (size := found.size or resolution):
            raise InputError("it does not say the pictures' size: add --resolution WxH")
        if resolution not in (None, size):
            raise InputError(f"it was made at {size[0]}×{size[1]}: leave out --resolution; a calibration scales")
        cx, cy = found.matrix[:2, 2]
        if found.size is None and max(abs(cx - size[0] / 2), abs(cy - size[1] / 2)) > _MAX_OFF_CENTRE * min(size):
            raise InputError(f"its centre suits about {2 * cx:.0f}×{2 * cy:.0f}: give the size that it was made at")
        if None not in (fisheye, found.fisheye) and fisheye != found.fisheye:
            raise InputError(f"it says that it is {'' if found.fisheye else 'not '}a fisheye model")
        if fisheye is None and found.fisheye is None and len(found.distortion) == 4:
            raise InputError("4 coefficients fit two models: add --fisheye if cv2.fisheye made them, or --no-fisheye")
        return converted(found.matrix, found.distortion, size, found.rms or 0.0, fisheye=bool(fisheye or found.fisheye))
    except InputError as error:
        raise InputError(f"cannot use {file}: {error}") from None


def _print(result: Calibration, views: int, skipped: list[str], *, as_json: bool) -> None:
    from arbridge.lens import COEFFICIENTS, horizontal_fov

    lens, fields, fov = result.lens, result.to_dict(), horizontal_fov(result.lens)
    if as_json:
        print(json.dumps({**fields, "fov": fov, "views": views, "skipped": skipped}))
        return
    evidence = f"{views} views, " * bool(views) + f"{result.rms:.2f} px rms, " * bool(result.rms)
    print(f"{lens.width}×{lens.height}, {evidence}field of view {fov:.1f}°")
    print("  ".join(f"{name} {fields[name]:.4g}" for name in ("fx", "fy", "cx", "cy", *COEFFICIENTS) if fields[name]))


def _fov_advice(lens: Lens) -> str:
    from arbridge.lens import COEFFICIENTS, horizontal_fov

    fov, pinhole = horizontal_fov(lens), replace(lens, **dict.fromkeys(COEFFICIENTS, 0))
    if abs(fov - horizontal_fov(pinhole)) > _NEARLY_STRAIGHT:
        return " It bends lines too much for --fov to describe it: for a video, give --camera the video's path."
    return f" For its videos, use --fov {fov:.1f}."


def _parse_board(text: str) -> tuple[int, int]:
    counts = parse_pair(text)
    if not (counts and all(count in _CORNERS for count in counts)):
        raise InputError(
            f"--board takes two counts of inner corners or circles from 3 to 50, such as 9x6, not {text!r:.40}"
        )
    return counts


def _write_board(path: Path, board: tuple[int, int]) -> None:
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
