"""One object's pose, frame after frame; and the step that all objects take together with the 2-D tracker."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arbridge.limits import MAX_SIZE, MIN_SIZE
from arbridge.state import ASSUMED_DEPTH, Axes, Geometry, Kind, Lens, Presence
from arbridge.vision.boxes import overlap
from arbridge.vision.method import Method, Placement, Track
from arbridge.vision.observation import Observation
from arbridge.vision.pose.continuity import Continuity
from arbridge.vision.pose.fitter import Fitter
from arbridge.vision.pose.pose import Pose, to_position

_GEOMETRY_FRAMES = 30
"""The least between two refinements of the geometry."""
_SAME_PLACE = 0.6
"""An object is not found again where it would overlap another by this much."""


class Estimator:
    """Joins a fitter's results and the 2-D tracker's into one observation with a pose.

    Attributes
    ----------
    size
        In metres. If None, the object is taken to be `ASSUMED_DEPTH` away when first tracked, which sets it.
    """

    def __init__(self, fitter: Fitter, size: float | None, seen: Observation) -> None:
        self.fitter, self.size, self.seen = fitter, size, seen
        self._continuity = Continuity()
        self._frames = 0
        self._geometry: Geometry | None = None
        self._geometry_of: tuple[float, Kind] | None = None
        self._geometry_at = self._geometry_revision = 0

    def resize(self, size: float) -> None:
        """Scale every length, the latest pose's too."""
        pose, self.size = self.seen.pose, size
        if pose:
            x, y, z = (part * size / pose.size for part in pose.position)
            self.seen = replace(self.seen, pose=replace(pose, position=(x, y, z), size=size))

    def geometry(self) -> Geometry | None:
        """The same instance until there is more to tell. None while the size is unknown."""
        if self.size is None:
            return None
        fitter = self.fitter
        due = fitter.revision != self._geometry_revision and self._frames - self._geometry_at >= _GEOMETRY_FRAMES
        if due or self._geometry_of != (self.size, fitter.kind):
            self._geometry, self._geometry_of = fitter.geometry(self.size), (self.size, fitter.kind)
            self._geometry_at, self._geometry_revision = self._frames, fitter.revision
        return self._geometry

    def relocate(self, before: Observation, after: Observation, lens: Lens) -> None:
        """The fitter has found the object afresh, and that has moved the 2-D tracker's observation."""
        if self.fitter.kind == Kind.RIGID:
            self._continuity.relocate(before, after, lens, Kind.RIGID)

    def finish(self, frame: np.ndarray, lens: Lens, seen: Observation) -> None:
        """Bring `seen` up to `frame`, given what the 2-D tracker saw there."""
        fitter, pose = self.fitter, self.seen.pose
        seen = fitter.finish(frame, lens, seen)
        self._frames += 1
        if seen.state == Presence.LOST or seen.frame_size != self.seen.frame_size:
            self._continuity.interrupt()
        if seen.state == Presence.TRACKED:
            centre, rotation, axes, deviations, correction = self._continuity.update(
                seen, lens, fitter.fit, fitter.kind, shows_roll=fitter.shows_roll
            )
            self.size = self.size or min(max(ASSUMED_DEPTH / math.exp(centre[2]), MIN_SIZE), MAX_SIZE)
            pose = Pose(to_position(*centre, self.size), rotation, axes, self.size, deviations, correction)
        elif pose:
            pose = replace(pose, axes=Axes.NONE, correction=None)
        self.seen = replace(seen, pose=pose)


def step(
    frame: np.ndarray,
    lens: Lens,
    method: Method,
    tracks: Mapping[str, Track],
    estimators: Mapping[str, Estimator],
    *,
    learn: bool,
) -> None:
    """The 3-D trackers go first, and `method` searches only for what they are unsure of. One object may relocalise."""
    fitters = {name: estimator.fitter for name, estimator in estimators.items()}
    placed = {name: place for name, fitter in fitters.items() if (place := fitter.track(frame, lens, learn=learn))}
    method.step(frame, tracks, learn=learn, placed=placed)
    missed = {name: place for name, fitter in fitters.items() if (place := fitter.review(tracks[name].seen))}
    method.place(frame, tracks, missed, learn=False)

    urgencies = {name: fitter.urgency(tracks[name].seen) for name, fitter in fitters.items()}
    name = max(urgencies, key=urgencies.__getitem__, default="")
    if urgencies.get(name) and (found := fitters[name].relocalise(frame, lens, tracks[name].seen, learn=learn)):
        if any(_is_taken(found, tracks[other].seen, estimators[other].seen) for other in tracks if other != name):
            fitters[name].drop()
        else:
            before = tracks[name].seen
            method.place(frame, tracks, {name: found}, learn=learn)
            estimators[name].relocate(before, tracks[name].seen, lens)
    for name, estimator in estimators.items():
        estimator.finish(frame, lens, tracks[name].seen)


def _is_taken(placement: Placement, now: Observation, before: Observation) -> bool:
    return now.state == before.state == Presence.TRACKED and overlap(placement.box, now.box) > _SAME_PLACE
