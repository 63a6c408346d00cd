"""The options that several commands share, and how their text is read."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from arbridge.checks import as_name
from arbridge.errors import InputError
from arbridge.lengths import parse_length
from arbridge.limits import MAX_OBJECTS
from arbridge.state import Box

if TYPE_CHECKING:
    from arbridge.shapes import Dimensions, Shape

_BOX_SEPARATOR = re.compile(r"\s*,\s*|\s+")

Sizes = Annotated[
    list[str] | None,
    typer.Option(
        "--size", metavar="NAME=LENGTH", help="The longer side of its box, as in ball=6.7cm. Default: a guess."
    ),
]
SHAPE_FORMS = "ball:D, box:WxHxD, cylinder:DxH, stick:LENGTH, or a .glb, .obj or .stl file."
Shapes = Annotated[
    list[str] | None, typer.Option("--shape", metavar="NAME=SHAPE", help=f"In place of --size: {SHAPE_FORMS}")
]
Fov = Annotated[
    float | None,
    typer.Option(metavar="DEGREES", help="The horizontal field of view. Default: calibrated, or a typical webcam's."),
]
Method = Annotated[str | None, typer.Option(metavar="NAME", help="fused (the default), colour or mcd.")]
Retrack = Annotated[bool, typer.Option("--retrack", help="Track a recording afresh, in place of replaying its states.")]
Mirror = Annotated[
    bool | None, typer.Option("--mirror/--no-mirror", help="Swap left and right. Default: only for a camera.")
]


def parse_boxes(texts: Sequence[str] | None) -> dict[str, Box]:
    boxes = {name: _box(name, value) for name, value in named_values("--box", "X,Y,W,H", texts).items()}
    if len(boxes) > MAX_OBJECTS:
        raise InputError(f"at most {MAX_OBJECTS} objects can be tracked at once, not {len(boxes)}")
    return boxes


def parse_sizes(texts: Sequence[str] | None) -> dict[str, float]:
    values = named_values("--size", "LENGTH", texts)
    return {name: parse_size(name, value) for name, value in values.items()}


def parse_dimensions(sizes: Sequence[str] | None, shapes: Sequence[str] | None) -> dict[str, Dimensions]:
    """What --size and --shape give for each name."""
    lengths, forms = parse_sizes(sizes), named_values("--shape", "SHAPE", shapes)
    if both := [name for name in forms if name in lengths]:
        raise InputError(f"give --size or --shape for {both[0]!r}, not both: a shape has its own size")
    return {**lengths, **{name: parse_shape(name, text) for name, text in forms.items()}}


def parse_shape(name: str, text: str) -> Shape:
    from arbridge.shapes import read_shape

    try:
        return read_shape(text)
    except InputError as error:
        raise InputError(f"the shape of {name!r}: {error}") from None


def parse_size(name: str, text: str) -> float:
    return parse_length(f"the size of {name!r}", text)


def parse_resolution(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := parse_pair(text)):
        raise InputError(f"--resolution takes WxH, such as 1280x720, not {text!r:.40}")
    return sides


def parse_pair(text: str) -> tuple[int, int] | None:
    """The two numbers of a text such as 9x6."""
    found = re.fullmatch(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})", text.strip())
    return (int(found[1]), int(found[2])) if found else None


def named_values(option: str, form: str, texts: Sequence[str] | None) -> dict[str, str]:
    """The NAME=VALUE pairs of an option that is given once for each object, without the spaces round either part."""
    found = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.rpartition("="))  # the last, because a name may hold one
        if not name:
            raise InputError(f"{option} takes NAME={form}, not {text!r:.200}")
        if as_name(name) in found:
            raise InputError(f"{option} is given twice for {name!r}")
        found[name] = value
    return found


def _box(name: str, text: str) -> Box:
    with suppress(ValueError):
        x, y, w, h = map(float, _BOX_SEPARATOR.split(text.replace("px", " ").strip("()[] ")))
        if math.isfinite(x + y + w + h):
            return x, y, w, h
    raise InputError(f"--box takes NAME=X,Y,W,H with finite numbers of pixels, not {f'{name}={text}'!r:.200}")
