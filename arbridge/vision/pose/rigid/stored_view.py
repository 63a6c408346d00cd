"""A stored picture, made into a frame that a tracker can be taught from."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.lens import lens_from_fov
from arbridge.state import Box, Lens
from arbridge.vision.view import View


def in_a_frame(view: View) -> tuple[np.ndarray, Box, np.ndarray, Lens]:
    """As if it had been in the middle of a typical webcam's frame."""
    margin = max(view.mask.shape) // 2
    picture, mask = (
        cv2.copyMakeBorder(each, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
        for each in (view.picture, view.mask)
    )
    x, y, w, h = view.box
    focal = lens_from_fov(1000, 1000).fx / 1000 * max(w, h) / min(max(view.share, 0.01), 1.0)
    lens = Lens(mask.shape[1], len(mask), focal, focal, margin + x + w / 2, margin + y + h / 2)
    return picture, (x + margin, y + margin, w, h), mask, lens
