"""How far to believe that a place shows the object."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.eye import Eye, Sight
from arbridge.vision.fused.fit import Fit, resemblance
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.palette import affinity
from arbridge.vision.fused.unit import unit

# What each cue adds to the log-odds. The detector finds the place, but the template is the better witness.
_BY_SCORE = 3.3
_BY_RESEMBLANCE = 7.3
_BY_USUAL_RESEMBLANCE = 2.1
_BY_AFFINITY = 1.8
_BY_DISTANCE = 2.1
_EVEN = 5.51
"""The sum at which the odds are even."""
_DISTINCT = 0.14
_QUITE_DISTINCT = 0.21
"""Once the object's colour stands out this much more than anything else does, colour can stand in for the score."""
_BY_COLOUR_ALONE = 1.6
_BY_COLOUR_GONE = 2.9
_FAR = 2.3
_FORGETTING = 17.0
"""Frames after which the last known place means half as much."""


class Verdict(NamedTuple):
    """`belief` is the log-odds that `sight` shows the object, wherever it is."""

    belief: float
    sight: Sight
    likeness: Likeness
    template: np.ndarray
    resemblance: float
    affinity: float


def judge(eye: Eye, fit: Fit, likeness: Likeness, sight: Sight, *, whole: bool = False) -> Verdict:
    """Weigh up `sight`. `whole` makes all of the template, as refining the pose needs."""
    template, colours = fit.template(eye, likeness.table, sight.pose, 7 if whole else 1)
    alike, akin, habits = resemblance(template, likeness.template), affinity(colours, likeness.colours), likeness.habits
    distinct = unit((habits.colour - likeness.rival_colour - _DISTINCT) / _QUITE_DISTINCT)
    colour = _share(sight.colour, habits.colour)
    by_colour = distinct * colour
    belief = (
        _BY_SCORE * max(_share(sight.score, habits.score), by_colour)
        + _BY_RESEMBLANCE * alike
        + _BY_USUAL_RESEMBLANCE * _share(alike, habits.resemblance)
        + _BY_AFFINITY * _share(akin, habits.affinity)
        + _BY_COLOUR_ALONE * by_colour**3
        - _BY_COLOUR_GONE * distinct * unit(1 - colour / 0.7)
    )
    return Verdict(belief - _EVEN, sight, likeness, template, alike, akin)


def nearness(distance: float, missing: int) -> float:
    """What it adds to a belief to be `distance` sizes from where the object was expected, `missing` frames on."""
    forgotten = missing / (missing + _FORGETTING)
    return -_BY_DISTANCE * math.log(0.3 + (1 - forgotten) * min(distance, 2 * _FAR) + forgotten * _FAR)


def _share(value: float, usual: float) -> float:
    return min(value / max(usual, 0.1), 1.2)
