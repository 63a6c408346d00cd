"""Follow one stick from frame to frame."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arbridge.quaternions import from_rotation_vector, multiply
from arbridge.state import Box, Lens, Vector
from arbridge.vision.pose.stick import tilt
from arbridge.vision.pose.stick.edges import Edges, measure
from arbridge.vision.pose.stick.fit import StickFit
from arbridge.vision.pose.stick.model import END, STATION_COUNT, STATIONS, StickModel
from arbridge.vision.pose.stick.motion import Motion
from arbridge.vision.pose.stick.placement import Placement, Strip
from arbridge.vision.pose.stick.redetection import Redetector
from arbridge.vision.pose.stick.ridge import find_near
from arbridge.vision.pose.stick.skin import is_skin
from arbridge.vision.pose.stick.teaching import teach

_NEAR, _WIDE, _ALONG = (0.12, 0.12, 0.08), (0.25, 0.45, 0.15), (0.4, 0.08, 0.35)
"""Reaches for `find_near`: about a good prediction, about a poor one, and about a line with unknown ends."""
_KEEP, _FIND = 0.22, 0.5
"""The least quality to go on tracking, and to find it again."""
_COASTING = 4
"""Frames for which it is sought where its motion would have taken it."""
_CONFIRMING = 2
"""Frames in a row that must show it before it counts as found again."""
_MIN_INSIDE = 0.45
_SIZES = (0.01, 1.5)
_SURE_TILT, _SURE_DEPTH = math.radians(13), 0.12
_BORDERS = np.linspace(-0.5, 0.5, STATION_COUNT + 1)


@dataclass(frozen=True, slots=True)
class _Sighting:
    at: Placement
    edges: Edges
    estimate: tilt.Estimate
    blur: np.ndarray
    score: float
    support: float
    quality: float


class StickTracker:
    """One stick. Make it with `detect` or `restore`, and call `update` with every frame.

    The object's frame has its origin at the stick's centre, and the camera's axes as they were when it was taught. Its
    unit is the longer side of the taught box.

    Attributes
    ----------
    length, width
        Of what the taught frame showed, with the part in the hand.
    axis
        The unit vector from the grip to the tip.
    tip, grip
        The far end, and the middle of the hand.
    taught
        The fit in the taught frame; None if it was restored.
    """

    def __init__(self, model: StickModel) -> None:
        self._model = model
        self.length, self.width = model.length, 2 * model.radius * model.length
        self.axis: Vector = (math.cos(model.heading), math.sin(model.heading), 0.0)
        self.tip, self.grip = (_vector(np.multiply(self.axis, p * model.length)) for p in (0.5, model.grip))
        self.taught: StickFit | None = None
        self._colours = model.colours.copy()
        self._motion: Motion | None = None
        self._belief: np.ndarray | None = None
        self._redetector: Redetector | None = None
        self._size, self._shutter = 1 / model.distance, 0.4
        self._missed = self._unconfirmed = 0

    @classmethod
    def detect(
        cls, frame: np.ndarray, box: Box, mask: np.ndarray, lens: Lens, *, known: bool = False
    ) -> StickTracker | None:
        """Teach the stick in `box` of a BGR frame, or return None if what is there is no stick.

        `mask` is a frame-sized uint8 guess at the object, which may be poor. If the object is `known` to be a stick, it
        need not be slender, and None means that no line could be found at all.
        """
        taught = teach(frame, box, mask, lens, known=known)
        if taught is None:
            return None
        model, at = taught
        tracker = cls(model)
        tracker._motion, tracker._belief = Motion(at, model.grip), tilt.certain(at)
        tracker.taught = tracker._fit(lens, at, model.visible, 1.0, (0.0, 0.0, 0.0, 0.0))
        return tracker

    def state(self) -> dict[str, np.ndarray]:
        """What to store: the stick's own radii and colours, and nothing of the room or the hand."""
        return self._model.to_arrays()

    @classmethod
    def restore(cls, state: Mapping[str, np.ndarray]) -> StickTracker:
        """The reverse of `state`. The stick is lost until frames show it."""
        return cls(StickModel.from_arrays(state))

    def mask(self) -> np.ndarray | None:
        """The stick in the taught frame, at that frame's size: 255 on it. None if it was restored."""
        if self.taught is None:
            return None
        full, (x, y, w, h) = np.zeros(self.taught.frame_size[::-1], np.uint8), self.taught.mask.rect
        full[y : y + h, x : x + w] = self.taught.mask.pixels
        return full

    def update(self, frame: np.ndarray, lens: Lens, hint: Box | None, *, learn: bool) -> StickFit | None:
        """The stick in the next BGR frame, or None unless it is surely there.

        A lost stick is sought first in `hint`. If `learn`, its colours follow the light.
        """
        seen = self._follow(frame, lens, self._motion) if self._motion else None
        if seen is None or seen.quality < _FIND:
            found = self._search(frame, lens, hint)
            if found and (seen is None or found.quality > seen.quality + 0.15):
                seen, self._motion, self._unconfirmed = found, None, _CONFIRMING
        else:
            self._redetector = None
        if seen is None:
            self._missed += 1
            if self._missed > _COASTING or self._unconfirmed:
                self._motion = self._belief = None
            elif self._motion:
                self._motion.coast()
            return None
        if self._motion:
            self._motion.add(seen.at)
        else:
            self._motion = Motion(seen.at, self._model.grip)
        self._belief, self._missed, self._unconfirmed = seen.estimate.belief, 0, max(self._unconfirmed - 1, 0)
        if self._unconfirmed:
            return None
        if seen.quality > _FIND:
            self._size = seen.at.size
            self._shutter = min(max(self._shutter * math.exp(0.4 * seen.edges.more_blur), 0.05), 1.0)
            if learn:
                self._learn(seen, lens)
        return self._report(seen, lens)

    def _follow(self, frame: np.ndarray, lens: Lens, motion: Motion) -> _Sighting | None:
        guess, best = motion.predicted(), None
        for reach in (_NEAR, _WIDE):
            blur = self._shutter * motion.speeds(guess)
            at, score = find_near(frame, lens, self._model, self._colours, guess, blur, reach)
            seen = self._sight(frame, lens, at, score, motion, self._belief)
            if seen and (best is None or seen.quality > best.quality + 0.05):
                best = seen
            if best and best.quality > _FIND:
                break
        least = _FIND if self._unconfirmed else _KEEP + 0.05 * self._missed
        return best if best and best.quality > least else None

    def _search(self, frame: np.ndarray, lens: Lens, hint: Box | None) -> _Sighting | None:
        self._redetector = self._redetector or Redetector(self._model, self._size)
        sharp, ways = np.zeros(STATION_COUNT), []
        for guess in self._redetector.propose(frame, lens, self._colours, hint):
            at, score = find_near(frame, lens, self._model, self._colours, guess, sharp, _ALONG)
            if score > _KEEP:
                ways.append((score * at.size**0.6 * (1 + 0.3 * self._held(frame, lens, at)), at))
        if not ways:
            return None
        at, seen = max(ways, key=lambda way: way[0])[1], None
        for least in (_KEEP, _FIND):
            at, score = find_near(frame, lens, self._model, self._colours, at, sharp, _NEAR)
            seen = self._sight(frame, lens, at, score, None, None)
            if seen is None or seen.quality < least:
                return None
            at = seen.at
        return seen if seen and self._is_whole(seen) else None

    def _held(self, frame: np.ndarray, lens: Lens, at: Placement) -> float:
        """From −1 to 1: how much more a hand shows round the grip than round the tip."""
        strip = Strip.cut(frame, lens, at, (0.64 * at.span, 0.1 * at.span), (0.04 * at.span, 0.025 * at.span))
        skin = is_skin(strip.colours).mean(axis=1)
        upright = 0.1 * float(at.axes[0, 1])
        return float(skin[:8].mean() - skin[-8:].mean()) + upright

    def _is_whole(self, seen: _Sighting) -> bool:
        """Whether it ends where the stick does and has its proportions, as a mere line of its colour would not."""
        marks = self._model.landmarks
        tip = seen.edges.landmark_weights[(marks[:, 1] >= END) & (marks[:, 2] < 0)][-1:]
        return bool(tip.sum() > 0.3 and seen.estimate.misfit < 12 and abs(seen.at.tilt) < math.radians(55))

    def _sight(
        self,
        frame: np.ndarray,
        lens: Lens,
        at: Placement,
        score: float,
        motion: Motion | None,
        belief: np.ndarray | None,
    ) -> _Sighting | None:
        """Measure the stick about a coarse placement that had `score`."""
        if score < 0.08 or not _SIZES[0] < at.size < _SIZES[1]:
            return None
        model = self._model
        blur = self._shutter * motion.speeds(at) if motion else np.zeros(STATION_COUNT)
        edges = measure(frame, lens, model, self._colours, at, blur)
        inside = np.count_nonzero(edges.inside & model.visible)
        share = inside / np.count_nonzero(model.visible)
        if share < _MIN_INSIDE:
            return None
        found = tilt.estimate(model, at, edges, blur, at.pixel(lens), belief, motion.turn if motion else 0.0)
        if not _SIZES[0] < found.size < _SIZES[1]:
            return None
        at = at.moved(found.x, edges.offset + edges.slope * found.x, edges.slope, found.size, found.tilt)
        support = float(edges.support.sum()) / inside
        return _Sighting(at, edges, found, blur, score / share, support, math.sqrt(score / share * support))

    def _learn(self, seen: _Sighting, lens: Lens) -> None:
        """Follow the light: one gain for each channel, so that the pattern cannot drift along the stick."""
        model, edges = self._model, seen.edges
        weights = edges.support * (seen.blur < edges.radii)
        if weights.sum() > 4:
            gain = (weights @ edges.colours / weights.sum() + 20) / (weights @ model.colours / weights.sum() + 20)
            self._colours += 0.15 * ((model.colours + 20) * gain - 20 - self._colours)

    def _report(self, seen: _Sighting, lens: Lens) -> StickFit | None:
        found, edges = seen.estimate, seen.edges
        surprise = math.sqrt(max(found.misfit / 6, 1))
        if found.size_deviation * surprise > _SURE_DEPTH:
            return None
        deviations = (
            math.hypot(found.x_deviation, edges.deviation) / math.sqrt(2),
            found.size_deviation * surprise,
            math.sqrt(12) * edges.deviation / seen.at.span,
            found.tilt_deviation * surprise,
        )
        shown = self._model.visible & edges.inside
        return self._fit(lens, seen.at, shown, min(seen.quality / 0.7, 1.0), deviations)

    def _fit(
        self,
        lens: Lens,
        at: Placement,
        shown: np.ndarray,
        confidence: float,
        deviations: tuple[float, float, float, float],
    ) -> StickFit:
        model = self._model
        x, y, z = at.direction.tolist()
        heading, lean = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
        roll = from_rotation_vector((0.0, 0.0, math.remainder(heading - model.heading, math.tau)))
        rotation = multiply(from_rotation_vector((lean * math.sin(heading), -lean * math.cos(heading), 0.0)), roll)
        along, scale = at.seen(_BORDERS)
        radii = np.interp(_BORDERS, STATIONS, model.radii) * scale
        outline = at.pixels(lens, np.concatenate([along, along[::-1]]), np.concatenate([radii, -radii[::-1]]))
        position, sure = _vector(at.centre * model.length), deviations[3] < _SURE_TILT
        return StickFit(position, rotation, sure, confidence, *deviations, outline, shown, (lens.width, lens.height))


def _vector(values: np.ndarray) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
