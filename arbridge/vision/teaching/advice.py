"""Plain words for a player whose object will be hard to follow."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.colour.model import frame_share
from arbridge.vision.view import View

_SMALL = 0.04
"""Of the frame's longer side: 26 px of 640."""
_CLEAR = 0.75
"""The quality of a mask below which it is likely to be wrong."""
_DISTINCT = 0.2
"""The least share of the frame's pixels of the object's colours that should be the object's own."""
_ALIKE = 0.6
"""A Bhattacharyya coefficient."""
_BINS = (10, 40, 40)


def advise(view: View, others: Mapping[str, Sequence[View]]) -> list[str]:
    """What is wrong with a newly taught object, given the other objects by name. Nothing for a good choice."""
    advice = []
    if view.share < _SMALL:
        advice.append("It is very small in the picture. Hold it closer, or choose something bigger.")
    colours = _histogram(view.picture[view.mask > 0])
    if view.quality is None or view.quality < _CLEAR:
        share = frame_share(view)
        if colours @ bayes_table(share * colours, (1 - share) * _histogram(view.room)) < _DISTINCT:
            advice.append(
                "It has the colours of the room. Something brighter, or a plainer background, will work better."
            )
        elif view.quality is not None:
            advice.append("Its outline is unclear. Hold it still before a plainer background, or draw a box round it.")
    for name, views in others.items():
        if any(np.sqrt(colours * _histogram(other.picture[other.mask > 0])).sum() > _ALIKE for other in views):
            advice.append(f"It looks much like {name!r}, and the two may be confused. Choose another colour.")
    return advice


def _histogram(colours: np.ndarray) -> np.ndarray:
    """The flat, smoothed density of N × 3 BGR colours: coarse in brightness, fine in chroma."""
    if not len(colours):
        return np.zeros(np.prod(_BINS), np.float32)
    counts = cv2.calcHist([cv2.cvtColor(colours[None], cv2.COLOR_BGR2YCrCb)], [0, 1, 2], None, _BINS, [0, 256] * 3)
    return np.einsum("yvu,ya,vb,uc->abc", counts, *map(_blur, _BINS), optimize=True).ravel() / len(colours)


def _blur(bins: int) -> np.ndarray:
    """The matrix that shares each bin's count with its neighbours."""
    spread = np.exp(-(np.subtract.outer(np.arange(bins), np.arange(bins)) ** 2) / (2 * 0.7**2))
    return spread / spread.sum(axis=1, keepdims=True)
