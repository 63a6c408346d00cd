"""The first mask of an object from one click on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import grown, union
from arbridge.vision.teaching.box import mask_from_box
from arbridge.vision.teaching.cut import cut_out, heaviest_part, without_small_holes
from arbridge.vision.teaching.patch import Patch

_WINDOWS = (0.1, 0.2, 0.35, 0.55, 0.85)
"""A click tells no size, so each of these is tried: shares of the frame's shorter side."""
_TRIAL_SIDE, _FINAL_SIDE = 56, 128
_MARGIN = 0.2
_REGROW = 1.4
_CLICK_ODDS, _CLICK_REACH = 4.0, 0.2
_ODDS = 0.1
_SIZE_BONUS = 0.05
"""Print on an object has as sharp an outline as the object, so the larger of two good outlines wins."""
_LEAST_WINDOW = 12.0


@dataclass(frozen=True)
class _Trial:
    """The object under the click, supposing that it lies within one window."""

    window: Box
    patch: Patch
    odds: np.ndarray

    @classmethod
    def of(cls, frame: np.ndarray, point: tuple[float, float], window: Box, side: int) -> _Trial:
        patch = Patch(frame, window, margin=_MARGIN, side=side)
        x, y = ((point[axis] - window[axis]) / window[axis + 2] * 2 - 1 for axis in (0, 1))
        nearness = 1 / (1 + ((patch.across - x) ** 2 + (patch.down - y) ** 2) / _CLICK_REACH**2) ** 2
        outside = np.maximum(abs(patch.across), abs(patch.down)) > 1
        odds = cut_out(patch, outside, _ODDS + _CLICK_ODDS * nearness)
        return cls(window, patch, heaviest_part(odds, nearness**2))

    def next_window(self, point: tuple[float, float]) -> Box:
        """Centred on what was found, which the click need not have been."""
        found = self.odds > 0
        if not found.any():
            return self.window
        return union(grown(self.patch.frame_box(found), _REGROW), _square(point, _LEAST_WINDOW))

    def merit(self) -> float:
        """How much of the outline runs along edges, and a little for size."""
        found = without_small_holes(self.odds) > 0.5
        ties = np.concatenate([self.patch.ties[0][np.diff(found, axis=1)], self.patch.ties[1][np.diff(found, axis=0)]])
        if not len(ties):
            return -np.inf
        area = found.sum() / self.patch.side**2 * self.window[2] * self.window[3]
        return float(_SIZE_BONUS * np.log(area) / 2 - ties.mean())


def mask_from_point(frame: np.ndarray, point: tuple[float, float]) -> np.ndarray:
    """A frame-sized uint8 mask, never empty, of the object under `point`."""
    windows = [_square(point, max(share * min(frame.shape[:2]), _LEAST_WINDOW)) for share in _WINDOWS]
    first = [_Trial.of(frame, point, window, _TRIAL_SIDE) for window in windows]
    centred = [_Trial.of(frame, point, trial.next_window(point), _TRIAL_SIDE) for trial in first]
    best = max(centred, key=_Trial.merit)
    final = _Trial.of(frame, point, best.next_window(point), _FINAL_SIDE)
    mask = final.patch.frame_mask(without_small_holes(final.odds))
    return mask if mask.any() else mask_from_box(frame, windows[0])


def _square(centre: tuple[float, float], side: float) -> Box:
    return centre[0] - side / 2, centre[1] - side / 2, side, side
