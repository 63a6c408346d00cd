"""Smooth shapes, gradients and soft shadows, for painting the room and its props."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

Colour = tuple[int, int, int]
"""Red, green, blue."""

_FRACTION_BITS = 4


def rectangle(x: float, y: float, w: float, h: float, radius: float = 0.0) -> np.ndarray:
    """An outline, with corners rounded by `radius`."""
    left, top, right, bottom = x + radius, y + radius, x + w - radius, y + h - radius
    centres = np.repeat([(right, bottom), (left, bottom), (left, top), (right, top)], 9, axis=0)
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, 9)).ravel() * np.pi / 2
    return centres + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def ellipse(x: float, y: float, across: float, down: float | None = None) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    return np.column_stack([x + across * np.cos(angles), y + (down or across) * np.sin(angles)])


def blade(base: ArrayLike, tip: ArrayLike, width: float) -> np.ndarray:
    """A leaf's outline: widest near its base, and pointed."""
    along, share = np.subtract(tip, base), np.linspace(0, 1, 32)[:, None]
    side = along[::-1] * (1, -1) / np.hypot(*along) * width / 2 * np.sin(np.pi * share**0.72)
    middle = np.add(base, along * share)
    return np.vstack([middle + side, (middle - side)[::-1]])


class Canvas:
    """A BGR picture being painted from back to front."""

    def __init__(self, width: int, height: int, colour: Colour) -> None:
        self.pixels = np.tile(np.array(colour[::-1], np.uint8), width * height).reshape(height, width, 3)

    def fill(
        self, outline: ArrayLike, colour: Colour, bottom: Colour | None = None, *, alpha: float = 1.0, soft: int = 0
    ) -> None:
        """Fill with `colour`, fading downwards to `bottom`, with edges blurred over about `soft` pixels."""
        points = np.asarray(outline, float)
        limit = self.pixels.shape[1::-1]
        left, top = (points.min(axis=0) - 2 * soft - 2).clip(0, limit).astype(int)
        right, low = (points.max(axis=0) + 2 * soft + 3).clip(0, limit).astype(int)
        region = self.pixels[top:low, left:right]
        if not region.size:
            return
        mask = np.zeros(region.shape[:2], np.uint8)
        cv2.fillPoly(mask, [_fixed(points - (left, top))], (255,), cv2.LINE_AA, _FRACTION_BITS)
        for _ in range(3 if soft else 0):
            mask[:] = cv2.blur(mask, (soft | 1, soft | 1))
        shades = np.linspace(colour[::-1], (bottom or colour)[::-1], len(region)).round().astype(np.uint8)
        weight = mask * np.float32(alpha / 255)
        region[:] = cv2.blendLinear(cv2.repeat(shades[:, None], 1, region.shape[1]), region, weight, 1 - weight)

    def shadow(self, outline: ArrayLike, soft: int, alpha: float = 0.35) -> None:
        self.fill(outline, (14, 16, 28), alpha=alpha, soft=soft)

    def line(self, points: ArrayLike, colour: Colour, thickness: int = 1) -> None:
        cv2.polylines(self.pixels, [_fixed(points)], False, colour[::-1], thickness, cv2.LINE_AA, _FRACTION_BITS)

    def text(self, words: str, at: tuple[int, int], scale: float, colour: Colour, thickness: int = 1) -> None:
        cv2.putText(self.pixels, words, at, cv2.FONT_HERSHEY_DUPLEX, scale, colour[::-1], thickness, cv2.LINE_AA)

    def mottle(self, random: np.random.Generator, grains: Sequence[tuple[int, float]]) -> None:
        """Vary the brightness like plaster, paper and cloth: each grain is a size in pixels and a strength."""
        height, width = self.pixels.shape[:2]
        gain = np.ones((height, width), np.float32)
        for size, strength in grains:
            field = random.standard_normal((height // size + 2, width // size + 2), np.float32) * strength
            gain += cv2.resize(field, (width, height))
        scaled = cv2.cvtColor(cv2.convertScaleAbs(gain, alpha=200), cv2.COLOR_GRAY2BGR)
        cv2.multiply(self.pixels, scaled, dst=self.pixels, scale=1 / 200)


def _fixed(points: ArrayLike) -> np.ndarray:
    return np.rint(np.multiply(points, 1 << _FRACTION_BITS)).astype(np.int32)
