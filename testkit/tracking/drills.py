"""What players do, rendered with exact truth before a still camera at 30 frames a second."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from arbridge import Tracker
from arbridge.sources.demo import Demo
from arbridge.sources.scene import Ball, BodyPose, Card, Renderer, Thing, Truth, lens_of, postcard, room, turned
from arbridge.state import Vector
from arbridge.vision.boxes import overlap
from arbridge.vision.observation import Observation
from testkit.overlap import iou

RATE = 30
WHITE, WARM, COLD = np.ones(3), np.array((1.3, 0.85, 0.4)), np.array((0.5, 0.8, 1.35))
_OFF_STAGE = 9.0, 0.0, -1.0

Things = dict[str, Thing]
Shot = tuple[np.ndarray, dict[str, Truth]]


@cache
def _body(name: str) -> Ball | Card:
    if name == "finger":
        return Card(np.full((8, 32, 3), (130, 160, 215), np.uint8), 0.07, 0.015)
    return Card(postcard()) if name == "card" else Ball()


def _shot(size: tuple[int, int], script: Callable[[float], Things], seconds: float, lamp=None) -> Iterator[Shot]:
    """Render `script`. Things whose names start with an underscore are scenery."""
    renderer = Renderer(lens_of(size), room(size), noise=2.0)
    for index in range(round(seconds * RATE)):
        things = script(index / RATE)
        light = WHITE if lamp is None else lamp(index / RATE)
        truth = {name: true for name, true in renderer.truth(things).items() if not name.startswith("_")}
        yield renderer.render(things, lamp=tuple(light.tolist()), seed=index), truth


def _one(name: str, position: Vector, **angles: float) -> Things:
    return {name: Thing(_body(name), BodyPose(position, turned(**angles)))}


def _wander(t: float, depth: float = 0.6) -> Vector:
    return 0.3 * depth * math.sin(1.3 * t), 0.15 * depth * math.sin(2.1 * t), -depth


def _ease(t: float, start: float, end: float) -> float:
    return 0.5 - 0.5 * math.cos(math.pi * min(max((t - start) / (end - start), 0), 1))


def swing(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """Swings of up to 3 m/s, blurred by a 1/60 s shutter."""

    def pose(t: float) -> BodyPose:
        reach = 0.3 * _ease(t, 0.3, 1.2)
        return BodyPose((reach * math.sin(10 * t), 0.3 * reach * math.cos(10 * t), -0.7))

    def script(t: float) -> Things:
        return {name: Thing(_body(name), pose(t), [pose(t + dt) for dt in np.linspace(-1 / 120, 1 / 120, 7)])}

    return _shot(size, script, 4)


def spin(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """Two whole turns in the picture's plane, at up to 280° a second."""
    return _shot(size, lambda t: _one(name, _wander(t), roll=4 * math.pi * _ease(t, 0.3, 4.3)), 5)


