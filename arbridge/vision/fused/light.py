"""The lamp, as the factor for each channel that divides it out (von Kries's diagonal model)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arbridge.state import Box
from arbridge.vision.fused.parameters import LightParameters
from arbridge.vision.fused.pyramid import COARSE, Pyramid
from arbridge.vision.jit import kernel

STANDARD = 100.0
"""The room's mean level, in each channel, once the lamp is divided out."""
_EVERYWHERE = 100.0


class Light(NamedTuple):
    """The light in one frame: its change from frame to frame, held in place by the grey-world assumption.

    Attributes
    ----------
    gain
        Divides the lamp out, for colours and colour distances alike.
    grey
        The gain that would make the picture grey on average.
    tint
        The factor by which the room is known not to be grey.
    coarse
        The frame's coarse copy.
    """

    gain: np.ndarray
    grey: np.ndarray
    tint: np.ndarray
    coarse: np.ndarray

    @classmethod
    def of(cls, pyramid: Pyramid, box: Box, p: LightParameters) -> Light:
        """The light round `box` in a first frame."""
        _, grey = _measure(pyramid.coarse, pyramid.coarse, pyramid.rect_in(pyramid.coarse, box), p.radius)
        return cls(grey, grey, np.ones(3, np.float32), pyramid.coarse)

    def following(self, pyramid: Pyramid, box: Box | None, p: LightParameters) -> Light:
        """The light in the next frame, measured round `box` or, if the object's place is not known, everywhere."""
        if not p.enabled:
            return self
        rect, radius = (pyramid.rect_in(pyramid.coarse, box), p.radius) if box else ((0, 0, 0, 0), _EVERYWHERE)
        change, grey = _measure(self.coarse, pyramid.coarse, rect, radius)
        gain = (self.gain / change) ** (1 - p.leak) * (grey * self.tint) ** p.leak
        return Light(gain, grey, self.tint, pyramid.coarse)

    def corrected(self, gain: np.ndarray) -> Light:
        """The object was recognised under `gain`, so this room is not the grey that it was taken for."""
        return self._replace(gain=gain, tint=gain / self.grey)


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
