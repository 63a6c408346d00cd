"""The first mask of an object held in a ring, without the hand that holds it."""

import cv2
import numpy as np

from arbridge.vision.teaching.cut import cut_out, heaviest_part, probability, without_small_holes
from arbridge.vision.teaching.patch import Patch

_SIDE = 128
_MARGIN = 0.2
_CENTRE_ODDS, _ODDS_FALL = 0.5, 0.5
_CORE = 0.35
"""The object covers much of this share of the ring's radius."""
_RIM = 0.8
_SKIN = (30, 135, 85), (255, 173, 127)
"""The range of Y, Cr and Cb that skin of any shade has under white light."""
_INSISTENCE = (0.0, 0.6, 1.5)


def mask_from_ring(frame: np.ndarray, ring: tuple[float, float, float]) -> np.ndarray:
    """A frame-sized uint8 mask of the object in the middle of `ring` (x, y, radius).

    The wall and the arm both go on outside the ring, which marks them as background. If that leaves the middle
    empty, the hand itself is the object, and the middle is insisted on until something is found there.
    """
    x, y, radius = ring
    patch = Patch(frame, (x - radius, y - radius, 2 * radius, 2 * radius), margin=_MARGIN, side=_SIDE)
    reach = np.hypot(patch.across, patch.down)
    core, nearness = reach < _CORE, np.exp(-((reach / (2 * _CORE)) ** 2))
    outside = (reach > 1) | _holding_hand(patch.picture, reach)
    for insistence in _INSISTENCE:
        odds = cut_out(patch, outside, _CENTRE_ODDS - _ODDS_FALL * reach**2 + insistence * nearness)
        odds = heaviest_part(odds, nearness)
        if np.count_nonzero(odds[core] > 0) > 0.25 * np.count_nonzero(core):
            return patch.frame_mask(without_small_holes(odds))
    return patch.frame_mask(probability(10 * (_RIM - reach)))


def _holding_hand(picture: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Skin that comes in from the rim; none if it fills the middle too, for then it is, or is like, the object."""
    skin = cv2.inRange(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb), np.array(_SKIN[0]), np.array(_SKIN[1]))
    _, labels = cv2.connectedComponents(cv2.morphologyEx(skin, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    hand = np.isin(labels, labels[reach > _RIM]) & (labels > 0)
    core = reach < _CORE
    return hand if np.count_nonzero(hand & core) < 0.4 * np.count_nonzero(core) else np.zeros_like(hand)
