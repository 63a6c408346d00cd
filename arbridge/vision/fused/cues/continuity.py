"""The cue from whether the pattern inside the object is the one that was there a moment ago."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arbridge.vision.fused.cues.cue import Circumstances, Cue, Score, Update
from arbridge.vision.fused.parameters import ContinuityParameters
from arbridge.vision.fused.template import Sample


class ContinuityState(NamedTuple):
    interior: np.ndarray
    usual: float


class ContinuityCue(Cue[ContinuityState]):
    """An object changes a little at a time. When it is hidden, its surroundings still fit, but its inside does not."""

    temporal = True

    def __init__(self, parameters: ContinuityParameters) -> None:
        self._p = parameters

    def start(self, taught: Sample, separation: float) -> None:
        self._state = ContinuityState(taught.interior, self._p.first_similarity)

    def score(self, sample: Sample, state: ContinuityState, circumstances: Circumstances) -> Score:
        p, similarity = self._p, float(sample.interior.dot(state.interior))
        surprise = min(similarity - state.usual, p.most_credit) if p.votes else 0.0
        discount = 1 + circumstances.missed / p.frames + circumstances.distance * circumstances.distance
        return Score(similarity, (p.weight * surprise / discount,))

    def learn(self, update: Update) -> None:
        """It follows every tracked frame, since it holds only the last few."""
        interior, (last, usual) = update.sample.interior, self._state
        if update.continuous:
            usual += self._p.learning_rate * (float(interior.dot(last)) - usual)
            interior = interior + last
        self._state = ContinuityState(interior / (np.sqrt(interior.dot(interior)) + 1e-6), usual)

    def snapshot(self) -> ContinuityState:
        return self._state

    def restore(self, state: ContinuityState) -> None:
        """An old snapshot says nothing about the last frames, and the next frame starts the pattern afresh."""
