"""The first mask of an object in a box."""

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import covering_rect, grown

_WORKING_SIDE = 128


def mask_from_box(frame: np.ndarray, box: Box) -> np.ndarray:
    """A frame-sized uint8 mask, never empty, of the object that `box` holds."""
    size = frame.shape[1], frame.shape[0]
    x, y, w, h = covering_rect(grown(box, 1.4), size)
    shrink = min(1.0, _WORKING_SIDE / max(w, h))
    small = cv2.resize(frame[y : y + h, x : x + w], (max(round(w * shrink), 4), max(round(h * shrink), 4)))
    across = ((np.arange(small.shape[1]) + 0.5) * w / small.shape[1] + x - box[0]) / box[2] * 2 - 1
    down = ((np.arange(small.shape[0]) + 0.5) * h / small.shape[0] + y - box[1]) / box[3] * 2 - 1
    oval = np.hypot(across, down[:, None]) <= 1
    labels = np.where(np.maximum(abs(across), abs(down[:, None])) <= 1, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
    if (labels == cv2.GC_BGD).sum() > 10 and oval.sum() > 10:
        cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    found = labels & 1 if (labels & 1).sum() > 0.2 * oval.sum() else oval.view(np.uint8)
    mask = np.zeros(frame.shape[:2], np.uint8)
    mask[y : y + h, x : x + w] = (cv2.resize(found * np.uint8(255), (w, h)) > 127) * np.uint8(255)
    return mask
