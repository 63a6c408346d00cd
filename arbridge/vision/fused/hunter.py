"""Which likeness to search for, where and at what sizes; and which of the places found is best."""

from __future__ import annotations

import math
from dataclasses import replace

from arbridge.vision.boxes import grown, overlap
from arbridge.vision.fused import search
from arbridge.vision.fused.eye import Eye, Sight
from arbridge.vision.fused.judge import Verdict, judge, nearness
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.model import Model
from arbridge.vision.fused.pose import Pose

_HUNT_CELLS = 5000
_PATROL_CELLS = 2000
"""How much of the frame one call scans. The rest waits for later calls, so a 4K frame takes no longer."""
_JUDGED = 3
_PROMISING = -1.8
"""The belief above which other angles and sizes are tried."""
_BY_CHANGE = 4.8
_CHANGING_FRAMES = 40.0
"""What a change of size or angle costs a place, and the frames after which it costs half that."""
_OWN_MARGIN = 1.5
_RIVAL_FADE = 0.16


class Hunter:
    """Searches the whole frame: at full effort for a missing object, and now and then for a held one's look-alikes.

    Attributes
    ----------
    rival
        The belief that the most convincing other thing in the room gets.
    """

    def __init__(self, eye: Eye, model: Model) -> None:
        self._eye, self._model = eye, model
        self._turn = self._patrols = 0
        self.rival = -3.0

    def hunt(self, live: Likeness, missing: int, doubting: bool) -> Verdict | None:
        """The best place for an object last seen `missing` frames ago. The longer ago, the more it may have changed."""
        eye = self._eye
        self._turn += 1
        likeness = self._taught(live) if missing and self._turn % 3 == 0 else self._trusted(live) if doubting else live
        scales = (1.0, 0.7, 1.4, 0.5, 2.0, 0.35, 2.8)[: 1 if missing < 3 else 3 if missing < 25 else 7]
        sights = search.by_colour(eye, likeness, scales, 3, None)
        sights += search.by_shape(eye, likeness, _HUNT_CELLS, None if missing in (0, 2, 6) else self._tile(), 3)

        def merit(verdict: Verdict) -> float:
            pose = verdict.sight.pose
            resized = abs(math.log(pose.size / likeness.pose.size)) + 0.5 * abs(pose.angle - likeness.pose.angle) ** 0.5
            change = _BY_CHANGE * resized / (1 + missing / _CHANGING_FRAMES)
            return verdict.belief + nearness(likeness.pose.distance(pose), missing) - change

        best = max(self._judged(likeness, sights, _JUDGED), key=merit, default=None)
        if best and missing and best.belief > _PROMISING:
            tries = search.variations(eye, likeness, best.sight.pose, self._turn)
            best = max([best, *self._judged(likeness, tries, 2, 0)], key=merit)
        return best

    def patrol(self, live: Likeness, doubting: bool) -> Verdict | None:
        """The best other place for an object that seems to be held; every other time, its best match as taught."""
        self._patrols += 1
        if self._patrols % 2 == 0:
            return self._as_taught(live)
        likeness = self._trusted(live) if doubting else live
        margin = _OWN_MARGIN * max(self._model.anchor.pose.size / live.pose.size, 1) ** 0.5
        own = live.pose.stretched(margin, margin)  # if the pose is too small, the rest of the object is no rival
        sights = search.by_colour(self._eye, likeness, (1.0,), 2, own)
        sights += search.by_shape(self._eye, likeness, _PATROL_CELLS, self._patrols // 2, 2)
        sights = [sight for sight in sights if search.clear_of(own, sight.pose)]
        if not doubting:
            model, loudest = self._model, max((sight.colour for sight in sights), default=0.0)
            model.rival_colour = max(loudest, model.rival_colour + 0.2 * (loudest - model.rival_colour))
        return next(iter(self._judged(likeness, sights, 1)), None)

    def dismiss(self, verdict: Verdict, pose: Pose) -> None:
        """Learn that what `patrol` found is not the object, which is at `pose`."""
        model, found = self._model, verdict.sight.pose
        if not overlap(grown(pose.box(), 1.3), found.box()):
            self.rival = max(verdict.belief, self.rival - _RIVAL_FADE)
            model.detector.reject(self._eye.read(model.palette.table, found, (3, 3)), model.age)

    def _as_taught(self, live: Likeness) -> Verdict | None:
        """This may be the same place: a pose can slide on to a part of the object, or turn when the object did not."""
        eye, turn = self._eye, self._patrols // 2
        likeness = self._moved(self._model.anchor, live)
        now = live.pose.size / likeness.pose.size
        sights = search.by_colour(eye, likeness, (1.0, now, 1.4 * now, now / 1.4), 2, None)
        sights += eye.look(likeness, likeness.pose.stretched(now, now, live.pose.angle), (4, 4))
        best = max(sights, key=lambda sight: sight.score)
        return next(iter(self._judged(likeness, [best, *search.variations(eye, likeness, best.pose, turn)], 1)), None)

    def _judged(self, likeness: Likeness, sights: list[Sight], most: int, apart: float = 0.15) -> list[Verdict]:
        """Verdicts on the best-scoring sights that are in the frame and `apart` sizes from each other."""
        chosen: list[Sight] = []
        for sight in sorted(sights, key=lambda found: -found.score):
            repeated = any(other.pose.distance(sight.pose) < apart for other in chosen)
            if not repeated and self._eye.scene.holds(sight.pose.x, sight.pose.y):
                chosen.append(sight)
        return [judge(self._eye, self._model.fit, likeness, sight) for sight in chosen[:most]]

    def _tile(self) -> int:
        """Shifted each third turn, so that every likeness gets to see every tile."""
        return self._turn // 3 if self._turn % 3 == 0 else self._turn - self._turn // 3

    def _taught(self, live: Likeness) -> Likeness:
        taught = self._model.taught
        return self._moved(taught[self._turn // 3 % len(taught)], live)

    def _trusted(self, live: Likeness) -> Likeness:
        return self._moved(self._model.trusted, live)

    @staticmethod
    def _moved(likeness: Likeness, live: Likeness) -> Likeness:
        return replace(likeness, pose=likeness.pose.at(live.pose.x, live.pose.y), rival_colour=live.rival_colour)
