"""How well two masks agree. For boxes there is `arbridge.vision.boxes.overlap`."""

import numpy as np


def iou(a: np.ndarray, b: np.ndarray) -> float:
    """Intersection over union of the pixels that are not zero: DAVIS's J. It is 0 if both masks are empty."""
    return np.count_nonzero(np.logical_and(a, b)) / max(np.count_nonzero(np.logical_or(a, b)), 1)
