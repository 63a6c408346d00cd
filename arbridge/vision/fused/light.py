"""The lamp, as the factor for each channel that takes it out."""

from __future__ import annotations

import numpy as np

from arbridge.state import Box
from arbridge.vision.fused.scene import COARSE, Scene
from arbridge.vision.jit import kernel

STANDARD = 100.0
"""The room's mean level, in each channel, once the lamp is divided out."""

_NEARBY = 0.49
"""How far round the object the light is measured, as a share of the frame."""
_LEAK = 0.0088
"""The pull, each frame, towards a room that is grey on average. It keeps errors from adding up."""


class Light:
    """A lamp multiplies each channel, so one `gain` a channel undoes it, for colours and colour distances alike."""

    def __init__(self, scene: Scene, box: Box) -> None:
        self._coarse = scene.coarse
        self._tint = np.ones(3, np.float32)
        self._grey = self.gain = _measure(scene.coarse, scene.coarse, scene.rect_in(scene.coarse, box), _NEARBY)[1]

    def follow(self, scene: Scene, box: Box | None) -> None:
        """Take in a new frame, measuring round `box` or, if the object's place is not known, everywhere."""
        rect, nearby = (scene.rect_in(scene.coarse, box), _NEARBY) if box else ((0, 0, 0, 0), 100.0)
        change, self._grey = _measure(self._coarse, scene.coarse, rect, nearby)
        self.gain = (self.gain / change) ** (1 - _LEAK) * (self._grey * self._tint) ** _LEAK
        self._coarse = scene.coarse

    def assume(self, gain: np.ndarray) -> None:
        """The object was recognised under `gain`, so this room is not the grey that it was taken for."""
        self.gain, self._tint = gain, gain / self._grey


@kernel
def _measure(before: np.ndarray, after: np.ndarray, skip: tuple[int, ...], nearby: float) -> tuple[np.ndarray, ...]:
    """Outside `skip`: the factors by which most of the picture got brighter, and the gain that makes it grey.

    What moved, or clipped, is outvoted: each round weighs pixels by how well they agreed with the last.
    """
    f = np.float32
    left, top, w, h = skip
    count = COARSE[0] * COARSE[1]
    outside, near = np.empty(count, np.float32), np.empty(count, np.float32)
    for y in range(COARSE[1]):
        for x in range(COARSE[0]):
            dx, dy = (x + 0.5 - left - w / 2) / COARSE[0], (y + 0.5 - top - h / 2) / COARSE[1]
            weight = 1e-3 if left <= x < left + w and top <= y < top + h else 1.0
            outside[y * COARSE[0] + x] = weight
            near[y * COARSE[0] + x] = weight / (1 + (dx * dx + dy * dy) / (4 * nearby * nearby)) ** 2
    old, new = before.reshape(-1), after.reshape(-1)
    change, grey = np.empty(3, np.float32), np.empty(3, np.float32)
    for c in range(3):
        factor = f(1)
        for tolerance in (f(1e3), f(0.1), f(0.04), f(0.016)):
            was = now = f(0)
            for i in range(count):
                a, b = old[3 * i + c] + f(1), new[3 * i + c] + f(1)
                error = (b - factor * a) / (tolerance * (b + factor * a))
                vote = near[i] / (f(1) + error * error)
                was, now = was + vote * a, now + vote * b
            factor = now / was
        level = total = f(0)
        for i in range(count):
            level, total = level + outside[i] * new[3 * i + c], total + outside[i]
        change[c], grey[c] = factor, STANDARD / (level / total + 2)
    return change, grey
