"""The room's light, per channel."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.vision.fused.knobs import k
from arbridge.vision.jit import kernel

STANDARD = 100.0


def mean_light(pixels: np.ndarray) -> np.ndarray:
    return np.array(cv2.mean(pixels.reshape(-1, 1, 3))[:3], np.float32) + 2


def thumbnail(frame: np.ndarray) -> np.ndarray:
    samples = cv2.resize(frame, (128, 96), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(samples, (32, 24), interpolation=cv2.INTER_AREA).astype(np.float32)


@kernel
def change(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The factor, per channel, by which most of the picture got brighter. What moved, or clipped, is outvoted."""
    old, new, weight = before.reshape(-1, 3), after.reshape(-1, 3), weights.reshape(-1)
    factors = np.ones(3, np.float32)
    for c in range(3):
        factor, tolerance = np.float32(1), np.float32(1e3)
        for _ in range(4):
            was = now = np.float32(1e-6)
            for i in range(len(weight)):
                a, b = old[i, c] + np.float32(1), new[i, c] + np.float32(1)
                error = (b - factor * a) / (tolerance * (b + factor * a))
                vote = weight[i] / (np.float32(1) + error * error)
                was, now = was + vote * a, now + vote * b
            factor = now / was
            tolerance = min(tolerance * np.float32(0.4), np.float32(0.1))
        factors[c] = factor
    return factors


EVEN = np.ones((24, 32), np.float32)
