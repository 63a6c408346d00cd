"""`mcd` against colour mean shift and normalised gradient matching."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.state import Box
from arbridge.vision.boxes import overlap
from benchmarks.papers import scenes
from benchmarks.papers.plots import panes
from benchmarks.report import publish, table
from testkit.tracking import conditions
from testkit.tracking.baselines import GradientMatching, MeanShift

SCENES = {
    "dimming": scenes.dimming,
    "lamps": scenes.lamps,
    "crossing": scenes.crossing,
    "crossing in clutter": partial(scenes.crossing, cluttered=True),
}
SEEDS = 5
CLIPS = ("ball", "coke", "faceocc1", "hand", "liquor", "man")
"""Indoors, with a face or something held, like the paper's."""
CLIP_FRAMES = 100
CONDITIONS = ("plain", "dim", "lamps")


def mcd(**options: object) -> Callable[[np.ndarray, Box], Callable[[np.ndarray], Box]]:
    def start(frame: np.ndarray, box: Box) -> Callable[[np.ndarray], Box]:
        tracker = Tracker("mcd", **options)
        tracker.add("it", frame, box=box)
        return lambda later: tracker.update(later)["it"].box

    return start


TRACKERS = {
    "mean shift": MeanShift,
    "gradient matching": GradientMatching,
    "mcd": mcd(),
    "mcd, shape alone (w = 0)": mcd(weight=0),
    "mcd, histogram alone (w = 1)": mcd(weight=1),
}


def overlaps(shots: Iterable[tuple[np.ndarray, Box]]) -> np.ndarray:
    """Each tracker's overlap with the truth, frame by frame, from the first true box."""
    shots = iter(shots)
    first = next(shots)
    trackers = [start(*first) for start in TRACKERS.values()]
    return np.transpose([[overlap(tracker(frame), box) for tracker in trackers] for frame, box in shots])


def run(data: Path, *, write: bool) -> None:
    rendered = {name: np.array([overlaps(scene(seed)) for seed in range(SEEDS)]) for name, scene in SCENES.items()}
    publish("papers-scenes", _held(rendered), write=write)
    filmed: dict[str, list[np.ndarray]] = {condition: [] for condition in CONDITIONS}
    for seed, name in enumerate(CLIPS):
        video = cv2.VideoCapture(str(data / "boxes" / name / "video.mp4"))
        frames = [video.read()[1] for _ in range(CLIP_FRAMES)]
        boxes = np.loadtxt(data / "boxes" / name / "boxes.txt", delimiter=",")[:CLIP_FRAMES]
        for condition, runs in filmed.items():
            runs.append(overlaps(zip(*conditions.apply(condition, frames, boxes, seed), strict=True)))
    publish("papers-clips", _held({condition: np.array(runs) for condition, runs in filmed.items()}), write=write)
    if write:
        with panes("tracking", list(SCENES), x="frame", y="mean overlap") as row:
            for axes, runs in zip(row, rendered.values(), strict=True):
                axes.plot(runs.mean(axis=0)[:3].T, label=list(TRACKERS)[:3])
                axes.set_ylim(0, 1)


def _held(results: dict[str, np.ndarray]) -> str:
    """The share of frames with an overlap above a half; each result is runs × trackers × frames."""
    rows = [
        [name, *(f"{(runs[:, k] > 0.5).mean():.2f}" for runs in results.values())] for k, name in enumerate(TRACKERS)
    ]
    return table(("Tracker", *results), rows)
