"""Films a moving body with known poses, and puts the film through tracker, geometry and controller."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from arbridge.controller.controller import Controller
from arbridge.ipc.poses import extrapolated
from arbridge.quaternions import from_tilt_and_roll
from arbridge.sources import open_source
from arbridge.sources.scene import Ball, Card, Pose, Renderer, Thing, lens_of, postcard, room
from arbridge.state import Lens, ObjectState, Presence, Quaternion
from arbridge.vision.geometry.measurer import Measurer
from arbridge.vision.observation import Observation
from arbridge.vision.tracker import Tracker
from arbridge.vision.view import View

Motion = Callable[[float], Pose]
LENS = lens_of((1280, 720))
BALL = Ball()
CARD = Card(postcard())
FINGER = Card(np.full((16, 64, 3), (125, 150, 205), np.uint8), 0.07, 0.016)


@dataclass
class Shot:
    """One frame's truth and result."""

    time: float
    pose: Pose
    state: ObjectState
    fitted: bool
    boxed: ObjectState
    """What the tracker's box alone gives, as for an object that is neither a ball nor a card."""


@dataclass
class Rig:
    """A camera with sensor noise and motion blur.

    Attributes
    ----------
    method
        The tracker's, or None for a stand-in that reports the true box with an error of a few per cent.
    extras
        Other things in the scene, given the time and the body's pose.
    """

    body: Ball | Card
    background: np.ndarray = field(default_factory=room)
    method: str | None = None
    lens: Lens = LENS
    rate: float = 30.0
    noise: float = 3.0
    shutter: float = 1 / 100
    extras: Callable[[float, Pose], dict[str, Thing]] = lambda time, pose: {}
    lamp: Callable[[float], tuple[float, float, float]] = lambda time: (1.0, 1.0, 1.0)

    def film(self, path: Motion, seconds: float) -> Iterator[tuple[float, Pose, np.ndarray]]:
        renderer = Renderer(self.lens, self.background, noise=self.noise)
        for index in range(round(seconds * self.rate)):
            time = index / self.rate
            pose, first, last = path(time), path(time - self.shutter / 2), path(time + self.shutter / 2)
            smear = math.dist(first.position, last.position) / -pose.position[2] * self.lens.fx
            count = min(math.ceil(smear / 2), 7)
            blur = [path(time + self.shutter * ((k + 0.5) / count - 0.5)) for k in range(count)] if count > 1 else []
            things = {"body": Thing(self.body, pose, blur), **self.extras(time, pose)}
            yield time, pose, renderer.render(things, lamp=self.lamp(time), seed=index)

    def observe(self, path: Motion, seconds: float) -> Iterator[tuple[float, Pose, np.ndarray, Observation, View]]:
        """The film with what the tracker, taught by the true box in the first frame, makes of it."""
        tracker = Tracker(self.method) if self.method else None
        random, view = np.random.default_rng(0), None
        for time, pose, frame in self.film(path, seconds):
            box = self.body.box(pose, self.lens)
            if tracker and view:
                seen = tracker.update(frame)["body"]
            elif tracker:
                seen, view = tracker.add("body", frame, box=box), tracker.lesson("body").views[0]
            else:
                if view is None:
                    truth = Renderer(self.lens, self.background).truth({"body": Thing(self.body, pose)})["body"]
                    view = View.cut(frame, box, truth.full_mask())
                seen = stand_in(self.body, pose, self.lens, random)
            yield time, pose, frame, seen, view

    def run(self, path: Motion, seconds: float, *, lens: Lens | None = None) -> list[Shot]:
        """`lens` is the one that arbridge believes in, if not the true one."""
        controller, plain, measurer, shots = Controller(self.body.size), Controller(self.body.size), None, []
        lens = lens or self.lens
        for time, pose, frame, seen, view in self.observe(path, seconds):
            measurer = measurer or Measurer([view])
            measurement = measurer.measure(frame, seen, lens)
            state = controller.update(seen, lens, time, measurement)
            shots.append(Shot(time, pose, state, measurement.fit is not None, plain.update(seen, lens, time)))
        return shots


