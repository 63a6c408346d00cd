"""The options that several commands share, and how their text is read."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Annotated

import typer

from arbridge.checks import as_name, as_size
from arbridge.errors import InputError
from arbridge.limits import MAX_OBJECTS
from arbridge.state import Box

Sizes = Annotated[
    list[str] | None,
    typer.Option("--size", metavar="NAME=METRES", help="The longer side of its box. Default: as if 0.5 m away."),
]
Fov = Annotated[
    float | None,
    typer.Option(metavar="DEGREES", help="The horizontal field of view. Default: calibrated, or a typical webcam's."),
]
Method = Annotated[str | None, typer.Option(metavar="NAME", help="fused (the default), colour or mcd.")]
Mirror = Annotated[
    bool | None, typer.Option("--mirror/--no-mirror", help="Swap left and right. Default: only for a camera.")
]


def parse_boxes(texts: Sequence[str] | None) -> dict[str, Box]:
    boxes = {name: (x, y, w, h) for name, (x, y, w, h) in _named_numbers("--box", "X,Y,W,H", texts).items()}
    if len(boxes) > MAX_OBJECTS:
        raise InputError(f"at most {MAX_OBJECTS} objects can be tracked at once, not {len(boxes)}")
    return boxes


def parse_sizes(texts: Sequence[str] | None) -> dict[str, float]:
    return {name: as_size(metres) for name, (metres,) in _named_numbers("--size", "METRES", texts).items()}


def parse_resolution(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := parse_pair(text)):
        raise InputError(f"--resolution takes WxH, such as 1280x720, not {text!r:.40}")
    return sides


def parse_pair(text: str) -> tuple[int, int] | None:
    """The two numbers of a text such as 9x6."""
    found = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    return (int(found[1]), int(found[2])) if found else None


def _named_numbers(option: str, form: str, texts: Sequence[str] | None) -> dict[str, list[float]]:
    found = {}
    for text in texts or ():
        name, _, value = text.rpartition("=")  # the last, because a name may hold one
        try:
            numbers = [float(part) for part in value.split(",")]
        except ValueError:
            numbers = []
        if not name or len(numbers) != len(form.split(",")) or not all(map(math.isfinite, numbers)):
            raise InputError(f"{option} takes NAME={form} with finite numbers, not {text!r:.200}")
        if as_name(name) in found:
            raise InputError(f"{option} is given twice for {name!r}")
        found[name] = numbers
    return found
