"""A part of a frame, prepared for cutting an object out of it."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import covering_rect
from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.shrinking import resampled

_CHROMA_WEIGHT = 2.5
_TEXTURE_WEIGHT = 2.5
_NOISE = 3.0
"""Levels of 8-bit Lab. Contrast is stretched, but not until noise looks like structure."""
_MOST_ZOOM = 4.0
_LONGEST_SIDE = 400
_PALETTE = 96
_COLOUR_BLUR = 0.07
_GRID = 12
_NEARBY = 0.32
"""How far a pixel's colour counts as evidence, as a share of the patch."""
_EDGE_FALL = 1.35
_UNTHREADED = 200_000
"""Multiplications that OpenBLAS still does on the calling thread."""


class Patch:
    """The frame in and round `box`, at a working size, in colours of unit contrast.

    Parameters
    ----------
    margin
        How much of the surroundings to take, as a share of the box's mean side.
    side
        The box's mean side in working pixels. A tiny or a very long box gets fewer.

    Attributes
    ----------
    across, down
        Where each column and each row lies: −1 and 1 are the box's sides. They broadcast against each other.
    ties
        How alike each pixel is to the one on its right, and to the one below it: 0 to 1.
    """

    def __init__(self, frame: np.ndarray, box: Box, *, margin: float, side: int) -> None:
        self._frame_shape = frame.shape[:2]
        mean_side = (box[2] * box[3]) ** 0.5
        pad = margin * mean_side
        around = box[0] - pad, box[1] - pad, box[2] + 2 * pad, box[3] + 2 * pad
        x, y, w, h = self._rect = covering_rect(around, (frame.shape[1], frame.shape[0]))
        zoom = min(side / mean_side, _MOST_ZOOM, _LONGEST_SIDE / max(w, h))
        width, height = max(round(w * zoom), 4), max(round(h * zoom), 4)
        self.side = zoom * mean_side
        self.picture = resampled(frame[y : y + h, x : x + w], (width, height))
        self.across = _positions(x - box[0], w, width, box[2])[None, :]
        self.down = _positions(y - box[1], h, height, box[3])[:, None]

        self.colours = _unit_contrast(self.picture)
        steps = [_lengths(np.diff(self.colours, axis=axis)) for axis in (1, 0)]
        usual = np.float32((steps[0].mean() + steps[1].mean()) / 2 + 1e-3)
        self.ties = [np.exp(-_EDGE_FALL * step / usual) for step in steps]

        palette, shades = _quantise(np.dstack([self.colours, _TEXTURE_WEIGHT * _roughness(self.colours)]))
        places = (np.arange(height) * _GRID // height)[:, None] * _GRID + np.arange(width) * _GRID // width
        self._cells = places * _PALETTE + shades
        self._alike = _bell(_lengths(palette[:, None] - palette) / _COLOUR_BLUR)
        near = _bell(np.subtract.outer(np.arange(_GRID), np.arange(_GRID)) / (_GRID * _NEARBY))
        self._near = np.kron(near, near)

    def colour_probability(self, on_object: np.ndarray, on_background: np.ndarray) -> np.ndarray:
        """P(object | colour, place) for each pixel, given how much each pixel counts for either side."""
        return bayes_table(self._density(on_object), self._density(on_background), unseen=0.5).take(self._cells)

    def frame_mask(self, probability: np.ndarray) -> np.ndarray:
        """The frame-sized mask of where `probability`, smoothly enlarged, is over a half."""
        x, y, w, h = self._rect
        mask = np.zeros(self._frame_shape, np.uint8)
        enlarged = resampled((probability * 255).astype(np.uint8), (w, h))
        mask[y : y + h, x : x + w] = cv2.threshold(enlarged, 127, 255, cv2.THRESH_BINARY)[1]
        return mask

    def _density(self, weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(self._cells.ravel(), weights.ravel(), _GRID**2 * _PALETTE).astype(np.float32)
        return _product(_product(self._near, counts.reshape(-1, _PALETTE)), self._alike)


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """``left @ right``, a few rows at a time. A bigger product wakes BLAS's threads, which spin long after."""
    rows = _UNTHREADED // right.size
    return np.concatenate([left[at : at + rows] @ right for at in range(0, len(left), rows)])


def _positions(start: float, length: int, count: int, extent: float) -> np.ndarray:
    return ((start + (np.arange(count) + 0.5) * length / count) / extent * 2 - 1).astype(np.float32)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _bell(sigmas: np.ndarray) -> np.ndarray:
    """A Gaussian, cut off before its tail becomes denormal, which is slow to multiply."""
    return np.where(abs(sigmas) < 6, np.exp(-np.minimum(sigmas**2, 36) / 2), 0).astype(np.float32)


def _unit_contrast(picture: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab) * np.array([1, _CHROMA_WEIGHT, _CHROMA_WEIGHT], np.float32)
    lab -= np.array(cv2.mean(lab)[:3], np.float32)
    return lab / np.float32(np.sqrt(3 * np.mean(lab**2)) + _NOISE)


def _roughness(colours: np.ndarray) -> np.ndarray:
    """Tells fur from a wall, or a car from its smoke, where colour cannot."""
    return np.sqrt(cv2.GaussianBlur(_lengths(colours - cv2.GaussianBlur(colours, (0, 0), 1)), (0, 0), 1.5))


def _quantise(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A palette fitted by a few rounds of k-means, and each pixel's entry. OpenCV's k-means is not repeatable."""

    def nearest(points: np.ndarray) -> np.ndarray:
        scores = _product(points, palette.T)
        scores -= (palette**2).sum(axis=1) / 2
        return scores.argmax(axis=1)

    pixels = features.reshape(-1, features.shape[2])
    sample = pixels[np.random.default_rng(0).integers(0, len(pixels), 24 * _PALETTE)]
    palette = sample[:_PALETTE].copy()
    for _ in range(3):
        entries = nearest(sample)
        np.add.at(palette, entries, sample)
        palette /= np.bincount(entries, minlength=_PALETTE)[:, None] + 1
    return palette, nearest(pixels).reshape(features.shape[:2])
