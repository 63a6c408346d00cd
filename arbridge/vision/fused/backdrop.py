"""What stood still while the object was elsewhere cannot be the object."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.scene import Scene
from arbridge.vision.jit import kernel


class Backdrop:
    """A small picture of the room under standard light. When the camera moves it matches nothing, and says nothing."""

    def __init__(self) -> None:
        self._plate = np.zeros((0, 0, 3), np.float32)
        self._credit = np.zeros((0, 0), np.float32)
        self._match = np.zeros((0, 0), np.float32)
        self.stillness = 0.0

    def compare(self, scene: Scene, gain: np.ndarray) -> np.ndarray:
        """For each pixel of the scene's small copy, 0 to 1: how surely it shows the room."""
        if self._plate.shape != scene.small.shape:
            self._plate = np.zeros(scene.small.shape, np.float32)
            self._credit, self._match = np.zeros((2, *scene.small.shape[:2]), np.float32)
        held = _compare(scene.small, gain, self._plate, self._credit, np.float32(k("tol", 0.048)), np.float32(k("tolc", 0.15) * float(cv2.meanStdDev(scene.coarse)[1][:, 0] @ gain)), self._match)
        self.stillness = min(max((held - k("st0", 0.29)) / 0.25, 0.0), 1.0)
        return self._match * np.minimum(self._credit, np.float32(1)) * np.float32(self.stillness)

    def learn(self, scene: Scene, gain: np.ndarray, box) -> None:
        """Take in the frame just compared, but for `box`."""
        _learn(scene.small, gain, self._match, scene.small_rect(box), np.float32(k("cred", 0.066)), self._plate, self._credit)


@kernel
def _compare(small, gain, plate, credit, tolerance, floor, match) -> float:
    """Fill `match`, and return how much of the plate's known detail is still in place."""
    f = np.float32
    now, was, known, out = small.reshape(-1), plate.reshape(-1), credit.reshape(-1), match.reshape(-1)
    for_blue, for_green, for_red = gain[0], gain[1], gain[2]
    noise = f(2) * (for_blue + for_green + for_red) + floor
    for i in range(len(out)):
        blue, green, red = was[3 * i], was[3 * i + 1], was[3 * i + 2]
        error = abs(for_blue * f(now[3 * i]) - blue) + abs(for_green * f(now[3 * i + 1]) - green)
        error += abs(for_red * f(now[3 * i + 2]) - red)
        out[i] = min(max(f(2) - f(1.5) * error / (tolerance * (blue + green + red) + noise), f(0)), f(1))
    detail, held = f(100), f(0)
    for i in range(len(out) - 2):
        step = abs(was[3 * i + 7] - was[3 * i + 1])
        weight = min(max(step - f(0.3) * floor, f(0)), f(30)) * min(known[i + 1], f(1))
        detail += weight
        held += weight * out[i + 1]
    return held / detail


@kernel
def _learn(small, gain, match, skip, earn, plate, credit) -> None:
    f = np.float32
    left, top, right, bottom = skip
    for y in range(small.shape[0]):
        for x in range(small.shape[1]):
            if left <= x < right and top <= y < bottom:
                continue
            if match[y, x] > f(0.5):
                credit[y, x], rate = min(credit[y, x] + earn, f(3)), f(0.2)
            elif credit[y, x] > earn:
                credit[y, x], rate = credit[y, x] - earn, f(0)
            else:
                credit[y, x], rate = earn, f(1)
            for c in range(3):
                plate[y, x, c] += rate * (gain[c] * f(small[y, x, c]) - plate[y, x, c])
