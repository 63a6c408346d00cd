"""The colour model: trained off-line (equation 1), adapted on-line (equation 2)."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.colour.uv import BINS, count_cells, uv_cells
from arbridge.vision.view import View

SMOOTHING = 1.5

_FRAME_ASPECT = 2 / 3
"""A view does not record its frame's shape. This lies between 4:3 and 16:9."""


class ColourModel:
    """P(object | U, V) as a flat look-up `table`.

    `training` holds two histograms: the object's and the background's. `gamma` is their weight against the last
    `window` frames that `adapt` was shown. Those are blurred by `smoothing` cells: with bare counts, a colour that
    was never in a blob has probability 0, so it can never join one and be learnt.
    """

    def __init__(self, training: np.ndarray, *, gamma: float, window: int, smoothing: float) -> None:
        self.table = self._trained = bayes_table(*training)
        self._smoothing = smoothing
        self._gamma = np.float32(gamma)
        self._recent: deque[np.ndarray] = deque(maxlen=window)

    def adapt(self, counts: np.ndarray) -> None:
        """Take in the two histograms of one more segmented frame."""
        if self._smoothing:
            planes = counts.reshape(2, BINS, BINS)
            counts = np.array([cv2.GaussianBlur(plane, (0, 0), self._smoothing).ravel() for plane in planes])
        self._recent.append(counts)
        recent = bayes_table(*np.sum(self._recent, axis=0))
        self.table = self._gamma * self._trained + (1 - self._gamma) * recent


def count_views(views: Iterable[View]) -> np.ndarray:
    """The object's and the background's histograms over the frames that `views` came from, each frame counting 1."""
    return np.sum([_count_view(view) for view in views], axis=0)


def _count_view(view: View) -> np.ndarray:
    on_object = count_cells(uv_cells(view.picture), view.mask)
    in_room = count_cells(uv_cells(view.room[None])) if len(view.room) else np.zeros_like(on_object)
    share = frame_share(view)
    return np.array([share * on_object / max(on_object.sum(), 1), (1 - share) * in_room / max(in_room.sum(), 1)])


def frame_share(view: View) -> float:
    """P(object): about how much of its frame the object covered."""
    return min(np.count_nonzero(view.mask) / ((max(view.box[2:]) / view.share) ** 2 * _FRAME_ASPECT), 0.99)
