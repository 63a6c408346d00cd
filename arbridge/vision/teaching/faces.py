"""Whether a thing is a face, by the cascade of local binary patterns that comes with scikit-image."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import cv2
import numpy as np

from arbridge.vision.teaching.candidate import RingCandidate

if TYPE_CHECKING:
    from skimage.feature import Cascade

_SIZE, _SIDE = 52, 104
"""The thing's size in the patch that is searched, and the patch's side."""
_SMALLEST, _LARGEST = (24, 24), (84, 84)
_TILTS = 0, -22, 22
"""Degrees. The cascade knows only upright faces."""
_VOTES = 5
_SHARED = 0.5
"""How much of the face must be on the thing, or of the thing on the face."""


def is_face(thing: RingCandidate, grey: np.ndarray) -> bool:
    """`grey` is the size of the thing's mask. A face in profile, or in the dark, is missed."""
    # What stands out may be the hair alone, so the face is also looked for in what the thing encloses.
    hull = cv2.convexHull(cv2.findNonZero(thing.mask))
    enclosed = cv2.fillConvexPoly(np.zeros_like(thing.mask), hull, 1)
    centre = np.argwhere(enclosed).mean(axis=0)[::-1]
    size = 2 * np.sqrt(enclosed.sum() / np.pi)
    for tilt in _TILTS:
        warp = cv2.getRotationMatrix2D(centre, tilt, _SIZE / size)
        warp[:, 2] += np.subtract(_SIDE / 2, centre)
        patch, mask = (cv2.warpAffine(each, warp, (_SIDE, _SIDE)) for each in (grey, enclosed))
        for face in _cascade().detect_multi_scale(patch, 1.12, 1, _SMALLEST, _LARGEST, _VOTES):
            shared = mask[face["r"] : face["r"] + face["height"], face["c"] : face["c"] + face["width"]]
            if shared.sum() > _SHARED * min(shared.size, mask.sum()):
                return True
    return False


@cache
def _cascade() -> Cascade:
    # Importing these takes longer than starting the server.
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())
