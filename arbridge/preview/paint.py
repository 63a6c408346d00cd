"""Colours and the few shapes that everything is drawn from. Pictures are BGR and are drawn on in place."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from arbridge.state import Presence, Rect
from arbridge.vision.boxes import covering_rect

Colour = tuple[int, int, int]
Point = tuple[float, float]

BACKDROP: Colour = (22, 18, 16)
PANEL: Colour = (38, 31, 28)
CARD: Colour = (54, 45, 41)
TRACK: Colour = (82, 71, 66)
FAINT: Colour = (170, 158, 150)
INK: Colour = (246, 242, 240)
GOOD: Colour = (140, 214, 88)
WARNING: Colour = (70, 190, 255)
BAD: Colour = (98, 98, 248)

STATE_COLOURS = {Presence.TRACKED: GOOD, Presence.COASTING: WARNING, Presence.LOST: BAD}
OBJECT_COLOURS: tuple[Colour, ...] = (
    (255, 208, 72),
    (96, 226, 255),
    (226, 140, 255),
    (150, 240, 140),
    (255, 160, 170),
    (110, 165, 255),
)

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SHIFT = 4
"""Bits of sub-pixel precision, without which slow motion is drawn in steps."""


@lru_cache(maxsize=64)
def _font_scale(height: int) -> float:
    """OpenCV 4 and 5 draw different fonts for the same call, so measure the one at hand."""
    return 4 * height / cv2.getTextSize("H", _FONT, 4.0, 1)[0][1]


def _weight(height: int) -> int:
    return max(round(height / 16), 1)


@lru_cache(maxsize=1024)
def text_width(words: str, height: int) -> int:
    return cv2.getTextSize(words, _FONT, _font_scale(height), _weight(height))[0][0]


@lru_cache(maxsize=256)
def shortened(words: str, height: int, width: int) -> str:
    """`words` on one line of at most `width` pixels."""
    words = "".join(character if character.isprintable() else " " for character in words)
    if text_width(words, height) <= width:
        return words
    while words and text_width(words + "...", height) > width:
        words = words[:-1]
    return words + "..."


@lru_cache(maxsize=16)
def wrapped(words: str, height: int, width: int) -> tuple[str, ...]:
    lines = [""]
    for word in words.split():
        longer = f"{lines[-1]} {word}".lstrip()
        lines[-1:] = [longer] if not lines[-1] or text_width(longer, height) <= width else [lines[-1], word]
    return tuple(shortened(line, height, width) for line in lines)


def text(picture: np.ndarray, words: str, at: Point, height: int, colour: Colour = INK, *, align: float = 0.0) -> int:
    """Draw a line whose middle is level with `at`, and return its width. `align` is 0 for left, 1 for right."""
    width = text_width(words, height)
    origin = round(at[0] - width * align), round(at[1] + height * 0.36)
    cv2.putText(picture, words, origin, _FONT, _font_scale(height), colour, _weight(height), cv2.LINE_AA)
    return width


def fill(picture: np.ndarray, rect: Rect, colour: Colour) -> None:
    cv2.rectangle(picture, rect, colour, cv2.FILLED)


def plate(picture: np.ndarray, rect: Rect, colour: Colour, radius: int = 6) -> None:
    """A filled rectangle with round corners."""
    x, y, w, h = rect
    radius = min(radius, (w - 1) // 2, (h - 1) // 2)
    for centre in ((cx, cy) for cx in (x + radius, x + w - 1 - radius) for cy in (y + radius, y + h - 1 - radius)):
        cv2.circle(picture, centre, max(radius - 1, 0), colour, cv2.FILLED, cv2.LINE_AA)
    fill(picture, (x + radius, y, w - 2 * radius, h), colour)
    fill(picture, (x, y + radius, w, h - 2 * radius), colour)


def disc(picture: np.ndarray, centre: Point, radius: float, colour: Colour, thickness: int = cv2.FILLED) -> None:
    cv2.circle(picture, _fixed(centre).tolist(), round(radius * 2**_SHIFT), colour, thickness, cv2.LINE_AA, _SHIFT)


def line(
    picture: np.ndarray, points: Sequence[Point] | np.ndarray, colour: Colour, width: int, *, closed: bool = False
) -> None:
    cv2.polylines(picture, [_fixed(points)], closed, colour, width, cv2.LINE_AA, _SHIFT)


def faint_lines(picture: np.ndarray, ends: np.ndarray, colour: Colour, strength: float) -> None:
    """Thin lines that the picture shows through. `ends` is N × 2 × 2."""
    if not len(ends):
        return
    low, high = ends.min(axis=(0, 1)) - 1, ends.max(axis=(0, 1)) + 1
    x, y, w, h = covering_rect((*low, *(high - low)), (picture.shape[1], picture.shape[0]))
    if w and h:
        region = picture[y : y + h, x : x + w]
        lined = cv2.polylines(region.copy(), list(_fixed(ends - (x, y))), False, colour, 1, cv2.LINE_AA, _SHIFT)
        cv2.addWeighted(lined, strength, region, 1 - strength, 0, region)


def _fixed(points: Point | Sequence[Point] | np.ndarray) -> np.ndarray:
    """OpenCV puts a pixel's centre at whole numbers, and arbridge at halves."""
    return np.rint((np.clip(points, -1e5, 1e5) - 0.5) * 2**_SHIFT).astype(np.int32)
