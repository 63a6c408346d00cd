"""What stood still while the object was elsewhere cannot be the object."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import grown
from arbridge.vision.fused.scene import Scene
from arbridge.vision.jit import kernel

_OF_LEVEL = 0.05
_OF_CONTRAST = 0.14
"""A pixel is unchanged within these shares of its own level and of the picture's contrast."""
_STILL = 0.38
"""The share of the room's detail that must be in place before the camera counts as standing still."""
_CREDIT = 0.14
"""Earned each time that a pixel is seen unchanged; at 1 it is known."""
_MARGIN = 1.3


class Backdrop:
    """A small picture of the room under standard light. When the camera moves it matches nothing, and says nothing."""

    def __init__(self) -> None:
        self._plate: np.ndarray = np.zeros((0, 0, 3), np.float32)
        self._credit = self._match = np.zeros((0, 0), np.float32)

    def compare(self, scene: Scene, gain: np.ndarray) -> np.ndarray:
        """For each pixel of the scene's small copy, 0 to 1: how surely it shows the room."""
        if self._plate.shape != scene.small.shape:
            self._plate = np.zeros(scene.small.shape, np.float32)
            self._credit, self._match = np.zeros((2, *scene.small.shape[:2]), np.float32)
        floor = _OF_CONTRAST * float(cv2.meanStdDev(scene.coarse)[1][:, 0] @ gain)
        return _compare(scene.small, gain, self._plate, self._credit, _OF_LEVEL, floor, _STILL, self._match)

    def learn(self, scene: Scene, gain: np.ndarray, box: Box) -> None:
        """Take in the frame just compared, but for the object's `box`."""
        skip = scene.rect_in(scene.small, grown(box, _MARGIN))
        _learn(scene.small, gain, self._match, skip, _CREDIT, self._plate, self._credit)


@kernel
def _compare(
    small: np.ndarray,
    gain: np.ndarray,
    plate: np.ndarray,
    credit: np.ndarray,
    of_level: float,
    floor: float,
    still: float,
    match: np.ndarray,
) -> np.ndarray:
    f = np.float32
    now, was, known, same = small.reshape(-1), plate.reshape(-1), credit.reshape(-1), match.reshape(-1)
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
    credit: np.ndarray,
) -> None:
    """An unchanged pixel earns credit; a changed one spends it, and is replaced only when none is left."""
    f = np.float32
    left, top, w, h = skip
    for y in range(small.shape[0]):
        for x in range(small.shape[1]):
            if left <= x < left + w and top <= y < top + h:
                continue
            if match[y, x] > f(0.5):
                credit[y, x], rate = min(credit[y, x] + f(step), f(2)), f(0.2)
            elif credit[y, x] > f(step):
                credit[y, x], rate = credit[y, x] - f(step), f(0)
            else:
                credit[y, x], rate = f(step), f(1)
            for c in range(3):
                plate[y, x, c] += rate * (gain[c] * f(small[y, x, c]) - plate[y, x, c])