def stand_in(body: Ball | Card, pose: Pose, lens: Lens, random: np.random.Generator) -> Observation:
    """The true box, as a tracker might report it: a few per cent off, and wavering by 0.5% in place and 1% in size."""
    left, top, width, height = body.box(pose, lens)
    span = body.size * lens.fx / -pose.position[2] * random.normal(1.03, 0.01)
    x, y = np.add((left, top), random.normal(0.02, 0.005, 2) * span).tolist()
    return Observation(Presence.TRACKED, (x, y, width, height), 1.0, (lens.width, lens.height), span)


def fingers(time: float, pose: Pose) -> dict[str, Thing]:
    """Two fingers from the right and a thumb from the left, which close on a ball after half a second."""
    x, y, z = pose.position
    nearer = 1 + 0.04 / z
    grip = 0.045 + 0.06 * max(1 - 2 * time, 0)
    places = (grip, 0.011), (grip, -0.009), (-grip - 0.005, -0.008)
    return {
        f"finger {k}": Thing(FINGER, Pose(((x + dx) * nearer, (y + dy) * nearer, z * nearer)))
        for k, (dx, dy) in enumerate(places)
    }


def ease(share: float) -> float:
    """From 0 to 1 with the least jerk, as hands move."""
    share = min(max(share, 0.0), 1.0)
    return share**3 * (10 - 15 * share + 6 * share * share)


def degrees_between(a: Quaternion, b: Quaternion) -> float:
    return math.degrees(2 * math.acos(min(abs(float(np.dot(a, b))), 1.0)))


def position_error(state: ObjectState, pose: Pose) -> float:
    """As a share of the range."""
    return math.dist(state.position, pose.position) / math.hypot(*pose.position)


def real_room(data: Path) -> np.ndarray:
    """A person in a room, from the public clips."""
    with open_source(data / "boxes" / "book" / "video.mp4") as source:
        return next(source.frames()).pixels


def sweep(time: float) -> Pose:
    """From side to side at 0.6 m, passing the middle at 1 m/s."""
    return Pose((-0.2 * math.cos(5 * time), 0.0, -0.6))


def tumble(depth: float, tilt: float = 50.0) -> Motion:
    """A card that starts square at 0.5 m, goes to `depth`, and rolls on while it tilts every way by up to `tilt`°."""

    def pose(time: float) -> Pose:
        lean = math.radians(tilt) * math.sin(1.9 * time) * ease(time)
        z = 0.5 + (depth - 0.5) * ease(time / 1.5)
        rotation = from_tilt_and_roll(lean * math.cos(0.8 * time), lean * math.sin(0.8 * time), time * ease(time))
        return Pose((0.25 * z * math.sin(time), 0.08 * z * math.sin(1.7 * time), -z), rotation)

    return pose


def drawn_at(states: Sequence[tuple[float, ObjectState]], rate: float) -> np.ndarray:
    """Time and x as a client that draws `rate` times a second gets them, extrapolating the newest state."""
    stamps = [time for time, _ in states]
    rows = []
    for now in np.arange(stamps[0] + 0.5 / rate, stamps[-1], 1 / rate).tolist():
        time, state = states[bisect.bisect(stamps, now) - 1]
        rows.append((now, extrapolated(state, now - time).position[0]))
    return np.array(rows)


def lag_on_sweep(drawn: np.ndarray) -> float:
    """Seconds by which `drawn_at`'s result trails `sweep`, while that is within a tenth of 1 m/s."""
    times, x = drawn.T
    speed = np.sin(5 * times)
    fast = abs(speed) > 0.9
    return float(np.mean((np.array([sweep(time).position[0] for time in times]) - x)[fast] / speed[fast]))
