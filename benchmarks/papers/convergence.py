"""How the colour model, trained under one light, settles under another, over γ and W."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.sources.scene import Ball, BodyPose, Renderer, Thing, lens_of, room
from arbridge.state import Vector
from arbridge.vision.colour.model import SMOOTHING
from arbridge.vision.view import View
from benchmarks.papers.plots import panes
from benchmarks.report import publish, table
from testkit.overlap import iou

SIZE = 320, 240
TRAINING_IMAGES = 35
FRAMES = 115
SETTINGS = [
    *((gamma, 5, SMOOTHING) for gamma in (1.0, 0.8, 0.5, 0.2, 0.0)),
    *((gamma, window, SMOOTHING) for gamma in (0.8, 0.5) for window in (1, 25)),
    *((gamma, 5, 0) for gamma in (0.8, 0.2)),
]
"""γ, W and the smoothing of the histograms."""
_INDOORS = np.array([1.0, 0.85, 0.65])
_OUTDOORS = np.array([0.6, 1.0, 1.5])
CHANGES = {
    "small step": lambda _: 0.6,
    "large step": lambda _: 1.0,
    "slow fade, further": lambda frame: min(frame / 50, 1.6),
}
"""For each frame, how far the light has gone from indoors to outdoors."""
_GOOD = 0.8


def shots(ways: list[float], start: int = 0) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Frames and masks of a wandering ball, each lit the given part of the way from indoors to outdoors."""
    renderer, ball = Renderer(lens_of(SIZE), room(SIZE), noise=3.0), Ball(0.12)
    for n, way in enumerate(ways, start):
        things = {"ball": Thing(ball, BodyPose((0.2 * math.sin(n / 9), 0.12 * math.sin(n / 14), -0.6)))}
        lamp: Vector = tuple((_INDOORS * (_OUTDOORS / _INDOORS) ** way).tolist())
        yield renderer.render(things, lamp=lamp, seed=n), renderer.truth(things)["ball"].full_mask()


def run(*, write: bool) -> None:
    views = [View.cut(frame, cv2.boundingRect(mask), mask) for frame, mask in shots([0] * TRAINING_IMAGES, 1000)]
    curves = {}
    for change, way_at in CHANGES.items():
        film = list(shots([way_at(n) for n in range(FRAMES)]))
        for gamma, window, smoothing in SETTINGS:
            tracker = Tracker("colour", gamma=gamma, window=window, smoothing=smoothing)
            tracker.adopt("ball", tracker.recall(views))
            found = (tracker.update(frame)["ball"].full_mask() for frame, _ in film)
            curves[change, gamma, window, smoothing] = np.array([*map(iou, found, (mask for _, mask in film))])
    rows = [[*setting, *(_verdict(curves[change, *setting]) for change in CHANGES)] for setting in SETTINGS]
    publish("papers-convergence", table(("γ", "W", "Smoothing", *CHANGES), rows), write=write)
    if write:
        with panes("convergence", list(CHANGES), x="frame", y="mask overlap, J") as row:
            for axes, change in zip(row, CHANGES, strict=True):
                for setting in SETTINGS[:5]:
                    axes.plot(curves[change, *setting], label=f"γ = {setting[0]:g}", linewidth=1)


def _verdict(curve: np.ndarray) -> str:
    """J over the last 20 frames and, if it is good, the frame from which it has stayed so."""
    last_poor = np.flatnonzero(curve < _GOOD).max(initial=-1)
    return f"{curve[-20:].mean():.2f}" + (f" (from {last_poor + 1})" if last_poor < FRAMES - 20 else "")
