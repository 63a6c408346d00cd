"""All that has been learnt about one object, and the earlier states that it can go back to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.vision.fused import compass
from arbridge.vision.fused.detector import Detector
from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.fit import Fit
from arbridge.vision.fused.judge import Verdict
from arbridge.vision.fused.likeness import Habits, Likeness
from arbridge.vision.fused.matte import Matte, shape_of
from arbridge.vision.fused.palette import Palette, affinity, colour_bins, colours_of
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene

REACH = 11, 11
_NEAR = 4, 4
_JIGGLES = (0.0, 0.0, 1.0, 0.0), (0.5, 0.5, 1.0, 0.0), (0.5, 0.0, 1.04, 0.1), (0.0, 0.5, 0.96, -0.1)
"""Cells right and down, scale and turn: the ways in which a taught picture is shown to the detector."""

# Learning rates, each time that the part learns.
_DETECTOR_RATE = 0.028
_TEMPLATE_RATE = 0.053
_SHAPE_RATE = 0.2
_COLOUR_RATE = 0.036
_AROUND_RATE = 0.08
_HABIT_RATE = 0.022
_FIRST_HABIT_FRAMES = 4.4

# The taught picture flatters the model that was made from it: later frames score about this share.
_FIRST_SCORE = 0.75
_FIRST_RESEMBLANCE = 0.65
_FIRST_BELIEF = 9.0
"""The usual belief in an object whose colours separate it wholly."""
_FIRST_OVAL = 2.1
_FIRST_RIVAL = 0.2


class Example(NamedTuple):
    """A picture to learn from, the gain that takes its lamp out, and the object in it."""

    scene: Scene
    gain: np.ndarray
    pose: Pose
    mask: np.ndarray
    room: np.ndarray | None = None
    """Colours to tell the object from, as a picture; by default those round it."""


def _colours(matte: Matte, example: Example) -> tuple[np.ndarray, np.ndarray]:
    """Histograms of the object and of what it must be told from. In a staged picture only the mask is the object."""
    if example.room is None:
        return matte.colours(_FIRST_OVAL), matte.colours_around()
    room = colours_of(colour_bins(example.room, example.gain))
    return matte.colours(oval=0), 0.9 * room + 0.1 * matte.colours_around()


def _transplants(eye: Eye, example: Example) -> list[np.ndarray]:
    """Patches of the object before what lies on each side of it, so that its background is not learnt as part of it."""
    pose = example.pose
    mask = cv2.dilate(pose.cut(example.mask, eye.extent, eye.window_size(_NEAR)), np.ones((3, 3), np.uint8))
    patch, own = eye.cut(pose, _NEAR), cv2.blur(mask, (3, 3)).astype(np.float32) / 255
    backgrounds = (eye.cut(pose.shifted(*side), _NEAR) for side in ((2, 0), (-2, 0), (0, 2), (0, -2)))
    return [cv2.blendLinear(patch, background, own, 1 - own) for background in backgrounds]


class Model:
    """Learning goes wrong when the tracker does, so it can be undone.

    Attributes
    ----------
    taught
        A likeness for each example, kept for good.
    trusted
        A recent likeness that an earlier one vouched for.
    period
        Frames between the lessons of the detector, and between those of the palette.
    """

    def __init__(self, eye: Eye, examples: Sequence[Example]) -> None:
        def each() -> Iterator[Example]:
            for example in examples:
                eye.open(example.scene, example.gain)
                yield example

        mattes = [Matte(eye, example.pose, shape_of(example.mask, example.pose)) for example in each()]
        own, around = np.mean([_colours(*pair) for pair in zip(mattes, examples, strict=True)], axis=0)
        self.palette = Palette(own, around)
        table, windows = self.palette.table, []
        for example in each():
            for dx, dy, scale, turn in _JIGGLES[: max(len(_JIGGLES) // len(examples), 2)]:
                moved = example.pose.stretched(scale, scale, turn).shifted(-dx / eye.columns, -dy / eye.rows)
                windows.append((eye.read(table, moved, REACH), (REACH[0] + dx, REACH[1] + dy)))
            patches = _transplants(eye, example) if example.room is None else []
            windows += [(eye.describe(table, example.pose, patch), _NEAR) for patch in patches]
        self.detector = Detector(eye.columns + 2, eye.rows + 2, windows)
        self.fit = Fit(eye, examples[0].pose)
        self.rival_colour, self.period = _FIRST_RIVAL, 2
        self.age = self._frames_followed = 0
        self.taught = []
        for _, matte in zip(each(), mattes, strict=True):
            self.template, colours = self.fit.template(eye, table, matte.pose)
            self.shape, separation = matte.values, matte.separation(table, matte.values)
            self.habits = Habits(
                0.0,
                0.0,
                separation,
                _FIRST_RESEMBLANCE,
                affinity(colours, self.palette.own),
                _FIRST_BELIEF * separation,
            )
            likeness = self._keep(eye, matte.pose)
            sight = eye.look(likeness, matte.pose, (1, 1))[0]
            habits = self.habits._replace(score=_FIRST_SCORE * sight.score, colour=sight.colour)
            self.taught.append(replace(likeness, habits=habits))
        self.anchor = self.trusted = self._next_trusted = self.taught[0]
        self.template, self.shape, self.habits = self.anchor.template, self.anchor.shape, self.anchor.habits

    @property
    def detector_learns(self) -> bool:
        """The detector and the palette learn on different frames, which evens out the cost."""
        return self.age % self.period == 0

    def likeness(self, pose: Pose, rings: np.ndarray | None = None) -> Likeness:
        """The model as it is, valid until it next learns."""
        palette = self.palette
        rings = self.trusted.rings if rings is None else rings
        looks = palette.table, palette.own, palette.recent, self.template, self.shape, rings
        return Likeness(self.detector.weights, *looks, self.habits, self.rival_colour, pose, self.age)

    def get_used_to(self, verdict: Verdict, separation: float) -> None:
        self._frames_followed += 1
        now = Habits(
            verdict.sight.score, verdict.sight.colour, separation, verdict.resemblance, verdict.affinity, verdict.belief
        )
        self.habits = self.habits.towards(now, max(_HABIT_RATE, 1 / (self._frames_followed + _FIRST_HABIT_FRAMES)))

    def learn(self, eye: Eye, verdict: Verdict, matte: Matte, pose: Pose, *, spare: bool) -> None:
        """Learn that the object is at `pose`."""
        self.template = self.template + np.float32(_TEMPLATE_RATE) * (verdict.template - self.template)
        self.shape = self.shape + np.float32(_SHAPE_RATE) * (matte.values - self.shape)
        if self.detector_learns:
            right, down = verdict.sight.window.shift_to(pose)
            place = REACH[0] + right * eye.columns, REACH[1] + down * eye.rows
            self.detector.learn(verdict.sight.cells, place, _DETECTOR_RATE, self.age)
        elif self.age % self.period == 1:
            self.palette.learn(matte.colours(), _COLOUR_RATE, matte.colours_around(), _AROUND_RATE)
            if spare:
                self.detector.rehearse()

    def vouch(self, eye: Eye, pose: Pose) -> None:
        """Trust the model as it was at the last call; it is trusted as it is now at the next."""
        self.trusted, self._next_trusted = self._next_trusted, self._keep(eye, pose)

    def restore(self, likeness: Likeness) -> None:
        """Unlearn all that came after `likeness`."""
        self.detector.forget_since(likeness.age)
        self.palette.restore(likeness.recent)
        self.template, self.shape, self.habits = likeness.template, likeness.shape, likeness.habits
        self.trusted = self._next_trusted = likeness
        if likeness.age == 0:
            self.anchor, self._frames_followed = likeness, 0

    def rescale(self, factor: float) -> None:
        """The frames have become `factor` times as big."""

        def scaled(likeness: Likeness) -> Likeness:
            return replace(likeness, pose=likeness.pose.stretched(factor, factor))

        self.taught = [scaled(likeness) for likeness in self.taught]
        self.anchor, self.trusted, self._next_trusted = map(scaled, (self.anchor, self.trusted, self._next_trusted))

    def _keep(self, eye: Eye, pose: Pose) -> Likeness:
        likeness = self.likeness(pose, compass.rings(eye, self.palette.table, pose))
        return replace(likeness, weights=likeness.weights.copy())
