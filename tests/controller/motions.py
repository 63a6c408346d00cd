"""Observations and fits of a known motion, with no pixels."""

import math

from arbridge.controller.controller import Controller
from arbridge.state import Axes, Presence
from arbridge.vision.observation import Observation
from arbridge.vision.pose.fitter import Fit
from arbridge.vision.pose.pose import Deviations
from testkit.controller.rig import LENS, Scripted

SIZE = 0.1


def seen_at(position, state=Presence.TRACKED, angle=0.0, lens=LENS):
    x, y, z = position
    span = SIZE * lens.fx / -z
    left, top = lens.cx + lens.fx * x / -z - span / 2, lens.cy - lens.fy * y / -z - span / 2
    return Observation(state, (left, top, span, span), 1.0, (lens.width, lens.height), span, angle)


def fit_at(position, rotation=None, before=None):
    """`before` is the position and rotation before learning."""

    def in_sizes(metres):
        return tuple(part / SIZE for part in metres)

    axes, noise = Axes.ALL if rotation else Axes.NONE, Deviations(5e-5, 5e-4, 5e-4, 1e-3)
    return Fit(in_sizes(position), rotation, axes, noise, before and (in_sizes(before[0]), before[1]))


class Player:
    """Feeds a controller one frame after another."""

    def __init__(self, rate=30, size=SIZE, **settings):
        self.controller, self.poses = Controller(), Scripted(size=size)
        self.controller.settings = self.controller.settings.changed(settings)
        self.rate, self.time, self.states = rate, 0.0, []

    def show(self, position, fit=None, **observation):
        state = self.controller.update(self.poses.posed(seen_at(position, **observation), fit), self.time)
        self.states.append((self.time, state))
        self.time += 1 / self.rate
        return state

    def hold(self, position, seconds=1.0, fit=None, **observation):
        return [self.show(position, fit, **observation) for _ in range(math.ceil(seconds * self.rate))][-1]

    def follow(self, hand):
        while self.time < hand.seconds:
            self.show(hand(self.time).position)
        return self.states
