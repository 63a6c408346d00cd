"""Background subtraction: what stood still while the object was elsewhere cannot be the object."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import grown
from arbridge.vision.fused.parameters import BackgroundParameters
from arbridge.vision.fused.pyramid import Pyramid
from arbridge.vision.jit import kernel


class Background:
    """A small picture of the room under standard light. When the camera moves it matches nothing, and has no effect."""

    def __init__(self, parameters: BackgroundParameters) -> None:
        self._p = parameters
        self._plate: np.ndarray = np.zeros((0, 0, 3), np.float32)
        self._certainty = self._match = np.zeros((0, 0), np.float32)

    def compare(self, pyramid: Pyramid, gain: np.ndarray) -> np.ndarray:
        """For each pixel of the frame's small copy, 0 to 1: how surely it shows the background."""
        p, small = self._p, pyramid.small
        if self._plate.shape != small.shape:
            self._plate = np.zeros(small.shape, np.float32)
            self._certainty, self._match = np.zeros((2, *small.shape[:2]), np.float32)
        floor = p.contrast_tolerance * float(cv2.meanStdDev(pyramid.coarse)[1][:, 0] @ gain)
        return _compare(small, gain, self._plate, self._certainty, p.level_tolerance, floor, p.still_share, self._match)

    def learn(self, pyramid: Pyramid, gain: np.ndarray, box: Box) -> None:
        """Take in the frame just compared, but for the object's `box`."""
        if self._p.enabled:
            skip = pyramid.rect_in(pyramid.small, grown(box, self._p.margin))
            _learn(pyramid.small, gain, self._match, skip, self._p.step, self._plate, self._certainty)


@kernel
def _compare(
    small: np.ndarray,
    gain: np.ndarray,
    plate: np.ndarray,
    certainty: np.ndarray,
    of_level: float,
    floor: float,
    still: float,
    match: np.ndarray,
) -> np.ndarray:
    f = np.float32
    now, was, known, same = small.reshape(-1), plate.reshape(-1), certainty.reshape(-1), match.reshape(-1)
    for_blue, for_green, for_red = gain[0], gain[1], gain[2]
    noise = f(2) * (for_blue + for_green + for_red) + f(floor)
    for i in range(len(same)):
        blue, green, red = was[3 * i], was[3 * i + 1], was[3 * i + 2]
        error = abs(for_blue * f(now[3 * i]) - blue) + abs(for_green * f(now[3 * i + 1]) - green)
        error += abs(for_red * f(now[3 * i + 2]) - red)
        same[i] = min(max(f(2) - f(1.5) * error / (f(of_level) * (blue + green + red) + noise), f(0)), f(1))
    detail, held = f(100), f(0)  # bare walls match wherever the camera points, so only edges vote
    for i in range(len(same) - 2):
        edge = min(max(abs(was[3 * i + 7] - was[3 * i + 1]) - f(0.3 * floor), f(0)), f(30)) * min(known[i + 1], f(1))
        detail, held = detail + edge, held + edge * same[i + 1]
    stillness = min(max(f(4 * (held / detail - still)), f(0)), f(1))
    room = np.empty(len(same), np.float32)
    for i in range(len(same)):
        room[i] = same[i] * min(known[i], f(1)) * stillness
    return room.reshape(match.shape)


@kernel
def _learn(
    small: np.ndarray,
    gain: np.ndarray,
    match: np.ndarray,
    skip: tuple[int, ...],
    step: float,
    plate: np.ndarray,
    certainty: np.ndarray,
) -> None:
    """An unchanged pixel gains certainty; a changed one loses it, and is replaced only when none is left."""
    f = np.float32
    left, top, w, h = skip
    for y in range(small.shape[0]):
        for x in range(small.shape[1]):
            if left <= x < left + w and top <= y < top + h:
                continue
            if match[y, x] > f(0.5):
                certainty[y, x], rate = min(certainty[y, x] + f(step), f(2)), f(0.2)
            elif certainty[y, x] > f(step):
                certainty[y, x], rate = certainty[y, x] - f(step), f(0)
            else:
                certainty[y, x], rate = f(step), f(1)
            for c in range(3):
                plate[y, x, c] += rate * (gain[c] * f(small[y, x, c]) - plate[y, x, c])
