"""Observations and fits of a known motion, with no pixels."""

import math

from arbridge.controller.controller import Controller
from arbridge.state import Axes, Presence
from arbridge.vision.geometry.measurement import Fit, Measurement
from arbridge.vision.observation import Observation
from testkit.controller.rig import LENS

SIZE = 0.1


def seen_at(position, state=Presence.TRACKED, angle=0.0, lens=LENS):
    x, y, z = position
    span = SIZE * lens.fx / -z
    left, top = lens.cx + lens.fx * x / -z - span / 2, lens.cy - lens.fy * y / -z - span / 2
    return Observation(state, (left, top, span, span), 1.0, (lens.width, lens.height), span, angle)


def fit_at(position, turn=None):
    fit = Fit(tuple(part / SIZE for part in position), 0.05, turn)
    return Measurement(Axes.NONE if turn is None else Axes.ALL, turn is None, fit)


class Player:
    """Feeds a controller one frame after another."""

    def __init__(self, rate=30, size=SIZE, **settings):
        self.controller = Controller(size)
        self.controller.settings = self.controller.settings.changed(settings)
        self.rate, self.time, self.states = rate, 0.0, []

    def show(self, position, measurement=None, **observation):
        state = self.controller.update(seen_at(position, **observation), LENS, self.time, measurement)
        self.states.append((self.time, state))
        self.time += 1 / self.rate
        return state

    def hold(self, position, seconds=1.0, measurement=None, **observation):
        return [self.show(position, measurement, **observation) for _ in range(math.ceil(seconds * self.rate))][-1]

    def follow(self, hand):
        while self.time < hand.seconds:
            self.show(hand(self.time).position)
        return self.states
