"""Seeded paths of a hand that aims and makes gestures, and how a controller's presses score against them."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arbridge.controller.controller import Controller
from arbridge.controller.settings import Settings
from arbridge.sources.scene import BodyPose
from arbridge.state import BUTTONS, ObjectState
from testkit.controller.rig import BALL, LENS, Scripted, ease, stand_in

REST = (0.0, 0.0, -0.7)
GESTURES = BUTTONS[:6]
IN_TIME = 0.1
_WAYS = {"push": (0, 0, 1), "right": (1, 0, 0), "left": (-1, 0, 0), "up": (0, 1, 0), "down": (0, -1, 0)}


class Gesture(NamedTuple):
    button: str
    start: float
    complete: float
    over: float
    """When the hand is back at rest."""


class Hand:
    """A path made of minimum-jerk moves, with half a millimetre of tremor. Call it with a time for the pose."""

    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        self.gestures: list[Gesture] = []
        self._times, self._places = [0.0, 0.4], [np.array(REST)] * 2
        self._swings = [False, False]

    @property
    def seconds(self) -> float:
        return self._times[-1]

    def __call__(self, time: float) -> BodyPose:
        k = min(max(bisect.bisect(self._times, time), 1), len(self._times) - 1)
        share = min(max((time - self._times[k - 1]) / (self._times[k] - self._times[k - 1]), 0), 1)
        share = (1 - math.cos(math.pi * share)) / 2 if self._swings[k] else ease(share)
        place = self._places[k - 1] + share * (self._places[k] - self._places[k - 1])
        return BodyPose(tuple((place + 0.0005 * np.sin(np.multiply((51, 58, 66), time))).tolist()))

    def move(self, offset: Sequence[float] | np.ndarray, seconds: float, *, swing: bool = False) -> Hand:
        """Go to `offset` from the rest point; a swing is half a sine wave."""
        self._times.append(self.seconds + seconds)
        self._places.append(np.add(REST, offset))
        self._swings.append(swing)
        return self

    def wait(self, seconds: float) -> Hand:
        return self.move(self._places[-1] - REST, seconds)

    def aim(self, seconds: float) -> Hand:
        """Point at one random place after another, as fast as Fitts's law allows, at up to about 1.2 m/s."""
        until = self.seconds + seconds
        while self.seconds < until:
            target = self.random.uniform(-1, 1, 3) * (0.22, 0.12, 0.12)
            bits = math.log2(1 + math.dist(target + REST, self._places[-1]) / 0.03)
            self.move(target, (0.25 + 0.13 * bits) * self.random.uniform(0.8, 1.3))
            self.wait(self.random.uniform(0.01, 0.3))
        return self

    def perform(self, button: str) -> Hand:
        """One gesture of random size and speed, up to 20° off its axis, and the way back."""
        uniform, start = self.random.uniform, self.seconds
        way = _WAYS[str(self.random.choice(["right", "up"])) if button == "shake" else button.removeprefix("flick_")]
        way = np.add(way, uniform(-0.25, 0.25, 3))
        way /= np.linalg.norm(way)
        if button == "shake":
            reach, stroke = uniform(0.025, 0.06), 0.5 / uniform(3, 5)
            for sign in (1, -1, 1, -1, 1):
                self.move(sign * reach * way, stroke, swing=True)
            complete = self.move((0, 0, 0), stroke, swing=True).seconds
        else:
            complete = self.move(way * uniform(0.1, 0.2), uniform(0.12, 0.25)).seconds
            self.wait(uniform(0.01, 0.2)).move((0, 0, 0), uniform(0.25, 0.7))
        self.gestures.append(Gesture(button, start, complete, self.wait(uniform(0.4, 0.5)).seconds))
        return self

    def perform_all(self, rounds: int) -> Hand:
        for button in GESTURES * rounds:
            self.perform(button)
        return self


def from_boxes(hand: Hand, rate: float, settings: Settings | None = None) -> list[tuple[float, ObjectState]]:
    """The states for an object that has no geometric fit, only a wavering box. Nothing is rendered."""
    controller, poses, random = Controller(settings), Scripted(size=BALL.size), np.random.default_rng(0)
    times = np.arange(0, hand.seconds, 1 / rate).tolist()
    return [(time, controller.update(poses.posed(stand_in(BALL, hand(time), LENS, random)), time)) for time in times]


def presses(states: Iterable[tuple[float, ObjectState]]) -> list[tuple[float, str]]:
    return [
        (time, button)
        for (_, before), (time, now) in itertools.pairwise(states)
        for button in BUTTONS
        if (now.buttons[button] + 1) // 2 > (before.buttons[button] + 1) // 2
    ]


def score(hand: Hand, pressed: Sequence[tuple[float, str]]) -> tuple[int, int]:
    """How many of the hand's gestures were found in time, and how many presses match no gesture."""
    found = matched = 0
    for button, start, complete, over in hand.gestures:
        times = [time for time, name in pressed if name == button and start <= time < over]
        matched += bool(times)
        found += bool(times) and times[0] <= complete + IN_TIME
    return found, len(pressed) - matched
