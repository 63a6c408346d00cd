"""ORB features, by which a printed object is recognised at any roll and scale, even from a part of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

_BORDER = 12
_RATIO, _MOST_BITS = 0.85, 70
_LEAST_INLIERS = 6
_TOLERANCE = 4.0


class Features(NamedTuple):
    pixels: np.ndarray
    descriptors: np.ndarray

    @classmethod
    def of(cls, grey: np.ndarray, mask: np.ndarray | None, count: int, levels: int) -> Features:
        orb = cv2.ORB.create(count, 1.3, levels, _BORDER, 0, 2, cv2.ORB_FAST_SCORE, 21, 12)
        keypoints, descriptors = orb.detectAndCompute(grey, mask)
        if not len(keypoints):
            return cls(np.zeros((0, 2), np.float32), np.zeros((0, 32), np.uint8))
        return cls(np.asarray(cv2.KeyPoint.convert(keypoints)), descriptors)


def best_similarity(stored: Sequence[Features], live: Features) -> tuple[int, np.ndarray] | None:
    """Which of `stored` most features of `live` agree on (RANSAC), and the 2 × 3 similarity from it to `live`."""
    best, most = None, _LEAST_INLIERS - 1
    for n, each in enumerate(stored):
        if min(len(each.pixels), len(live.pixels)) <= most:
            continue
        bits, nearest = cv2.batchDistance(
            each.descriptors, live.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2
        )
        clear = np.flatnonzero((bits[:, 0] < _RATIO * bits[:, 1]) & (bits[:, 0] < _MOST_BITS))
        if len(clear) <= most:
            continue
        found = live.pixels[np.asarray(nearest, np.int64)[clear, 0]]
        similarity, inliers = cv2.estimateAffinePartial2D(
            each.pixels[clear], found, ransacReprojThreshold=_TOLERANCE, maxIters=100, refineIters=0
        )
        if similarity is not None and 0.4 < np.hypot(*similarity[0, :2]) < 2.5 and inliers.sum() > most:
            best, most = (n, similarity), int(inliers.sum())
    return best
