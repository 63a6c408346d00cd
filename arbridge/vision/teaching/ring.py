"""The first mask of an object held in a ring, without the hand that holds it."""

import cv2
import numpy as np

from arbridge.vision.teaching.search import Anchor, Crop, search

_RADII = (1.1, 0.95, 0.8, 0.65, 0.5)
"""Shares of the ring's radius."""
_ODDS, _REACH = 1.5, 0.4
_SIZE_BONUS = 0.15
_CORE = 0.4
"""The middle of a crop, as a share of its radius."""


def mask_from_ring(frame: np.ndarray, ring: tuple[float, float, float]) -> np.ndarray:
    """A frame-sized uint8 mask of what is in the middle of `ring` (x, y, radius); empty if nothing stands out there.

    The wall and the arm go on outside the ring, which marks them as background. Fingers do not, so they are known by
    their colour.
    """
    x, y, radius = ring
    crop, cut = search(frame, Anchor(x, y, _ODDS, _REACH), [radius * share for share in _RADII], _SIZE_BONUS)
    hand = _holding_hand(crop, cut > 0.5)
    if hand.any():
        crop.outside |= hand
        cut = crop.cut(like=cut)
    return crop.frame_mask(cut)


def _holding_hand(crop: Crop, found: np.ndarray) -> np.ndarray:
    """Skin that comes in from the edge of `found`. None if it fills the middle: then the hand is the object."""
    hue, saturation, value = cv2.split(cv2.cvtColor(crop.patch.picture, cv2.COLOR_BGR2HSV))
    # Light or dark, skin has one hue, between red and orange, and is neither grey nor vivid.
    warm = ((hue <= 17) | (hue >= 177)) & (saturation > 40) & (value > 30)
    block = np.ones((3, 3), np.uint8)
    skin = cv2.morphologyEx((warm & (saturation < 175)).view(np.uint8), cv2.MORPH_OPEN, block)
    labels = cv2.connectedComponents(skin)[1].astype(np.intp)
    core = found & (crop.reach < _CORE)
    if _fills(warm, core):  # a pale side of an orange ball is no hand, so this one must go on beyond the object
        reaching = np.bincount(labels.ravel(), ~found.ravel()) > 0.2 * np.bincount(labels.ravel())
    else:
        reaching = np.bincount(labels.ravel(), cv2.dilate((~found).view(np.uint8), block).ravel()) > 0
    hand = reaching[labels] & (labels > 0)
    return np.zeros_like(hand) if _fills(hand, core) else hand


def _fills(pixels: np.ndarray, core: np.ndarray) -> bool:
    return bool(np.count_nonzero(pixels & core) >= 0.35 * np.count_nonzero(core))
