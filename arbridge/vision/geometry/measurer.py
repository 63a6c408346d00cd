"""Decides what kind of thing an object is, and fits that shape to each frame."""

from collections.abc import Sequence

import numpy as np

from arbridge.state import Axes, Lens, Presence
from arbridge.vision.geometry import kinds
from arbridge.vision.geometry.ball import BallFitter
from arbridge.vision.geometry.card import CardFitter
from arbridge.vision.geometry.measurement import Measurement
from arbridge.vision.geometry.rim import CANDIDATES, SPOKES, find_edges, fit_cone
from arbridge.vision.geometry.template import is_printed, levels
from arbridge.vision.observation import Observation
from arbridge.vision.view import View

_UNKNOWN = Measurement()
_BELIEF = 1.0
_MAX_CREDIT = 4.0
_CLEAR_CREDIT = 0.25
_MISS_DEBIT = 0.05
_RETRY_FRAMES = 8
"""A shape that has been all but ruled out is tried only this often."""


class Measurer:
    """One object's geometry. Building it changes nothing else, so any thread may do so.

    The first view nominates a shape, ball or card. A wrong fit is worse than none, so fits are passed on only while
    the frames keep bearing that shape out: clear fits earn it credit, and failures spend it.
    """

    def __init__(self, views: Sequence[View]) -> None:
        view = views[0]
        self._fitter: BallFitter | CardFitter | None = None
        self._axes = Axes.ROLL
        if kinds.may_be_ball(view):
            self._fitter, self._axes = BallFitter(), Axes.ROLL if kinds.is_patterned(view) else Axes.NONE
        elif kinds.may_be_card(view) and is_printed(template := levels(view)):
            self._fitter, self._axes = CardFitter(template, view.box), Axes.ALL
        self._credit = _BELIEF - _CLEAR_CREDIT / 2
        self._believed = False
        self._frames = 0

    def measure(self, frame: np.ndarray, seen: Observation, lens: Lens) -> Measurement:
        """Refine `seen` in `frame` (contiguous BGR). Call it for every frame, also while the object is lost."""
        fitter, fit = self._fitter, None
        if fitter is None:
            return _UNKNOWN
        self._frames += 1
        if seen.state == Presence.LOST:
            fitter.forget()
        elif seen.state == Presence.TRACKED and (self._credit > 0 or self._frames % _RETRY_FRAMES == 0):
            fit = fitter.fit(frame, seen, lens)
            earned = _CLEAR_CREDIT if fitter.clear else 0.0 if fit and self._believed else -_MISS_DEBIT
            self._credit = min(max(self._credit + earned, 0.0), _MAX_CREDIT)
            self._believed = self._credit > (0.0 if self._believed else _BELIEF)
        return Measurement(self._axes, isinstance(fitter, BallFitter), fit) if self._believed else _UNKNOWN


def warm_up() -> None:
    """Compile the kernels now, so that no frame waits for them."""
    picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    edges = np.zeros((3, SPOKES, CANDIDATES))
    find_edges(picture, 16.0, 16.0, 8.0, 4.0, 0.0, 0.0, edges)
    fit_cone(edges[0], edges[1], edges[2], 0.1, 0.01)
    grey = picture[..., 0].copy()
    view = View(picture, np.full_like(grey, 255), (0.0, 0.0, 32.0, 32.0), 1.0, picture[0])
    levels(view)[0].register(grey, np.eye(3), steps=1)
