"""A stick, whose state and mask are its own tracker's: the 2-D tracker only hints where to find it again."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from arbridge.quaternions import Roll
from arbridge.state import Axes, Geometry, Kind, Lens, Presence
from arbridge.vision.method import Placement
from arbridge.vision.observation import Observation
from arbridge.vision.pose import geometry
from arbridge.vision.pose.fitter import Fit, Fitter, Model, as_section
from arbridge.vision.pose.pose import Deviations
from arbridge.vision.pose.stick import StickFit, StickTracker
from arbridge.vision.view import View

_COASTING_FRAMES = 5
_HINTED_URGENCY = 4.0


class StickFitter(Fitter):
    """Drives a `StickTracker`. With `by_length`, the object's size is the stick's length, and not its taught box's."""

    def __init__(self, view: View, tracker: StickTracker, *, by_length: bool) -> None:
        super().__init__(view)
        self._tracker, self._roll, self._by_length = tracker, Roll(), by_length
        self._found: StickFit | None = None
        self._missed, self._waited = _COASTING_FRAMES, 0
        self._updated = False
        self._last: Observation | None = None
        self._take(tracker.taught)

    @property
    def kind(self) -> Kind:
        return Kind.STICK

    @property
    def _unit(self) -> float:
        """The object's size in the stick tracker's lengths."""
        return self._tracker.length if self._by_length else 1.0

    def model(self) -> Model:
        return as_section("stick", self._tracker.state())

    def geometry(self, size: float) -> Geometry:
        stick = self._tracker
        grip = float(np.dot(stick.grip, stick.axis))
        return geometry.of_stick(size / self._unit, stick.axis, stick.length, stick.width, grip)

    def track(self, frame: np.ndarray, lens: Lens, *, learn: bool) -> Placement | None:
        self._missed, self._waited = self._missed + 1, self._waited + 1
        self._updated = self._missed <= _COASTING_FRAMES
        return self._take(self._tracker.update(frame, lens, None, learn=learn) if self._updated else None)

    def urgency(self, seen: Observation) -> float:
        return 0.0 if self._updated else self._waited * (_HINTED_URGENCY if seen.state == Presence.TRACKED else 1.0)

    def relocalise(self, frame: np.ndarray, lens: Lens, seen: Observation, *, learn: bool) -> Placement | None:
        self._waited = 0
        hint = seen.box if seen.state == Presence.TRACKED else None
        return self._take(self._tracker.update(frame, lens, hint, learn=learn))

    def drop(self) -> None:
        self._found, self.fit, self._missed = None, None, _COASTING_FRAMES

    def finish(self, frame: np.ndarray, lens: Lens, seen: Observation) -> Observation:
        found = self._found
        if found is None:
            lost = (self._last or seen).as_lost(seen.frame_size)
            return replace(lost, state=Presence.COASTING) if self._missed < _COASTING_FRAMES else lost
        span, mask = lens.fx / -found.position[2], found.mask
        self._last = Observation(
            Presence.TRACKED,
            found.box,
            found.confidence,
            seen.frame_size,
            span,
            self._roll.angle,
            mask.pixels,
            mask.rect,
        )
        return self._last

    def _take(self, found: StickFit | None) -> Placement | None:
        self._found, self.fit = found, None
        if found is None:
            return None
        (x, y, z), unit, self._missed = found.position, self._unit, 0
        self.fit = Fit(
            (x / unit, y / unit, z / unit),
            found.rotation,
            Axes.DIRECTION if found.tilt_observed else Axes.ROLL,
            Deviations(found.bearing_deviation, found.depth_deviation, found.roll_deviation, found.tilt_deviation),
        )
        return Placement(found.box, self._roll.follow(found.rotation), found.outline)