def flip(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """A whole turn out of the picture's plane, edge-on twice."""
    return _shot(size, lambda t: _one(name, _wander(t), yaw=2 * math.pi * _ease(t, 0.3, 3.8)), 5)


def depth(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """From 0.3 m to 2 m and back."""
    return _shot(size, lambda t: _one(name, _wander(t, 0.3 * (2 / 0.3) ** (_ease(t, 0, 2.5) - _ease(t, 3, 5.5)))), 6)


def fingers(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """Three fingers close over it after it has been taught."""

    def script(t: float) -> Things:
        x, y, z = _wander(t)
        tip = x + _body(name).size / 2 + 0.06 - 0.055 * _ease(t, 0.5, 1.2)
        grip = {f"_{i}": Thing(_body("finger"), BodyPose((tip, y + 0.017 * i, z + 0.035))) for i in (-1, 0, 1)}
        return _one(name, (x, y, z)) | grip

    return _shot(size, script, 5)


def lamps(name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """A switch every 0.7 s, between 0.3 and 3 times the light, warm and cold."""
    lights = WHITE, 0.3 * WARM, 3 * COLD, 0.3 * COLD, 3 * WARM, 0.3 * WHITE, 3 * WHITE, WHITE
    return _shot(size, lambda t: _one(name, _wander(t)), 5.5, lambda t: lights[int(t / 0.7)])


def leave(name: str, size: tuple[int, int], absence: float = 1.5) -> Iterator[Shot]:
    """It leaves by the right; the lamp changes; it is suddenly back on the left, farther off and turned."""

    def script(t: float) -> Things:
        if t < 1.5:
            return _one(name, (0.6 * _ease(t, 0.5, 1.5), 0.0, -0.6))
        if t < 1.5 + absence:
            return _one(name, _OFF_STAGE)
        x, y, z = _wander(t - 1.5 - absence, 0.9)
        return _one(name, (x - 0.25, y + 0.1, z), roll=0.8)

    return _shot(size, script, 3 + absence, lambda t: WHITE if t < 2 else 0.5 * WARM)


def twins(_name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """Two balls of nearly one colour cross, twice, before a poster of that colour."""
    first, second = Ball(), Ball(colour=(250, 128, 36))
    poster = Thing(Card(np.full((30, 40, 3), (30, 112, 235), np.uint8), 0.45), BodyPose((0.0, 0.0, -1.5)))

    def script(t: float) -> Things:
        x = 0.22 * math.cos(1.3 * t)
        return {
            "a": Thing(first, BodyPose((x, 0.01, -0.6))),
            "b": Thing(second, BodyPose((-x, -0.01, -0.7))),
            "_": poster,
        }

    return _shot(size, script, 5)


def crowd(count: int, size: tuple[int, int], seconds: float = 3, gone_after: float = math.inf) -> Iterator[Shot]:
    """`count` balls and cards circling close together."""
    columns = math.ceil(math.sqrt(2 * count))
    rows = math.ceil(count / columns)
    colours = np.random.default_rng(1).permuted(np.tile((240, 130, 30), (count, 1)), axis=1).tolist()
    bodies = [Card(postcard(i), 0.09) if i % 2 else Ball(colour=tuple(colours[i])) for i in range(count)]

    def script(t: float) -> Things:
        things = {}
        for i, body in enumerate(bodies):
            x = 0.125 * (i % columns - (columns - 1) / 2) + 0.025 * math.sin(3 * t + i)
            y = 0.11 * (i // columns - (rows - 1) / 2) + 0.025 * math.cos(3 * t + i)
            place = (x, y, -max(0.7, 0.13 * columns) - 0.001 * i) if t < gone_after else _OFF_STAGE
            things[str(i)] = Thing(body, BodyPose(place))
        return things

    return _shot(size, script, seconds)


def demo(_name: str, size: tuple[int, int]) -> Iterator[Shot]:
    """The demo scene's whole loop."""
    scene = Demo(size)
    return ((frame.pixels, scene.truth(frame.time)) for frame in scene.frames())


@dataclass
class Run:
    """One object's observations beside the truth, from the second frame on."""

    seen: list[Observation] = field(default_factory=list)
    truth: list[Truth] = field(default_factory=list)

    def _visible(self) -> list[tuple[Observation, Truth]]:
        return [(seen, true) for seen, true in zip(self.seen, self.truth, strict=True) if true.visible > 0.5]

    @property
    def held(self) -> float:
        """Of the frames that show most of it, the share where it is tracked with a box overlap above 0.5."""
        return float(np.mean([s.state == "tracked" and overlap(s.box, t.box) > 0.5 for s, t in self._visible()]))

    @property
    def mask_overlap(self) -> float:
        """Mean mask J over the same frames."""
        return float(np.mean([iou(s.full_mask(), t.full_mask()) for s, t in self._visible()]))

    @property
    def phantoms(self) -> int:
        """Frames in which it is reported as tracked and none of it is in view."""
        return sum(s.state == "tracked" and t.visible == 0 for s, t in zip(self.seen, self.truth, strict=True))


def taught(frame: np.ndarray, truth: dict[str, Truth]) -> Tracker:
    """A tracker that has been given each thing's box."""
    tracker = Tracker()
    for name, true in truth.items():
        tracker.add(name, frame, box=true.box)
    return tracker


def play(shots: Iterator[Shot]) -> dict[str, Run]:
    """Teach each thing in the first shot, and follow it through the rest."""
    tracker = taught(*next(shots))
    runs = {name: Run() for name in tracker.names}
    for frame, truth in shots:
        for name, seen in tracker.update(frame).items():
            runs[name].seen.append(seen)
            runs[name].truth.append(truth[name])
    return runs


DRILLS = [
    *((drill, name) for drill in (swing, depth, fingers, lamps, leave) for name in ("ball", "card")),
    (spin, "card"),
    (flip, "card"),
    (twins, ""),
    (demo, ""),
]
