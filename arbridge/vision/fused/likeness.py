"""What an object looked like at one time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.pose import Pose


class Habits(NamedTuple):
    """Running means of how the object scores while it is followed."""

    score: float
    colour: float
    """Its colour's contrast with its surroundings."""
    separation: float
    """Mean P(object | colour) on it, less that just off it."""
    resemblance: float
    affinity: float
    belief: float

    def towards(self, now: Habits, rate: float) -> Habits:
        return Habits(*(old + rate * (new - old) for old, new in zip(self, now, strict=True)))


@dataclass(frozen=True, slots=True)
class Likeness:
    """All that it takes to recognise an object, and to take its model back to that time.

    Attributes
    ----------
    weights
        The detector's.
    table, colours, recent
        The palette's look-up table, the object's histogram, and that histogram's recent part.
    template, shape, rings
        What `fit`, `matte` and `compass` remember.
    rival_colour
        The best colour contrast that anything else in the room had.
    age
        In frames since the object was taught.
    """

    weights: np.ndarray
    table: np.ndarray
    colours: np.ndarray
    recent: np.ndarray
    template: np.ndarray
    shape: np.ndarray
    rings: np.ndarray
    habits: Habits
    rival_colour: float
    pose: Pose
    age: int
