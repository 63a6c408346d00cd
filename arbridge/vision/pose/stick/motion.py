"""Predict a stick's next placement, and its motion blur, from its last ones."""

from __future__ import annotations

import math

import numpy as np

from arbridge.vision.pose.stick.model import STATIONS
from arbridge.vision.pose.stick.placement import StickPlacement


class Motion:
    """Constant velocity about the `grip`, which is where a hand turns a stick. Size and tilt are too noisy to have one.

    Attributes
    ----------
    turn
        Radians that it turned in the picture over the last frame.
    """

    def __init__(self, at: StickPlacement, grip: float) -> None:
        self._grip = grip
        self._last = self._before = at
        self.turn = 0.0

    def add(self, at: StickPlacement) -> None:
        self._before, self._last = self._last, at
        self.turn = math.acos(min(abs(float(at.axes[0] @ self._before.axes[0])), 1))

    def coast(self) -> None:
        """Pass a frame in which it was not seen."""
        self.add(self.predicted())

    def predicted(self) -> StickPlacement:
        last, before = self._last, self._before
        grip, earlier = (at.axes[2] + at.axes[0] * (self._grip * at.span) for at in (last, before))
        along = last.axes[0] * (2 * (last.axes[0] @ before.axes[0])) - before.axes[0]
        flat = StickPlacement.of(2 * grip - earlier - along * (self._grip * last.span), along)
        return StickPlacement(flat.axes, last.size, last.tilt)

    def speeds(self, at: StickPlacement) -> np.ndarray:
        """How far each station moves across itself in a frame, if the next frame shows it `at`."""
        last, before = self._last, self._before
        drift = [
            (-float(now.axes[1] @ then.axes[2]), -float(now.axes[1] @ then.axes[0]) * now.span)
            for now, then in ((at, last), (last, before))
        ]
        shift, swing = (1.5 * latest - 0.5 * earlier for latest, earlier in zip(*drift, strict=True))
        return np.minimum(np.abs(shift + swing * STATIONS), 0.6 * at.span)
