"""Small drawn scenes whose truth is known."""

import cv2
import numpy as np


def room(size=(320, 240), seed=0):
    """A greyish, softly mottled wall."""
    rng = np.random.default_rng(seed)
    blotches = rng.normal(0, 14, (12, 16, 1)) + rng.normal(0, 3, (12, 16, 3)) + (150, 145, 140)
    return cv2.resize(blotches, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


def with_ball(frame, centre, radius=30, colour=(40, 90, 220)):
    """A copy of `frame` with a ball that has a darker spot and a stripe, and the ball's mask."""
    x, y = centre
    mask = cv2.circle(np.zeros(frame.shape[:2], np.uint8), centre, radius, 255, -1)
    paint = np.full_like(frame, colour)
    darker = [0.55 * value for value in colour]
    cv2.circle(paint, (x - radius // 3, y - radius // 3), radius // 4, darker, -1)
    cv2.line(paint, (x - radius, y + radius // 2), (x + radius, y + radius // 5), darker, max(radius // 8, 1))
    return np.where(mask[..., None] > 0, paint, frame), mask


def lit(frame, gain, seed=0):
    """`frame` with each channel multiplied, and a sensor's noise."""
    noise = np.random.default_rng(seed).normal(0, 1.5, frame.shape)
    return (frame * np.array(gain) + noise).clip(0, 255).astype(np.uint8)
