"""Decides what kind of thing an object is, and fits that shape to each frame."""

from collections.abc import Sequence

import numpy as np

from arbridge.state import Axes, Lens, Presence
from arbridge.vision.geometry import kinds
from arbridge.vision.geometry.ball import BallFitter
from arbridge.vision.geometry.card import CardFitter
from arbridge.vision.geometry.measurement import Evidence, Fit, Measurement
from arbridge.vision.geometry.rim import CANDIDATES, SPOKES, find_edges, fit_cone
from arbridge.vision.geometry.template import is_printed, levels
from arbridge.vision.observation import Observation
from arbridge.vision.view import View

_UNKNOWN = Measurement()
_BELIEF = 20
"""Credit is counted in frames: each one in which a shape fails costs 1."""
_REWARD = 5
_UNPROVEN_CREDIT = 30
_PROVEN_CREDIT = 150
_RETRY_FRAMES = 8, 64
"""The least and the most frames between tries of a shape that is out of credit."""


class _Shape:
    """A shape that the object may have, and how well the frames have borne it out.

    A `likely` shape, one that the taught outline suggests, is believed from its first clear fit; any other needs proof.
    """

    def __init__(self, fitter: BallFitter | CardFitter, axes: Axes, *, likely: bool) -> None:
        self.fitter, self.axes = fitter, axes
        self.believed = False
        self._likely, self._proven = likely, False
        self._credit = _BELIEF - 1 if likely else 0
        self._wait = self._pause = _RETRY_FRAMES[0]

    def test(self, frame: np.ndarray, seen: Observation, lens: Lens) -> Fit | None:
        self._wait -= 1
        if not self._credit and self._wait > 0:
            return None
        fit = self.fitter.fit(frame, seen, lens)
        self._wait = self._pause = _RETRY_FRAMES[0] if fit else min(2 * self._pause, _RETRY_FRAMES[1])
        evidence = fit.evidence if fit else None
        if evidence == Evidence.PROOF or (evidence == Evidence.CLEAR and (self._likely or self._proven)):
            self._proven |= evidence == Evidence.PROOF and self._credit + _REWARD > _BELIEF
            self._credit = min(self._credit + _REWARD, _PROVEN_CREDIT if self._proven else _UNPROVEN_CREDIT)
        elif not (fit and self._proven):
            self._credit = max(self._credit - 1, 0)
        self.believed = self._credit > (0 if self.believed else _BELIEF)
        self._proven &= self.believed
        return None if evidence == Evidence.DOUBTFUL and not self._proven else fit


class Measurer:
    """One object's geometry. Building it changes nothing else, so any thread may do so.

    The first view nominates shapes: a ball, a flat print, both or neither. A wrong fit is worse than none, so a shape's
    fits are passed on only while the frames keep bearing it out.
    """

    def __init__(self, views: Sequence[View]) -> None:
        view = views[0]
        self._shapes: list[_Shape] = []
        ball, patterned = kinds.may_be_ball(view), kinds.is_patterned(view)
        if ball:
            self._shapes.append(_Shape(BallFitter(), Axes.ROLL if patterned else Axes.NONE, likely=True))
        four_sided = kinds.is_four_sided(view)
        if (patterned or four_sided) and is_printed(template := levels(view)):
            self._shapes.append(_Shape(CardFitter(template, view.box), Axes.ALL, likely=four_sided))

    def measure(self, frame: np.ndarray, seen: Observation, lens: Lens) -> Measurement:
        """Refine `seen` in `frame` (contiguous BGR). Call it for every frame, also while the object is lost."""
        if seen.state == Presence.LOST:
            for shape in self._shapes:
                shape.fitter.forget()
        for shape in [shape for shape in self._shapes if shape.believed] or self._shapes:
            fit = shape.test(frame, seen, lens) if seen.state == Presence.TRACKED else None
            if shape.believed:
                return Measurement(shape.axes, isinstance(shape.fitter, BallFitter), fit)
        return _UNKNOWN


def warm_up() -> None:
    """Compile the kernels now, so that no frame waits for them."""
    picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    edges = np.zeros((3, SPOKES, CANDIDATES))
    find_edges(picture, 16.0, 16.0, 8.0, 4.0, 0.0, 0.0, edges)
    fit_cone(edges[0], edges[1], edges[2], 0.1, 0.01)
    grey = picture[..., 0].copy()
    view = View(picture, np.full_like(grey, 255), (0.0, 0.0, 32.0, 32.0), 1.0, picture[0])
    levels(view)[0].register(grey, np.eye(3), steps=1)
