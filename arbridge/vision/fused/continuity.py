"""Whether the pattern inside the object is the one that was there a moment ago."""

from __future__ import annotations

import numpy as np

_WEIGHT = 7.9
"""In log-odds, for each unit by which the pattern's likeness to the last falls short of the usual."""
_MOST_CREDIT = 0.1
_FRAMES = 15.0
"""After so many missing frames, or at one size's distance, it counts half."""
_FIRST_USUAL = 0.43
_USUAL_RATE = 0.1


class Continuity:
    """An object changes a little at a time. When it vanishes, its surroundings still fit, but its inside does not."""

    def __init__(self, pattern: np.ndarray) -> None:
        self._pattern, self._usual = pattern, _FIRST_USUAL

    def evidence(self, pattern: np.ndarray, distance: float, missing: int) -> float:
        """What `pattern`, seen `distance` sizes from the expected place, adds to a belief."""
        surprise = min(float(pattern @ self._pattern) - self._usual, _MOST_CREDIT)
        return _WEIGHT * surprise / (1 + missing / _FRAMES + distance * distance)

    def observe(self, pattern: np.ndarray, *, continuous: bool) -> None:
        if continuous:
            self._usual += _USUAL_RATE * (float(pattern @ self._pattern) - self._usual)
            pattern = pattern + self._pattern
        self._pattern = pattern / (np.linalg.norm(pattern) + 1e-6)
