"""The first mask of an object in a box."""

import numpy as np

from arbridge.state import Box
from arbridge.vision.teaching.cut import cut_out, probability, without_small_holes
from arbridge.vision.teaching.patch import Patch

_SIDE = 128
_MARGIN = 0.25
_SLACK = 1.02
"""An object may poke this far out of its box without its colours being taken for the background's."""
_CENTRE_ODDS, _ODDS_FALL = 0.35, 0.15
_SPANNED = 0.85
"""Even a loosely drawn box has some of its object in every row and column of this middle part."""
_NUDGE, _MOST_NUDGE = 0.15, 0.55
_LEAST_SPAN = 0.62
"""A mask that spans less of its box than this is probably only a part of the object."""
_MOST_FORCED = 0.8
_SURE = 0.8
"""Log-odds that some part of any visible object reaches."""
_LEAST_CHROMA, _GREY_FILL = 0.03, 0.4
"""Brightness alone proves little, so in a grey picture the mask is pressed to fill this much of its box."""
_LEAST_FILL = 0.04


def mask_from_box(frame: np.ndarray, box: Box) -> np.ndarray:
    """A frame-sized uint8 mask, never empty, of the object that `box` holds.

    The less the picture tells the object from its surroundings, the nearer the mask comes to the box's oval.
    """
    patch = Patch(frame, box, margin=_MARGIN, side=_SIDE)
    reach = np.maximum(abs(patch.across), abs(patch.down))
    radius_squared = patch.across**2 + patch.down**2
    inside, outside = reach <= 1, reach > _SLACK
    if not outside.any():
        outside = reach > 1 / _SLACK
    prior = _CENTRE_ODDS - _ODDS_FALL * radius_squared

    def towards_the_sides(before: np.ndarray, odds: np.ndarray) -> np.ndarray:
        rows = np.maximum(1 - odds.max(axis=1, keepdims=True), 0) * (abs(patch.down) < _SPANNED)
        columns = np.maximum(1 - odds.max(axis=0, keepdims=True), 0) * (abs(patch.across) < _SPANNED)
        return np.minimum(before + _NUDGE * (rows + columns), prior + _MOST_NUDGE)

    odds = np.where(inside, cut_out(patch, outside, prior, 4 * prior, towards_the_sides), -9)
    oval = np.clip(3 * (1 - radius_squared), -1, 1)
    doubt = max(_SURE - float(odds.max()), 0)
    colourless = np.abs(patch.colours[..., 1:]).mean() < _LEAST_CHROMA
    least_area = _GREY_FILL * colourless * np.count_nonzero(inside)
    for force in doubt + np.linspace(0, _MOST_FORCED, 9):
        forced = odds + force * oval
        if _span(forced > 0, inside) >= _LEAST_SPAN and np.count_nonzero(forced > 0) >= least_area:
            break
    if np.count_nonzero(forced > 0) >= _LEAST_FILL * np.count_nonzero(inside):
        mask = patch.frame_mask(without_small_holes(forced))
        if mask.any():
            return mask
    return patch.frame_mask(probability(oval))


def _span(found: np.ndarray, inside: np.ndarray) -> float:
    """The share of the box's columns, or of its rows if that is less, that have something `found` in them."""
    return min(found.any(axis).sum() / max(inside.any(axis).sum(), 1) for axis in (0, 1))
