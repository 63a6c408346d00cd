"""The observations that the two papers' methods report before their first step."""

import cv2
import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.observation import Observation


def seen_as_taught(box: Box, mask: np.ndarray) -> Observation:
    """The object in the frame that it was taught in, where the frame-sized `mask` marks it."""
    x, y, w, h = cv2.boundingRect(mask)
    matte = mask[y : y + h, x : x + w].copy()
    size = mask.shape[1], mask.shape[0]
    return Observation(Presence.TRACKED, box, 1.0, size, max(box[2:]), matte=matte, mask_rect=(x, y, w, h))


def never_seen() -> Observation:
    """A recalled object before its first frame."""
    return Observation(Presence.LOST, (0.0, 0.0, 0.0, 0.0), 0.0, (0, 0), 0.0)
