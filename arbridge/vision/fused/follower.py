"""One object under the fused method, from frame to frame."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from arbridge.state import Presence
from arbridge.vision.boxes import grown
from arbridge.vision.fused import drift
from arbridge.vision.fused.backdrop import Backdrop
from arbridge.vision.fused.company import Company
from arbridge.vision.fused.continuity import Continuity
from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.fit import refine, resemblance
from arbridge.vision.fused.hunter import Hunter
from arbridge.vision.fused.judge import Verdict, judge, nearness
from arbridge.vision.fused.light import Light
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.matte import SPAN, Matte
from arbridge.vision.fused.model import REACH, Example, Model
from arbridge.vision.fused.motion import Motion
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.fused.unit import unit
from arbridge.vision.observation import Observation

# Beliefs, in log-odds with nearness counted.
_KEEP = 0.29
_REGAIN = 0.39
_HUNT_BELOW = 0.6
_FOLLOW = -1.6
"""Above this a coasting object still moves to the best place near by."""
_LEARN = 1.5
_SWITCH = 2.9
_MARGIN = 2.0
"""To leave a place that looks right for another, the other must reach `_SWITCH` and be this much better."""
_OF_USUAL = 0.41
_ORDINARY = 6.0
"""An object that is usually believed more than ordinarily must be believed more to be found again."""
_ABOVE_RIVAL = 0.088
_LONG_GONE = 0.5
"""The share of its usual belief that it takes after `_LONG_FRAMES`: each search is another chance to be fooled."""
_AGREE = 1.3
_CALM = 5.0
_CALM_REACH = 7, 7
"""Above `_CALM`, a window that the detector will not learn from can be smaller."""

_CAUTION = 3.0
"""The cues are not independent, so a belief overstates the odds. Confidence divides it by this."""
_FADE = 0.49
_RIGID = 0.78
_SAME_AS_TAUGHT = 0.8
"""The resemblances, to the recent template and to the taught one, at which an object counts as wholly rigid."""
_COASTING_FRAMES = 10
_LONG_FRAMES = 90
_PATROL_FRAMES, _DOUBTING_PATROL_FRAMES = 10, 3
_THRONG = 3
"""With so many others in sight, an object learns half as often."""
_CHECK_FRAMES = 4
_MOST_DOUBTS = 20
"""Checks after which a new look is trusted, since nothing better has turned up."""


class FusedFollower:
    """Decides, each frame, where the object is, whether it is there at all, and whether to learn from it."""

    def __init__(self, examples: Sequence[Example]) -> None:
        scene, gain, self.pose, *_ = examples[0]
        self._eye = eye = Eye(scene, gain, self.pose)
        self.model = Model(eye, examples)
        eye.open(scene, gain)
        self._hunter, self._light = Hunter(eye, self.model), Light(scene, self.pose.box())
        self._taught_gain = gain
        self._backdrop, self.motion = Backdrop(), Motion()
        self._frame_side: float = max(scene.size)
        self._span = math.sqrt(max(self.pose.width / self.pose.height, self.pose.height / self.pose.width))
        shape = self.model.shape
        self._roundness = float(np.interp(shape.sum() / SPAN**2, (0.8, 0.95), (2, 1)))
        self._separation = self.model.habits.separation
        self.missing = self._doubts = self._spare_frames = 0
        self.belief = 8.0
        self._continuity = Continuity(self.model.fit.inside(self.model.template))
        self.matte = Matte(eye, self.pose, shape)
        self._report()

    def lose(self, frame_side: float) -> None:
        """Forget the object's place: the examples were staged, as if in frames whose longer side is `frame_side`."""
        self._frame_side, self.missing, self.belief = frame_side, 1000, -8.0
        self._report()

    def update(self, scene: Scene, company: Company, *, learn: bool, spare: bool) -> None:
        """Follow the object into `scene`. With `spare` time, also do the upkeep that need not happen every frame."""
        model = self.model
        model.age += 1
        model.period = 2 if len(company) < _THRONG else 4
        self._spare_frames += spare
        crowded = company.touches(grown(self.pose.box(), 1.3))
        guess = self._open(scene, company, crowded)
        learn = learn and not crowded
        live = model.likeness(guess)
        verdict = self._look(live, guess, _FADE)
        self.belief = self._weigh(verdict, guess)
        elsewhere = self._elsewhere(live, verdict, learn=learn, spare=spare)
        if elsewhere:
            verdict = self._jump(elsewhere)
        elif self.belief < self._bar(guess.distance(verdict.sight.pose)):
            self._coast(guess, verdict.sight.pose, crowded)
            return
        self._hold(verdict, company, continuous=not (elsewhere or self.missing))
        if learn and self.belief > _LEARN:
            model.learn(self._eye, verdict, self.matte, self.pose, spare=spare)
            if spare and self._spare_frames % 2 and not self._doubts:
                self._backdrop.learn(scene, self._light.gain, self.pose.box())
        if learn and spare and self._spare_frames % _CHECK_FRAMES == 0:
            self._check()

    def start_over(self, likeness: Likeness) -> None:
        self.model.restore(likeness)
        self._doubts = 0

    def _open(self, scene: Scene, company: Company, crowded: bool) -> Pose:
        """Turn the eye to a new frame, and say where the object is expected in it."""
        if max(scene.size) != self._frame_side:
            factor, self._frame_side = max(scene.size) / self._frame_side, max(scene.size)
            self.pose = self.pose.at(self.pose.x * factor, self.pose.y * factor).stretched(factor, factor)
            self.model.rescale(factor)
        guess = self.motion.ahead(self.pose, scene.size, fully=crowded)
        self._light.follow(scene, None if self.missing else guess.box())
        # It may be the room that has changed its colour, and not the lamp.
        gain = self._taught_gain if self.missing > _LONG_FRAMES and self.missing % 4 == 3 else self._light.gain
        self._eye.open(scene, gain, self._backdrop.compare(scene, self._light.gain))
        if company:
            self._eye.taken = company.taken(self._eye.room, None if self.missing else guess.box())
        return guess

    def _look(self, likeness: Likeness, pose: Pose, fade: float) -> Verdict:
        calm = self.belief > _CALM and not self.missing and not self.model.detector_learns
        sight = self._eye.look(likeness, pose, _CALM_REACH if calm else REACH, fade=fade)[0]
        return judge(self._eye, self.model.fit, likeness, sight, whole=True)

    def _glance(self, likeness: Likeness, pose: Pose) -> float:
        """The belief that `likeness` has in `pose`."""
        return judge(self._eye, self.model.fit, likeness, self._eye.look(likeness, pose, (1, 1))[0]).belief

    def _weigh(self, verdict: Verdict, guess: Pose) -> float:
        """The verdict's belief, given where the object was expected and how it last looked."""
        distance, pattern = guess.distance(verdict.sight.pose), self.model.fit.inside(verdict.template)
        evidence = nearness(distance, self.missing) + self._continuity.evidence(pattern, distance, self.missing)
        return verdict.belief + evidence

    def _bar(self, distance: float) -> float:
        """The belief that it takes to be reported as tracked `distance` sizes from the expected place."""
        if not self.missing and distance < 1:
            return _KEEP
        usual = self.model.habits.belief
        regain = _REGAIN + _OF_USUAL * max(usual - _ORDINARY, 0)
        regain += max(_LONG_GONE * max(usual, 4) - regain, 0) * unit(self.missing / _LONG_FRAMES) ** 2
        return max(regain, self._hunter.rival + _ABOVE_RIVAL + nearness(max(distance, 0.7), self.missing))

    def _elsewhere(self, live: Likeness, here: Verdict, *, learn: bool, spare: bool) -> Verdict | None:
        """A better place than `here`, if a search is due and finds one."""
        doubting = self._doubts > 0
        if self.missing or self.belief < _HUNT_BELOW:
            found = self._hunter.hunt(live, self.missing, doubting)
            if found:
                distance = live.pose.distance(found.sight.pose)
                belief = self._weigh(found, live.pose)
                if belief > max(self._bar(distance), self.belief + 0.5):
                    self.belief = belief
                    return found
        elif spare and self._spare_frames % (_DOUBTING_PATROL_FRAMES if doubting else _PATROL_FRAMES) == 1:
            found = self._hunter.patrol(self.model.likeness(here.sight.pose), doubting)
            if (
                found
                and found.belief > max(_SWITCH, self._hunter.rival + _ABOVE_RIVAL)
                and found.belief > self._glance(found.likeness, here.sight.pose) + _MARGIN
            ):
                return found
            if found and learn and not doubting:
                self._hunter.dismiss(found, here.sight.pose)
        return None

    def _jump(self, found: Verdict) -> Verdict:
        """If it took an older likeness to find the object, what was learnt since was wrong."""
        if found.likeness.age != self.model.age:
            self.start_over(found.likeness)
        pose = found.sight.pose
        pose = pose._replace(angle=self.pose.angle + math.remainder(pose.angle - self.pose.angle, math.tau))
        return self._look(self.model.likeness(pose), pose, 1.0)

    def _coast(self, guess: Pose, best: Pose, crowded: bool) -> None:
        self.missing += 1
        if self.missing <= _COASTING_FRAMES:
            plausible = not crowded and self.belief > _FOLLOW and guess.distance(best) < 0.7
            self.pose = best if plausible else guess
        self.motion.coast(fully=crowded and self.missing < _COASTING_FRAMES)
        self._report()

    def _hold(self, verdict: Verdict, company: Company, *, continuous: bool) -> None:
        """Refine the pose at which `verdict` found the object, cut its mask, and report both."""
        model, anchor, pose = self.model, self.model.anchor, verdict.sight.pose
        rigidity = unit(verdict.resemblance / _RIGID)
        pose = refine(pose, verdict.template, model.template, anchor.template, rigidity)
        self._continuity.observe(model.fit.inside(verdict.template), continuous=continuous)
        if continuous:
            self.motion.observe(self.pose, pose, rigidity)
        else:
            self.motion = Motion()
        self.missing = 0
        if self._eye.gain is not self._light.gain:
            self._light.assume(self._eye.gain)

        self.matte = matte = Matte(self._eye, pose, model.shape)
        as_taught = unit(resemblance(verdict.template, anchor.template) / _SAME_AS_TAUGHT)
        matte.segment(model.palette.table, anchor.shape, as_taught, company.settled)
        separation = matte.separation(model.palette.table, model.shape)
        self._separation += 0.2 * (separation - self._separation)
        if self.belief > _LEARN:
            model.get_used_to(verdict, separation)

        pose = drift.towards_mask(pose, matte.values, anchor.shape, self._separation, as_taught)
        if as_taught < 1:
            pose = drift.over_spill(pose, anchor, matte, as_taught)
        if continuous:
            pose = drift.within_sight(pose, self.pose, self._eye.scene.size)
        self.pose = drift.towards_taught(pose, anchor.pose, self._frame_side)
        self._report()

    def _check(self) -> None:
        """Ask the trusted likeness whether this is still the object."""
        model, eye = self.model, self._eye
        if self._glance(model.trusted, self.pose) > _AGREE or self._doubts > _MOST_DOUBTS:
            model.vouch(eye, self.pose)
            self._doubts = 0
        else:
            self._doubts += 1

    def _report(self) -> None:
        pose = self.pose
        lost = self.missing > _COASTING_FRAMES
        state = Presence.LOST if lost else Presence.COASTING if self.missing else Presence.TRACKED
        confidence = 0.0 if lost else 1 / (1 + math.exp(-self.belief / _CAUTION))
        box, size = pose.box(self._roundness), self._eye.scene.size
        self.seen = Observation(state, box, confidence, size, self.pose.size * self._span, pose.angle)
        if not self.missing:
            self.seen.matte, self.seen.mask_rect = self.matte.upright()
