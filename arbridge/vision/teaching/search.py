"""Find the object round a point when its size is not known: cut at several sizes and keep the best outline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.vision.teaching.cut import cut_out, heaviest_part, without_small_holes
from arbridge.vision.teaching.patch import Patch

_TRIAL_SIDE, _FINAL_SIDE = 52, 128
_MARGIN = 0.2
_ODDS = 0.15
_GUESS_REACH = 0.5
_KEEP = 1.0
"""How strongly the final cut holds to the trial that it refines."""
_SPILL, _SOLIDITY = 1.7, 0.45
_LEAST_STEP = 7
"""Levels by which colour changes across half of a real outline. Less is a wall's shading, or noise."""


@dataclass(frozen=True)
class Anchor:
    """A point at which the object probably lies: by `odds`, fading over `reach` of a crop's radius."""

    x: float
    y: float
    odds: float
    reach: float


class Crop:
    """A disc round the anchor that is supposed to hold the whole object."""

    def __init__(self, frame: np.ndarray, anchor: Anchor, radius: float, side: int) -> None:
        box = anchor.x - radius, anchor.y - radius, 2 * radius, 2 * radius
        self.patch = Patch(frame, box, margin=_MARGIN, side=side)
        self.reach = np.hypot(self.patch.across, self.patch.down)
        self.outside = self.reach > 1
        self.outside[[0, -1]] = self.outside[:, [0, -1]] = True
        self._nearness = 1 / (1 + (self.reach / anchor.reach) ** 2) ** 2
        self._prior = _ODDS + anchor.odds * self._nearness

    def cut(self, like: np.ndarray | None = None) -> np.ndarray:
        """The probability of the one connected object at the anchor, starting from an earlier one if given."""
        if like is None:
            prior, guess = self._prior, np.maximum(2 - 2 * (self.reach / _GUESS_REACH) ** 2, -3)
        else:
            sides = 2 * cv2.resize(like, self.reach.shape[::-1]) - 1
            prior, guess = self._prior + _KEEP * sides, 4 * sides
        return without_small_holes(heaviest_part(cut_out(self.patch, self.outside, prior, guess), self._nearness**2))

    def frame_mask(self, cut: np.ndarray) -> np.ndarray:
        """`cut` as a frame-sized mask: empty if its outline follows nothing in the picture."""
        block = np.ones((5, 5), np.uint8)
        outline = cv2.morphologyEx((cut > 0.5).view(np.uint8), cv2.MORPH_GRADIENT, block[:3, :3]) > 0
        steps = cv2.morphologyEx(cv2.blur(self.patch.picture, (5, 5)), cv2.MORPH_GRADIENT, block)[outline]
        return self.patch.frame_mask(cut * (len(steps) > 0 and np.median(steps.max(axis=1)) >= _LEAST_STEP))


def search(frame: np.ndarray, anchor: Anchor, radii: Sequence[float], size_bonus: float) -> tuple[Crop, np.ndarray]:
    """The crop, of those with `radii`, that gives the most object-like cut, and the probability of that cut.

    Print on an object has as good an outline as the object, so `size_bonus` favours the larger.
    """
    trials = []
    for radius in radii:
        crop = Crop(frame, anchor, radius, _TRIAL_SIDE)
        cut = crop.cut()
        across = np.sqrt(cut.sum() + 1) * radius / crop.patch.side
        trials.append((_merit(crop.patch, cut) + size_bonus * np.log(across), radius, cut))
    _, radius, cut = max(trials, key=lambda trial: trial[0])
    crop = Crop(frame, anchor, radius, _FINAL_SIDE)
    return crop, crop.cut(like=cut)


def _merit(patch: Patch, cut: np.ndarray) -> float:
    """High if the outline runs along edges, the object's colours stop at it, and the shape is solid."""
    found = cut > 0.5
    solid = found.view(np.uint8)
    ties = np.concatenate([patch.ties[0][np.diff(found, axis=1)], patch.ties[1][np.diff(found, axis=0)]])
    if len(ties) < 12:
        return -np.inf
    beyond = cv2.dilate(solid, np.ones((9, 9), np.uint8)) > solid
    spill = patch.colour_probability(cut, 1 - cut)[beyond].mean()
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(solid))) + len(ties) / 3
    return float(_SOLIDITY * min(found.sum() / hull, 1) - ties.mean() - _SPILL * spill)
